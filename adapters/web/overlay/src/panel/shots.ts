// The pictures that go with a prompt. They are kept with no marks, since the picks and their numbers may still change.

import { randomId } from "../../../client/src/internal";
import { inWindow, type Box } from "../capture/elements";
import { drawMarks } from "../capture/marks";
import { currentBox, type Pick } from "../capture/picks";
import { screenshot } from "../capture/screenshot";
import type { Overlay } from "../shared";

/** A picture of the window, with the box of each pick in it, and a list of what could not be drawn. */
export type Shot = {
  id: string;
  files: readonly [File];
  windowWidth: number;
  boxes: Record<string, Box>;
  gaps?: string[];
};

export const SHOT_NAME = "page.png";

export async function takeShot(picks: Pick[], overlay: Overlay): Promise<Shot> {
  let [windowWidth, boxes] = [0, {}];
  const { png, gaps } = await screenshot(overlay, () => {
    windowWidth = innerWidth;
    boxes = Object.fromEntries(
      picks.map((pick) => [pick.id, currentBox(pick)] as const).filter(([, box]) => box && inWindow(box)),
    );
  });
  return { id: randomId(), files: [new File([png], SHOT_NAME, { type: png.type })], windowWidth, boxes, gaps };
}

/** Adds a new picture. An earlier one stays only for a pick that has left the window since. */
export function withShot(shots: Shot[], shot: Shot, picks: Pick[]): Shot[] {
  const orphaned = Object.keys(shot.boxes).length > 0 && !picks.some(({ id }) => id in shot.boxes);
  if (orphaned) return shots;
  const needed = shots.filter((earlier) => picks.some(({ id }) => id in earlier.boxes && !(id in shot.boxes)));
  const id = shots.find((earlier) => !needed.includes(earlier))?.id ?? shot.id; // an open preview stays open
  return [...needed, { ...shot, id }];
}

export async function markedPicture(shot: Shot, picks: Pick[]): Promise<File> {
  const marks = picks.flatMap(({ id }, index) =>
    id in shot.boxes ? [{ number: index + 1, box: shot.boxes[id] }] : [],
  );
  const [image] = shot.files;
  return new File([await drawMarks(image, shot.windowWidth, marks)], image.name, { type: image.type });
}

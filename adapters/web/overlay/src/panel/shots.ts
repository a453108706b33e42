// The pictures that go with a prompt. They are kept with no marks, since the picks and their numbers may still change.

import { randomId } from "../../../client/src/internal";
import type { Box } from "../capture/boxes";
import type { ChangeWatch } from "../capture/changes";
import { drawMarks } from "../capture/marks";
import { tabOf, wordViewport } from "../capture/page";
import { boxInView, type Pick } from "../capture/picks";
import { screenshot } from "../capture/screenshot";
import { screenBox } from "../screen";
import type { Overlay } from "../shared";

/** A picture of the window, with the box of each pick in it, and a list of what could not be drawn. */
export type Shot = {
  id: string;
  files: readonly [File];
  windowWidth: number;
  boxes: Record<string, Box>;
  gaps?: string[];
  /** The user has asked for it, so no later picture takes its place. */
  kept?: boolean;
  /** A picture that an earlier release has stored lacks this. */
  taken?: { at: number; url: string; viewport: string };
};

export const shotName = (index: number) => (index === 0 ? "page.png" : `page-${index + 1}.png`);

export async function takeShot(picks: Pick[], overlay: Overlay, changes: ChangeWatch): Promise<Shot> {
  let measured!: Omit<Shot, "id" | "files">;
  const { png, gaps } = await screenshot(overlay, (view, shown) => {
    changes.add(view, shown);
    if (view !== window) return;
    const boxes = picks.map((pick) => [pick.id, boxInView(pick)]).filter(([, box]) => box);
    const taken = { at: Date.now(), url: tabOf(overlay).url, viewport: wordViewport() };
    measured = { windowWidth: screenBox().width, boxes: Object.fromEntries(boxes), taken };
  });
  return { ...measured, id: randomId(), files: [new File([png], shotName(0), { type: png.type })], gaps };
}

/**
 * Adds a picture for the picks. An earlier one stays if it is kept, or has a pick that the new one lacks, such as the
 * item of a menu that has closed. It does not stay beside its exact copy.
 */
export async function withShot(shots: Shot[], shot: Shot, picks: Pick[]): Promise<Shot[]> {
  const last = shots.at(-1);
  if (last?.kept && (await looksTheSame(last, shot)))
    return [...shots.slice(0, -1), { ...shot, id: last.id, kept: true }];
  const staying = shots.filter(({ kept, boxes }) => kept || picks.some(({ id }) => id in boxes && !(id in shot.boxes)));
  const id = shots.find((earlier) => !staying.includes(earlier))?.id ?? shot.id; // an open preview stays open
  return [...staying, { ...shot, id }];
}

async function looksTheSame({ files: [a] }: Shot, { files: [b] }: Shot): Promise<boolean> {
  if (a.size !== b.size) return false;
  const [these, those] = await Promise.all([a, b].map(async (file) => new Uint8Array(await file.arrayBuffer())));
  return these.every((byte, index) => byte === those[index]);
}

export async function markedPicture(shot: Shot, picks: Pick[], name = shotName(0)): Promise<File> {
  const marks = picks.flatMap(({ id }, index) =>
    id in shot.boxes ? [{ number: index + 1, box: shot.boxes[id] }] : [],
  );
  const [image] = shot.files;
  return new File([await drawMarks(image, shot.windowWidth, marks)], name, { type: image.type });
}

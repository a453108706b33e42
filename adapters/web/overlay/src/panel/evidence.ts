// What goes with the words of the next prompt: picks, pictures, the page's problems and its viewport.

import { messageOf } from "../../../client/src/errors";
import { randomId } from "../../../client/src/ids";
import { PromptStorage } from "../../../ui/storage";
import { Store } from "../../../ui/store";
import { inWindow, type Box } from "../capture/elements";
import { toPNG } from "../capture/marks";
import { currentBox, makePick, refreshPick, type Pick } from "../capture/picks";
import { screenshot } from "../capture/screenshot";
import type { Problem } from "../loader/problems";
import type { Overlay } from "../shared";

/** A picture of the window with no marks, and where it has each pick. */
export type Shot = { id: string; files: readonly [File]; windowWidth: number; boxes: Record<string, Box> };

type Snapshot = {
  picks: Pick[];
  shots: Shot[];
  /** The ids of the parts and problems that the user has removed. */
  omitted: string[];
  /** The page's problems, less those that have gone with an earlier prompt. */
  problems: Problem[];
  takingPicture: boolean;
  /** Why the last pick or picture failed, or "". */
  failure: string;
};

const PAINT_MS = 50;

/** It outlives a reload, but for the problems, which belong to one load of the page. */
export class Evidence extends Store<Snapshot> {
  #overlay: Overlay;
  #storedPicks = new PromptStorage<{ picks: Pick[]; omitted: string[]; files: [] }>("aiui-overlay-picks");
  #storedShots = new PromptStorage<Shot>("aiui-overlay-pictures");
  /** Changes that take time run one after another, so that picks keep their order. */
  #queue: Promise<void> = Promise.resolve();
  #sent = new WeakSet<Problem>();

  constructor(overlay: Overlay) {
    super({ picks: [], shots: [], omitted: [], problems: overlay.problems.list, takingPicture: false, failure: "" });
    this.#overlay = overlay;
    overlay.problems.onChange(() => this.update({ problems: overlay.problems.list.filter((problem) => !this.#sent.has(problem)) }));
    addEventListener("resize", () => this.update({})); // the window's size is shown with the rest
    void this.#enqueue(() => this.#load());
  }

  /** Picks an element or a region. An element that is picked already stays as it is. */
  pick(target: Element | Box) {
    void this.#enqueue(async () => {
      const pick = await makePick(target, this.snapshot.picks, this.#overlay.secrets);
      if (!pick) return;
      this.#change({ picks: [...this.snapshot.picks, pick] });
      await this.#takePicture();
    });
  }

  addPicture() {
    void this.#enqueue(() => this.#takePicture());
  }

  /** Removes a pick, a picture, a part or a problem. A picture goes with the last of its picks. */
  remove(id: string) {
    const { picks, shots, omitted } = this.snapshot;
    const keptPicks = picks.filter((pick) => pick.id !== id);
    const keptShots = shots.filter((shot) => shot.id !== id && (!(id in shot.boxes) || keptPicks.some((pick) => pick.id in shot.boxes)));
    const wasListed = keptPicks.length < picks.length || keptShots.length < shots.length;
    this.#change({ picks: keptPicks, shots: keptShots, omitted: wasListed ? omitted : [...omitted, id] });
  }

  /** Brings back the parts and problems that were removed. */
  includeAll() {
    this.#change({ omitted: [] });
  }

  /** Reads the picks' sources again, since an edit may have moved them. It resolves once no picture is under way. */
  refresh(): Promise<void> {
    return this.#enqueue(async () => {
      const fresh = await Promise.all(this.snapshot.picks.map((pick) => refreshPick(pick, this.#overlay.secrets)));
      this.#change({ picks: fresh.filter(({ id }) => this.snapshot.picks.some((pick) => pick.id === id)) });
    });
  }

  /** Starts anew after a prompt. A problem comes back if it happens again. */
  clear() {
    for (const problem of this.snapshot.problems) this.#sent.add(problem);
    this.#change({ picks: [], shots: [], omitted: [], problems: [], failure: "" });
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(work).catch((error) => this.update({ failure: messageOf(error) }));
    return this.#queue;
  }

  async #load() {
    const [[kept], shots] = await Promise.all([this.#storedPicks.load(), this.#storedShots.load()]);
    const whole = shots.filter(({ lostFiles }) => lostFiles.length === 0).map(({ prompt }) => prompt);
    const failure = whole.length < shots.length ? "the picture could not be kept through the reload" : "";
    this.update({ picks: kept?.prompt.picks ?? [], omitted: kept?.prompt.omitted ?? [], shots: whole, failure });
  }

  #change(change: Partial<Snapshot>) {
    this.update(change);
    const { picks, omitted, shots } = this.snapshot;
    this.#storedPicks.save(picks.length + omitted.length > 0 ? [{ picks, omitted, files: [] }] : []);
    this.#storedShots.save(shots);
  }

  async #takePicture() {
    this.update({ takingPicture: true, failure: "" });
    // Copying the page blocks it, so the pick is painted first.
    await new Promise((resolve) => setTimeout(resolve, PAINT_MS));
    const shown = this.snapshot.picks.map((pick) => [pick.id, currentBox(pick)] as const).filter(([, box]) => box && inWindow(box));
    const boxes = Object.fromEntries(shown) as Shot["boxes"];
    try {
      const windowWidth = innerWidth;
      const image = new File([await toPNG(await screenshot(this.#overlay))], "page.png", { type: "image/png" });
      // An earlier picture stays only for a pick that has left the window since.
      const { picks, shots } = this.snapshot;
      const needed = shots.filter((earlier) => picks.some(({ id }) => id in earlier.boxes && !(id in boxes)));
      const wanted = shown.length === 0 || picks.some(({ id }) => id in boxes);
      const id = shots.find((earlier) => !needed.includes(earlier))?.id ?? randomId(); // an open preview stays open
      if (wanted) this.#change({ shots: [...needed, { id, files: [image], windowWidth, boxes }] });
    } catch (error) {
      this.update({ failure: `no picture could be taken: ${messageOf(error)}` });
    }
    this.update({ takingPicture: false });
  }
}

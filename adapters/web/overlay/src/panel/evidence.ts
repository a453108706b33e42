// What goes with the words of the next prompt: picks, pictures, steps, the page's problems and its server's errors.

import { messageOf } from "../../../client/src/internal";
import { PromptStorage, Store } from "../../../ui";
import type { Box } from "../capture/boxes";
import { ChangeWatch } from "../capture/changes";
import { serverErrors, type ServerError } from "../capture/errors";
import { tabOf, wordViewport } from "../capture/page";
import { elementOf, makePick, reattach, refreshPick, type Pick } from "../capture/picks";
import { FAULTS_KEY } from "../faults";
import type { Problem } from "../loader/problems";
import type { Overlay } from "../shared";
import { listenEverywhere } from "../windows";
import type { Reread } from "./reread";
import { SentEvidence } from "./sent";
import { takeShot, withShot, type Shot } from "./shots";
import { locateSteps } from "./steps";

type Snapshot = {
  picks: Pick[];
  /** These have been clicked, and their sources are being looked up. */
  picksUnderWay: number;
  shots: Shot[];
  /** The ids of the parts and problems that the user has removed. */
  omitted: string[];
  /** The page's problems, less those that have gone with an earlier prompt. */
  problems: Problem[];
  serverErrors: ServerError[];
  takingPicture: boolean;
  /** Why the last pick or picture failed, or "". */
  failure: string;
};

type StoredPicks = { picks: Pick[]; omitted: string[]; files: [] };

/** This id is in `omitted` once the user has removed the newest picture. None is then taken unasked. */
const PICTURE = "picture";
const PAINT_MS = 50;
/** New steps are drawn once the user pauses, so that drawing slows none of the page's clicks and keys. */
const STEPS_PAUSE_MS = 200;

/** The evidence survives a reload, except for the problems, which belong to one load of the page. */
export class Evidence extends Store<Snapshot> {
  #overlay: Overlay;
  #storedPicks = new PromptStorage<StoredPicks>("aiui-overlay-picks", ({ picks }) => picks.length > 0);
  #storedShots = new PromptStorage<Shot>("aiui-overlay-pictures");
  #sent = new SentEvidence();
  /** The tag of the prompt that each problem has gone with. */
  #sentWith = new WeakMap<Problem, string>();
  /** Changes that take time run one after another, so that picks keep their order. */
  #queue: Promise<void> = Promise.resolve();
  /** Reads of the server's errors may finish out of order, so they are numbered. */
  #readings = { begun: 0, shown: 0 };
  /** Watches the page since the picture with this file was taken. */
  #latest: { file: File; changes: ChangeWatch } | undefined;
  /** Resolves once what a reload has kept is back. */
  readonly restored: Promise<void>;

  constructor(overlay: Overlay) {
    const problems = overlay.problems.list;
    super({
      picks: [],
      picksUnderWay: 0,
      shots: [],
      omitted: [],
      problems,
      serverErrors: [],
      takingPicture: false,
      failure: "",
    });
    this.#overlay = overlay;
    overlay.problems.onChange(() => this.#readProblems());
    let drawing: ReturnType<typeof setTimeout> | undefined;
    overlay.steps.onChange(() => {
      clearTimeout(drawing);
      drawing = setTimeout(() => this.update({}), STEPS_PAUSE_MS);
    });
    listenEverywhere([FAULTS_KEY], () => void this.#readServer());
    addEventListener("resize", () => this.update({})); // the window's size is shown with the rest
    this.restored = this.#enqueue(() => this.#load());
  }

  /** Picks an element or a region. An element that is picked already only gets a new picture. */
  pick(target: Element | Box) {
    this.update({ picksUnderWay: this.snapshot.picksUnderWay + 1 });
    void this.#enqueue(async () => {
      const pick = await makePick(target, this.snapshot.picks, this.#overlay.secrets);
      if (pick) this.#change({ picks: [...this.snapshot.picks, pick] });
    });
    void this.#enqueue(async () => {
      this.update({ picksUnderWay: this.snapshot.picksUnderWay - 1 });
      await this.#takePicture();
    });
  }

  setNote(id: string, note: string) {
    this.#change({ picks: this.snapshot.picks.map((pick) => (pick.id === id ? { ...pick, note } : pick)) });
  }

  /** Keeps the pictures so far, and adds one. */
  addPicture() {
    this.#change({ omitted: this.snapshot.omitted.filter((id) => id !== PICTURE) });
    void this.#enqueue(() => this.#takePicture({ kept: true }));
  }

  /** Removes a pick, a picture, a part or a problem. A picture that is not kept goes with the last of its picks. */
  remove(id: string) {
    const { picks, shots, omitted } = this.snapshot;
    if (picks.some((pick) => pick.id === id)) {
      const left = picks.filter((pick) => pick.id !== id);
      const isNeeded = ({ boxes, kept }: Shot) => kept || left.some((pick) => pick.id in boxes || !(id in boxes));
      this.#change({ picks: left, shots: shots.filter(isNeeded) });
    } else if (shots.some((shot) => shot.id === id)) {
      const wasNewest = shots.at(-1)!.id === id;
      this.#change({
        shots: shots.filter((shot) => shot.id !== id),
        omitted: wasNewest ? [...omitted, PICTURE] : omitted,
      });
    } else {
      this.#change({ omitted: [...omitted, id] });
    }
  }

  /** Brings back the parts and problems that were removed, and takes a removed picture anew. */
  includeAll() {
    const { omitted, picks } = this.snapshot;
    this.#change({ omitted: [] });
    if (omitted.includes(PICTURE)) void this.#enqueue(() => this.#takePicture({ kept: picks.length === 0 }));
  }

  /**
   * Reads the picks and the server's errors again, as an edit may have changed them. It resolves once no picture is
   * under way.
   */
  refresh(): Promise<void> {
    return this.#enqueue(async () => {
      const { secrets } = this.#overlay;
      const [fresh] = await Promise.all([
        Promise.all(this.snapshot.picks.map((pick) => refreshPick(pick, secrets))),
        this.#readServer(),
        locateSteps(this.#overlay.steps),
      ]);
      // Meanwhile the user may have removed a pick, or written its note.
      this.#change({
        picks: this.snapshot.picks.map(({ id, note }) => ({ ...fresh.find((pick) => pick.id === id)!, note })),
      });
    });
  }

  /** As refresh, and takes the picks' picture anew if the page has changed, so that both are of one moment. */
  bringUpToDate(): Promise<void> {
    void this.#enqueue(async () => {
      if (!this.isCurrent(this.snapshot.shots.at(-1))) await this.#takePicture();
    });
    return this.refresh();
  }

  /** The last picture is taken anew before it is shown or sent. */
  get retakesPicture(): boolean {
    const { picks, omitted, failure } = this.snapshot;
    return picks.length > 0 && !omitted.includes(PICTURE) && !failure;
  }

  /** Reports whether the page still looks as in a picture. */
  isCurrent(shot: Shot | undefined): boolean {
    if (!shot || shot.files[0] !== this.#latest?.file || this.#latest.changes.changed) return false;
    return shot.taken?.viewport === wordViewport() && shot.taken.url === tabOf(this.#overlay).url;
  }

  /** Clears the evidence after it was sent in the data block with this tag. A problem returns if it happens again. */
  clear(tag = "") {
    if (tag) this.#sent.keep(tag, { ...this.snapshot, steps: this.#overlay.steps.masked() });
    for (const problem of this.snapshot.problems) this.#sentWith.set(problem, tag);
    this.#overlay.steps.set([]);
    this.#change({ picks: [], shots: [], omitted: [], failure: "" });
    this.#latest?.changes.end();
    this.#readProblems();
  }

  /** Brings back all that went with a prompt. It returns the number of its pictures that this tab still has. */
  putBack({ tag, picks }: Reread): number {
    const { shots, omitted, steps } = this.#sent.find(tag);
    const { list } = this.#overlay.steps;
    this.#overlay.steps.set([...steps.filter((step) => !list.includes(step)), ...list]);
    for (const problem of this.#overlay.problems.list) {
      if (this.#sentWith.get(problem) === tag) this.#sentWith.delete(problem);
    }
    this.#readProblems();
    void this.#enqueue(async () => {
      await this.#addPicks(picks);
      const lacking = shots.filter(({ id }) => !this.snapshot.shots.some((shot) => shot.id === id));
      this.#change({
        shots: [...lacking.map((shot) => ({ ...shot, kept: true })), ...this.snapshot.shots],
        omitted: [...this.snapshot.omitted, ...omitted],
      });
    });
    return shots.length;
  }

  /** Picks again what an answered prompt had picked, as it is now. */
  followUp(picks: Pick[]) {
    void this.#enqueue(async () => {
      const added = await this.#addPicks(picks.map((pick) => ({ ...pick, note: undefined })));
      const first = added.map(elementOf).find(Boolean);
      first?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      if (first) await this.#takePicture();
    });
  }

  async #addPicks(picks: Pick[]): Promise<Pick[]> {
    const found = await Promise.all(picks.map((pick) => refreshPick(pick, this.#overlay.secrets)));
    const isSame = (a: Pick, b: Pick) =>
      a.id === b.id || (!a.region && !b.region && !a.gone && elementOf(a) === elementOf(b));
    const added = found.filter((pick) => !this.snapshot.picks.some((other) => isSame(pick, other)));
    this.#change({ picks: [...this.snapshot.picks, ...added] });
    return added;
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(work).catch((error) => this.update({ failure: messageOf(error) }));
    return this.#queue;
  }

  async #load() {
    const [[kept], shots] = await Promise.all([this.#storedPicks.load(), this.#storedShots.load(), this.#sent.load()]);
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

  #readProblems() {
    const replies = () => this.snapshot.problems.filter(({ reply }) => reply);
    const before = replies();
    this.update({ problems: this.#overlay.problems.list.filter((problem) => !this.#sentWith.has(problem)) });
    const after = replies();
    if (after.length !== before.length || after.at(-1) !== before.at(-1)) void this.#readServer();
  }

  async #readServer() {
    const reading = ++this.#readings.begun;
    const found = await serverErrors(this.snapshot.problems, this.#overlay.secrets);
    if (reading < this.#readings.shown) return;
    this.#readings.shown = reading;
    this.update({ serverErrors: found });
  }

  async #takePicture({ kept = false } = {}) {
    if (this.snapshot.omitted.includes(PICTURE) || (!kept && this.snapshot.picks.length === 0)) return;
    this.update({ takingPicture: true, failure: "" });
    await new Promise((resolve) => setTimeout(resolve, PAINT_MS)); // the pick is painted first
    try {
      this.#latest?.changes.end();
      await Promise.all(this.snapshot.picks.map((pick) => reattach(pick, this.#overlay.secrets)));
      const changes = new ChangeWatch();
      const shot = await takeShot(this.snapshot.picks, this.#overlay, changes);
      this.#latest = { file: shot.files[0], changes };
      // Meanwhile the user may have removed the picks.
      const { shots, picks } = this.snapshot;
      if (kept) this.#change({ shots: [...shots, shot].map((each) => ({ ...each, kept })) });
      else if (picks.length > 0) this.#change({ shots: await withShot(shots, shot, picks) });
    } catch (error) {
      this.update({ failure: `no picture could be taken: ${messageOf(error)}` });
    }
    this.update({ takingPicture: false });
  }
}

import type { History } from "../../../client/src/internal";
import { Draft, type Prompt } from "../../../ui";
import { hasNotes } from "../capture/picks";
import type { Overlay } from "../shared";
import type { Evidence } from "./evidence";
import { areAllFramed, contextOf, partsOf, promptText } from "./parts";
import { reread } from "./reread";
import { markedPicture, shotName } from "./shots";

/** A prompt with the page's context, as in a /ws hello. */
export type PagePrompt = Prompt & { meta?: object };

const OFFLINE = "Not sent: there is no connection yet.";

/** A draft that takes the evidence with it. The words stay in it, safe from a reload, until the evidence is ready. */
export class PageDraft extends Draft {
  constructor(
    private overlay: Overlay,
    private evidence: Evidence,
    private history: History,
  ) {
    super("aiui-overlay-draft");
    history.subscribe(({ fault }) => {
      if (!fault && this.snapshot.problem === OFFLINE) this.showProblem("");
    });
  }

  override async take(): Promise<PagePrompt | undefined> {
    // Once it is in the outbox, the evidence is only text, and can no longer be edited part by part.
    if (this.history.snapshot.fault) {
      this.showProblem(OFFLINE);
      return undefined;
    }
    await this.evidence.bringUpToDate();
    const { picks, shots } = this.evidence.snapshot;
    const pictures = await Promise.all(shots.map((shot, index) => markedPicture(shot, picks, shotName(index))));
    const parts = partsOf(this.evidence, this.overlay);
    const written = await super.take({ evenIfEmpty: hasNotes(picks) });
    if (!written) return undefined;
    const text = promptText(written.text, parts, areAllFramed(picks, shots));
    this.evidence.clear(reread(text)?.tag);
    return { text, files: [...pictures, ...written.files], meta: contextOf(parts, this.overlay) };
  }

  /** Turns the block of data back into chips. A picture stays a file only if this tab has lost its unmarked copy. */
  override putBack(key: string, prompt: Prompt, problem?: string) {
    const sent = reread(prompt.text);
    if (!sent) return super.putBack(key, prompt, problem);
    const pictures = this.evidence.putBack(sent);
    const files = prompt.files.filter(({ name }, index) => index >= pictures || name !== shotName(index));
    super.putBack(key, { text: sent.words, files }, problem);
  }
}

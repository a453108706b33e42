import { warnBeforeLeaving } from "../storage/leaving";
import { LARGEST_COPY_BYTES, PromptStorage } from "../storage/prompts";
import { notKept, quotedList } from "../words";
import { withComments, type LineComment } from "./comments";
import { Store } from "./store";

export type Prompt = { text: string; files: readonly File[] };

/** A recording that is under way. */
export type Recording = {
  purpose: "attachment" | "dictation";
  /** Ends it, and resolves once its result is in the draft. */
  finish(): Promise<void>;
  /** Is set once the microphone is off. Calling it cancels the wait for the result. */
  cancel?(): void;
};

type DraftSnapshot = Prompt & {
  comments: readonly LineComment[];
  /** A new object asks the composer to focus that comment. */
  commentInFocus?: { id: string };
  /** What the user should know before sending, or "". */
  problem: string;
  recording?: Recording;
  /** Counts the requests to focus the composer. */
  focusRequests: number;
};

/** The prompt that is being written. It outlives a reload and its tab, or else the browser asks before leaving. */
export class Draft extends Store<DraftSnapshot> {
  #storage: PromptStorage<Prompt & { comments?: readonly LineComment[] }>;
  /** Resolves once what a reload has kept is back. */
  readonly restored: Promise<void>;
  #isRestored = false;
  /** Files are added one batch after another, and a send waits for them. */
  #attaching: Promise<void>;
  /** Maps each attached copy to its file on disk, until the user has been told that the file has changed. */
  #sources = new WeakMap<File, File>();
  #taking = false;
  /** The key of the prompt that was last put back. Sending the draft clears it. */
  #putBackKey: string | undefined;

  /** storageKey names the draft among all that this tab keeps in sessionStorage. */
  constructor(storageKey: string) {
    super({ text: "", files: [], comments: [], problem: "", focusRequests: 0 });
    this.#storage = new PromptStorage(storageKey);
    this.restored = this.#restore();
    this.#attaching = this.restored;
    warnBeforeLeaving(() => this.snapshot.recording !== undefined);
  }

  setText(text: string) {
    this.#change({ text, problem: "" });
  }

  /** Adds the files that can be read, and names the others. It never rejects. */
  attach(files: Iterable<File>): Promise<void> {
    const chosen = [...files];
    this.#attaching = this.#attaching.then(async () => {
      const copies = await Promise.all(chosen.map((file) => this.#copy(file)));
      const unreadable = chosen.filter((_, index) => !copies[index]).map(({ name }) => name);
      this.#change({
        files: [...this.snapshot.files, ...copies.filter((copy) => copy !== undefined)],
        problem:
          unreadable.length > 0
            ? `${quotedList(unreadable)} cannot be read as a file. For a folder, attach the files in it, or write its path.`
            : "",
      });
    });
    return this.#attaching;
  }

  remove(file: File) {
    this.#change({ files: this.snapshot.files.filter((other) => other !== file), problem: "" });
    this.focus();
  }

  /** Adds a comment, or replaces the one with its id, and has the composer focus it. */
  writeComment(comment: LineComment) {
    const { comments } = this.snapshot;
    const index = comments.findIndex(({ id }) => id === comment.id);
    this.#change({
      comments: index < 0 ? [...comments, comment] : comments.with(index, comment),
      commentInFocus: { id: comment.id },
    });
  }

  removeComment(comment: LineComment) {
    this.#change({ comments: this.snapshot.comments.filter(({ id }) => id !== comment.id) });
    this.focus();
  }

  /** Adds an earlier prompt before whatever is there. Putting the same key back again adds only what is missing. */
  putBack(key: string, { text, files }: Prompt, problem = "") {
    const again = key === this.#putBackKey;
    const { text: written, files: attached } = this.snapshot;
    const isThere = ({ name, size }: File) =>
      again && attached.some((file) => file.name === name && file.size === size);
    this.#change({
      text: again && written.includes(text) ? written : [text, written].filter(Boolean).join("\n"),
      files: [...new Set([...files.filter((file) => !isThere(file)), ...attached])],
      problem,
    });
    this.#putBackKey = key;
    this.focus();
  }

  showProblem(problem: string) {
    this.update({ problem });
  }

  setRecording(recording: Recording | undefined) {
    this.update({ recording });
  }

  focus() {
    this.update({ focusRequests: this.snapshot.focusRequests + 1 });
  }

  /**
   * Ends any recording, empties the draft, and resolves with the prompt to send. It resolves with nothing if the draft
   * is empty or is already being taken, or if a file has changed, which `problem` then says. During a dictation it only
   * ends the dictation, so that the user can correct the words.
   */
  async take({ evenIfEmpty = false } = {}): Promise<Prompt | undefined> {
    if (this.#taking) return undefined;
    this.#taking = true;
    try {
      const { recording } = this.snapshot;
      await recording?.finish();
      if (recording?.purpose === "dictation") return undefined;
      await this.#attaching;
      if (await this.#warnOfChangedFiles()) return undefined;
      const { files } = this.snapshot;
      const text = withComments(this.snapshot.text, this.snapshot.comments);
      if (!text.trim() && files.length === 0 && !evenIfEmpty) return undefined;
      this.#putBackKey = undefined;
      this.#change({ text: "", files: [], comments: [], problem: "" });
      return { text, files };
    } finally {
      this.#taking = false;
    }
  }

  /** Copies a file, since a browser refuses to read one that has changed since it was chosen, as a growing log has. */
  async #copy(source: File): Promise<File | undefined> {
    try {
      const large = source.size > LARGEST_COPY_BYTES;
      if (large && !(await isReadable(source))) return undefined;
      const file = large ? source : new File([await source.arrayBuffer()], source.name, { type: source.type });
      this.#sources.set(file, source);
      return file;
    } catch {
      return undefined;
    }
  }

  async #warnOfChangedFiles(): Promise<boolean> {
    const { files } = this.snapshot;
    const readable = await Promise.all(files.map((file) => isReadable(this.#sources.get(file) ?? file)));
    const changed = files.filter((_, index) => !readable[index]);
    if (changed.length === 0) return false;
    const uncopied = changed.filter((file) => (this.#sources.get(file) ?? file) === file);
    for (const file of changed) this.#sources.delete(file);
    const advice =
      uncopied.length > 0
        ? "Attach it again, or write its path."
        : "Send again to use it as it was then, or attach it anew.";
    this.#change({
      files: this.snapshot.files.filter((file) => !uncopied.includes(file)),
      problem: `${quotedList(changed.map(({ name }) => name))} changed after you attached it. ${advice}`,
    });
    return true;
  }

  async #restore() {
    const [kept] = await this.#storage.load();
    this.#isRestored = true;
    this.#change({
      text: (kept?.prompt.text ?? "") + this.snapshot.text,
      files: [...(kept?.prompt.files ?? []), ...this.snapshot.files],
      comments: [...(kept?.prompt.comments ?? []), ...this.snapshot.comments],
      problem: notKept(kept?.lostFiles),
    });
  }

  #change(change: Partial<DraftSnapshot>) {
    this.update(change);
    const { text, files, comments } = this.snapshot;
    const kept = text || files.length + comments.length > 0 ? [{ text, files, comments }] : [];
    if (this.#isRestored) this.#storage.save(kept);
  }
}

function isReadable(file: File): Promise<boolean> {
  return file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );
}

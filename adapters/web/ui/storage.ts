import { createStore, delMany, entries, get, set } from "idb-keyval";
import { randomId } from "../client/src/ids";

type FileRef = { id: string; name: string };
type FileRecord = { file: File; savedAt: number };

/** A prompt as it comes back, with the names of the files that did not. */
export type Restored<Prompt> = { prompt: Prompt; lostFiles: string[] };

/** A larger file is not worth copying, into memory or into the browser's storage. */
export const LARGEST_COPY_BYTES = 32 << 20;
/** A tab that is closed leaves its files behind, for this long. */
const FILE_LIFE_MS = 7 * 24 * 60 * 60 * 1000;

/** Resolves once the files that are being stored are, or have failed to be. */
let writes = Promise.resolve();

/**
 * Keeps prompts through a reload of this tab, apart from other tabs' prompts. The text goes in sessionStorage,
 * which is written at once. Files go in IndexedDB, which takes time and may fail, so each is also listed with the text.
 */
export class PromptStorage<Prompt extends { files: readonly File[] }> {
  #key: string;
  #database = createStore("aiui-drafts", "files"); // opened at its first use
  /** The id of each file that is stored, or on its way. */
  #ids = new Map<File, string>();
  #stored = new WeakSet<File>();
  #textStored = true;

  constructor(key: string) {
    this.#key = key;
  }

  /** A reload now would lose nothing. */
  get complete(): boolean {
    return this.#textStored && [...this.#ids.keys()].every((file) => this.#stored.has(file));
  }

  /** Call this once, and let it finish before the first save. */
  async load(): Promise<Restored<Prompt>[]> {
    return Promise.all(this.#readList().map(async (listed) => {
      const found = await Promise.all(listed.files.map((ref) => this.#readFile(ref)));
      const lostFiles = listed.files.filter((_, index) => !found[index]).map(({ name }) => name);
      return { prompt: { ...listed, files: found.filter((file) => file !== undefined) } as unknown as Prompt, lostFiles };
    }));
  }

  /** Replaces what is kept. It never throws: see {@link complete}. */
  save(prompts: readonly Prompt[]) {
    const wanted = new Set(prompts.flatMap(({ files }) => files));
    const unwanted = [...this.#ids].filter(([file]) => !wanted.has(file));
    for (const [file] of unwanted) this.#ids.delete(file);
    if (unwanted.length > 0) void this.#deleteFiles(unwanted.map(([, id]) => id));
    for (const file of wanted) {
      if (!this.#ids.has(file)) writes = Promise.all([writes, this.#writeFile(file)]).then(() => {});
    }
    const list = prompts.map((prompt) => ({ ...prompt, files: prompt.files.map((file) => ({ id: this.#ids.get(file), name: file.name })) }));
    try {
      sessionStorage.removeItem(this.#key); // if the new list does not fit, the old one must not come back
      if (list.length > 0) sessionStorage.setItem(this.#key, JSON.stringify(list));
      this.#textStored = true;
    } catch {
      this.#textStored = list.length === 0;
    }
  }

  #readList(): { files: FileRef[] }[] {
    try {
      return JSON.parse(sessionStorage.getItem(this.#key) ?? "[]");
    } catch {
      return []; // the page may not use storage
    }
  }

  async #readFile({ id }: FileRef): Promise<File | undefined> {
    try {
      const { file } = (await get(id, this.#database)) as FileRecord;
      this.#ids.set(file, id);
      this.#stored.add(file);
      return file;
    } catch {
      return undefined; // load names it
    }
  }

  async #writeFile(file: File) {
    const id = randomId();
    this.#ids.set(file, id);
    this.#stored.delete(file);
    if (file.size > LARGEST_COPY_BYTES) return;
    try {
      await set(id, { file, savedAt: Date.now() } satisfies FileRecord, this.#database);
      this.#stored.add(file);
    } catch {
      // complete stays false.
    }
  }

  /** Also deletes what closed tabs left long ago. */
  async #deleteFiles(ids: string[]) {
    try {
      const all = await entries<string, FileRecord>(this.#database);
      const expired = all.filter(([, { savedAt }]) => savedAt < Date.now() - FILE_LIFE_MS).map(([id]) => id);
      await delMany([...ids, ...expired], this.#database);
    } catch {
      // They expire.
    }
  }
}

const risks: (() => boolean)[] = [];

/** Has the browser ask before the page is left, whenever wouldLose returns true. */
export function warnBeforeLeaving(wouldLose: () => boolean) {
  risks.push(wouldLose);
  addEventListener("beforeunload", (event) => {
    if (wouldLose()) event.preventDefault();
  });
}

/** Waits for what is being stored, and reports whether a reload would then lose nothing, and so raise no question. */
export async function readyToReload(): Promise<boolean> {
  await writes;
  return !risks.some((wouldLose) => wouldLose());
}

import { createStore, delMany, entries, get, set } from "idb-keyval";
import { randomId } from "../../client/src/internal";
import { enterTab, holdReloadFor, setUnsent, warnBeforeLeaving } from "./leaving";
import { recallJSON } from "./session";

type FileRef = { id: string; name: string };
/** A prompt as sessionStorage has it. */
type Listed<Prompt> = Omit<Prompt, "files"> & { files: FileRef[] };
type FileRecord = { file: File; savedAt: number };

/** A prompt that was read from storage, with the names of the files that could not be read. */
export type Restored<Prompt> = { prompt: Prompt; lostFiles: string[] };

/** A larger file is not worth copying, into memory or into the browser's storage. */
export const LARGEST_COPY_BYTES = 32 << 20;
/** A tab that is closed leaves its files behind, for this long. */
const FILE_LIFE_MS = 7 * 24 * 60 * 60 * 1000;

/**
 * Keeps prompts through a reload of this tab, apart from other tabs' prompts. The text goes in sessionStorage,
 * which is written at once. Files go in IndexedDB, which takes time and may fail, so each is also listed with the text.
 * Unsent prompts outlive the tab too, and the browser asks before leaving while one is not wholly stored.
 */
export class PromptStorage<Prompt extends { files: readonly File[] }> {
  #database = createStore("aiui-drafts", "files"); // opened at its first use
  /** The id of each file that is stored, or on its way. */
  #ids = new Map<File, string>();
  #unstoredIds = new Set<string>();
  #unsent: Listed<Prompt>[] = [];
  #textStored = true;

  constructor(
    private key: string,
    private isUnsent: (prompt: Omit<Prompt, "files">) => boolean = () => true,
  ) {
    const isUnstored = ({ id }: FileRef) => this.#unstoredIds.has(id);
    warnBeforeLeaving(() => this.#unsent.some(({ files }) => !this.#textStored || files.some(isUnstored)));
  }

  /** Call this once, and let it finish before the first save. */
  async load(): Promise<Restored<Prompt>[]> {
    const ownFiles = enterTab();
    const list = recallJSON<Listed<Prompt>[]>(this.key) ?? [];
    this.#noteUnsent(list);
    const restored = await Promise.all(
      list.map(async (listed) => {
        const found = await Promise.all(listed.files.map((ref) => this.#readFile(ref, ownFiles)));
        const lostFiles = listed.files.filter((_, index) => !found[index]).map(({ name }) => name);
        listed.files = listed.files.map((ref, index) => (found[index] ? this.#refTo(found[index]) : ref));
        return {
          prompt: { ...listed, files: found.filter((file) => file !== undefined) } as unknown as Prompt,
          lostFiles,
        };
      }),
    );
    if (!ownFiles) this.#writeList(list);
    return restored;
  }

  /** Replaces what is kept. It never throws. */
  save(prompts: readonly Prompt[]) {
    const wanted = new Set(prompts.flatMap(({ files }) => files));
    const unwanted = [...this.#ids].filter(([file]) => !wanted.has(file));
    for (const [file] of unwanted) this.#ids.delete(file);
    if (unwanted.length > 0) void this.#deleteFiles(unwanted.map(([, id]) => id));
    this.#writeList(prompts.map((prompt) => ({ ...prompt, files: prompt.files.map((file) => this.#refTo(file)) })));
  }

  #writeList(list: Listed<Prompt>[]) {
    this.#noteUnsent(list);
    // If the whole list does not fit, the unsent prompts alone may.
    this.#textStored = this.#writeText(list) || this.#writeText(this.#unsent);
  }

  #writeText(list: Listed<Prompt>[]): boolean {
    try {
      sessionStorage.removeItem(this.key); // if the new list does not fit, the old one must not come back
      if (list.length > 0) sessionStorage.setItem(this.key, JSON.stringify(list));
      return true;
    } catch {
      return false;
    }
  }

  #noteUnsent(list: Listed<Prompt>[]) {
    this.#unsent = list.filter(this.isUnsent);
    setUnsent(this.key, this.#unsent);
  }

  /** A file that belongs to another tab gets no id here, so this tab stores a copy that the other cannot delete. */
  async #readFile({ id }: FileRef, own: boolean): Promise<File | undefined> {
    try {
      const { file } = (await get(id, this.#database)) as FileRecord;
      if (own) this.#ids.set(file, id);
      return file;
    } catch {
      return undefined; // load reports the file as lost
    }
  }

  /** Returns a reference to a file, and begins to store the file if it is new. */
  #refTo(file: File): FileRef {
    const id = this.#ids.get(file) ?? randomId();
    if (!this.#ids.has(file)) holdReloadFor(this.#writeFile(file, id));
    return { id, name: file.name };
  }

  async #writeFile(file: File, id: string) {
    this.#ids.set(file, id);
    this.#unstoredIds.add(id);
    if (file.size > LARGEST_COPY_BYTES) return;
    try {
      await set(id, { file, savedAt: Date.now() } satisfies FileRecord, this.#database);
      this.#unstoredIds.delete(id);
    } catch {
      // This happens in Safari's private windows. The browser will then ask before the page is left.
    }
  }

  /** Also deletes what closed tabs left long ago. */
  async #deleteFiles(ids: string[]) {
    try {
      const all = await entries<string, FileRecord>(this.#database);
      const expired = all.filter(([, { savedAt }]) => savedAt < Date.now() - FILE_LIFE_MS).map(([id]) => id);
      await delMany([...ids, ...expired], this.#database);
    } catch {
      // The files expire, and a later call deletes them.
    }
  }
}

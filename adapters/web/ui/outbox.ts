import type { Entry } from "../client/src/entries";
import { ChannelError, messageOf } from "../client/src/errors";
import type { History } from "../client/src/history";
import { randomId } from "../client/src/ids";
import { sendPrompt } from "../client/src/send";
import type { ServerOptions } from "../client/src/server";
import type { Prompt } from "./draft";
import { PromptStorage, warnBeforeLeaving, type Restored } from "./storage";
import { Store } from "./store";
import { quotedList } from "./words";

/** One of this tab's prompts, from when it is sent until the history has all of it. */
export type Outgoing = Prompt & {
  /** Also its thread's id, by which the server's log knows it. */
  key: string;
  /** The page's context, as in a /ws hello. */
  meta?: object;
  /** When its state last changed, in milliseconds. */
  at: number;
  state: "queued" | "sending" | "sent" | "not-sent" | "unknown";
  /** When the sending began, and the id of the prompt sent before it. They help to find it in the history if no id comes. */
  began?: { at: number; afterId?: string };
  uploadedBytes?: number;
  promptId?: string;
  error?: string;
  /** The history has had its entry, so it is held only to be put back. */
  listed?: true;
};

/** How many prompts that did go out are held, to put back whole. */
const MAX_SENT = 10;
/** The history's times may be whole seconds. */
const CLOCK_SLACK_MS = 1000;
const SUSPENDED = "the server is not responding, as when Claude Code is suspended";

/** Sends prompts one at a time, so that they arrive in order. Those that fail stay, through a reload too, until the user deals with them. */
export class Outbox extends Store<{ items: readonly Outgoing[] }> {
  #history: History;
  #server: ServerOptions;
  #storage: PromptStorage<Outgoing>;
  #restored = false;
  #queue: Promise<void>;
  #lastId: string | undefined;

  /** storageKey names the outbox among all that this tab keeps in sessionStorage. */
  constructor(history: History, server: ServerOptions, storageKey: string) {
    super({ items: [] });
    this.#history = history;
    this.#server = server;
    this.#storage = new PromptStorage(storageKey);
    this.#queue = this.#restore();
    history.subscribe(() => this.#setItems(this.snapshot.items));
    warnBeforeLeaving(() => this.snapshot.items.some(({ state }) => state === "queued" || state === "sending" || (state !== "sent" && !this.#storage.complete)));
  }

  send({ text, files }: Prompt, meta?: object) {
    const item: Outgoing = { key: randomId(), text, files, meta, at: Date.now(), state: "queued" };
    this.#setItems([...this.snapshot.items, item]);
    this.#queue = this.#queue.then(() => this.#deliver(item));
  }

  /** Removes an item, and returns it. It returns nothing if the item has gone already. */
  take(key: string): Outgoing | undefined {
    const item = this.snapshot.items.find((other) => other.key === key);
    this.#setItems(this.snapshot.items.filter((other) => other !== item));
    return item;
  }

  /** Returns the history's entry for an item. Until an id has come, that is an entry with the same content from the right time. */
  entryOf(item: Outgoing): Entry | undefined {
    const { entries } = this.#history.snapshot;
    if (item.promptId) return entries.findLast(({ id }) => id === item.promptId);
    if (!item.began || item.state === "not-sent") return undefined;
    for (let index = entries.length - 1; index >= 0; index--) {
      const entry = entries[index];
      if (entry.id === item.began.afterId || Date.parse(entry.at) < item.began.at - CLOCK_SLACK_MS) break;
      if (hasContent(entry, item)) return entry;
    }
    return undefined;
  }

  async #deliver({ key, text, files, meta }: Outgoing) {
    this.#change(key, { state: "sending", began: { at: Date.now(), afterId: this.#lastId } });
    // A suspended server lets a connection hang, and the history's feed is the first to notice.
    const connecting = new AbortController();
    const giveUpIfSuspended = () => {
      if (this.#history.snapshot.fault === "unresponsive") connecting.abort(new ChannelError("not-sent", SUSPENDED));
    };
    const stopWatching = this.#history.subscribe(giveUpIfSuspended);
    giveUpIfSuspended();
    try {
      const onUpload = (uploadedBytes: number) => this.#change(key, { uploadedBytes });
      this.#lastId = await sendPrompt(text, files, { ...this.#server, meta, threadId: key, connectSignal: connecting.signal, onUpload });
      this.#change(key, { state: "sent", promptId: this.#lastId });
    } catch (error) {
      const unknown = error instanceof ChannelError && error.outcome === "unknown";
      this.#change(key, { state: unknown ? "unknown" : "not-sent", error: messageOf(error) });
    }
    stopWatching();
  }

  async #restore() {
    const kept = await this.#storage.load();
    this.#restored = true;
    this.#setItems([...kept.map(afterReload), ...this.snapshot.items]);
  }

  #change(key: string, change: Partial<Outgoing>) {
    this.#setItems(this.snapshot.items.map((item) => (item.key === key ? { ...item, ...change, at: Date.now() } : item)));
  }

  /** Sets the items, less those that the history has made needless. */
  #setItems(candidates: readonly Outgoing[]) {
    const needed = candidates.flatMap((item) => this.#reconcile(item) ?? []);
    const surplus = needed.filter(({ state }) => state === "sent").slice(0, -MAX_SENT);
    const items = needed.filter((item) => !surplus.includes(item));
    if (items.length === this.snapshot.items.length && items.every((item, index) => item === this.snapshot.items[index])) return;
    this.update({ items });
    if (this.#restored) this.#storage.save(items);
  }

  #reconcile(item: Outgoing): Outgoing | undefined {
    const entry = item.state === "sent" || item.state === "unknown" ? this.entryOf(item) : undefined;
    if (!entry) return item;
    // The history lacks the end of a long text, and the files of a prompt that is lost part-way.
    const onlyCopy = entry.status === "pending" || entry.status === "not-sent" || (entry.truncated && entry.status !== "answered");
    if (!onlyCopy) return undefined;
    return item.listed ? item : { ...item, state: "sent", promptId: entry.id, listed: true };
  }
}

function hasContent(entry: Entry, { text, files }: Prompt): boolean {
  const sameText = entry.truncated ? text.startsWith(entry.text) : entry.text === text || !text.trim();
  return entry.sender !== "script" && sameText && entry.files.length === files.length;
}

function afterReload({ prompt, lostFiles }: Restored<Outgoing>): Outgoing {
  const item = { ...prompt };
  if (item.state === "queued") Object.assign(item, { state: "not-sent", error: "the page was reloaded before its turn came" });
  if (item.state === "sending") Object.assign(item, { state: "unknown", error: "the page was reloaded while it was being sent" });
  if (lostFiles.length > 0) item.error = [item.error, `${quotedList(lostFiles)} could not be kept through the reload`].filter(Boolean).join(", and ");
  return item;
}

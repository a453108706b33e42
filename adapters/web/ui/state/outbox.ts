import {
  ChannelError,
  messageOf,
  randomId,
  runHasEnded,
  sendPrompt,
  STOPPED_FIRST,
  type Entry,
  type History,
  type ServerOptions,
} from "../../client/src/internal";
import { warnBeforeLeaving } from "../storage/leaving";
import { PromptStorage, type Restored } from "../storage/prompts";
import type { Prompt } from "./draft";
import { Store } from "./store";

/** One of this tab's prompts, from when it is sent until it is answered. */
export type Outgoing = Prompt & {
  /** Identifies the item. It is also the id of its thread in the server's log. */
  key: string;
  /** The page's context, as in a /ws hello. */
  meta?: object;
  /** When its state last changed, in milliseconds. */
  at: number;
  /**
   * "unstarted": this tab is still sending an earlier prompt. "sent": the server has it, perhaps only in its queue.
   * "lost": it was sent, to a server that has ended and left no record of it.
   */
  state: "unstarted" | "sending" | "sent" | "not-sent" | "unknown" | "lost";
  /**
   * When the sending began, and the id of the prompt before it. If the server's reply is lost, they help to find the
   * prompt in the history.
   */
  began?: { at: number; afterId?: string };
  uploadedBytes?: number;
  promptId?: string;
  /** Why it failed. A sent prompt has this only if its entry says that it never reached Claude. */
  error?: string;
  /** The prompt has appeared in the history. The item is kept only so that it can be put back as it was written. */
  listed?: true;
  /** The run of the server that took it, or that last listed it. */
  instance?: string;
  /** The names of the files that were lost in a reload. */
  lostFiles?: string[];
};

export const isOnItsWay = ({ state }: Outgoing) => state === "unstarted" || state === "sending";

/** This many of the prompts that reached Claude Code are kept, so that they can be put back with their files. */
const MAX_SENT = 10;
/** The history's times may be whole seconds. */
const CLOCK_SLACK_MS = 1000;
const NO_RECORD = "the server has restarted, and has no record of this prompt or of an answer";

/**
 * Sends prompts one at a time, so that they arrive in order. Those that fail stay, through a reload too, until the user
 * deals with them.
 */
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
    this.#storage = new PromptStorage(storageKey, ({ state }) => state !== "sent");
    this.#queue = this.#restore();
    history.subscribe(() => this.#setItems(this.snapshot.items));
    warnBeforeLeaving(() => this.snapshot.items.some(isOnItsWay));
  }

  send({ text, files }: Prompt, meta?: object) {
    const item: Outgoing = { key: randomId(), text, files, meta, at: Date.now(), state: "unstarted" };
    this.#setItems([...this.snapshot.items, item]);
    this.#queue = this.#queue.then(() => this.#deliver(item));
  }

  /** Removes an item, and returns it. It returns nothing if the item has gone already. */
  take(key: string): Outgoing | undefined {
    const item = this.snapshot.items.find((other) => other.key === key);
    this.#setItems(this.snapshot.items.filter((other) => other !== item));
    return item;
  }

  /**
   * Returns the history's entry for an item. Until an id has come, that is an entry with the same content from the
   * right time.
   */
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
      const { outage } = this.#history.snapshot;
      if (outage?.kind === "suspended") connecting.abort(new ChannelError("not-sent", outage.cause));
    };
    const stopWatching = this.#history.subscribe(giveUpIfSuspended);
    giveUpIfSuspended();
    try {
      const onUpload = (uploadedBytes: number) => this.#change(key, { uploadedBytes });
      this.#lastId = await sendPrompt(text, files, {
        ...this.#server,
        meta,
        threadId: key,
        connectSignal: connecting.signal,
        onUpload,
      });
      this.#change(key, { state: "sent", promptId: this.#lastId, instance: this.#history.snapshot.instance });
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
    this.#setItems(
      this.snapshot.items.map((item) => (item.key === key ? { ...item, ...change, at: Date.now() } : item)),
    );
  }

  /** Sets the items, without those that are no longer needed now that the history has them. */
  #setItems(candidates: readonly Outgoing[]) {
    const needed = candidates.flatMap((item) => this.#reconcile(item) ?? []);
    const surplus = needed.filter((item) => this.#hasReachedClaude(item)).slice(0, -MAX_SENT);
    const items = needed.filter((item) => !surplus.includes(item));
    const known = this.snapshot.items;
    if (items.length === known.length && items.every((item, index) => item === known[index])) return;
    this.update({ items });
    if (this.#restored) this.#storage.save(items);
  }

  #hasReachedClaude(item: Outgoing): boolean {
    const status = item.state === "sent" ? this.entryOf(item)?.status : undefined;
    return status !== undefined && status !== "queued" && status !== "not-sent";
  }

  /** Returns an item as the history shows it to be, or nothing if it is no longer needed. */
  #reconcile(item: Outgoing): Outgoing | undefined {
    if (isOnItsWay(item)) return item;
    const entry = this.entryOf(item);
    if (!entry) return item.state === "sent" ? this.#missing(item) : item;
    if (entry.status === "answered") return undefined;
    const { current, instance } = this.#history.snapshot;
    const error = entry.status === "not-sent" ? entry.unanswered : undefined;
    if (item.listed && item.error === error && (!current || item.instance === instance)) return item;
    return { ...item, state: "sent", error, promptId: entry.id, listed: true, ...(current && { instance }) };
  }

  /**
   * Decides on a sent prompt that the history lacks. It may be lost, since a server that is killed at once has not
   * stored it, and one under --no-history never does.
   */
  #missing(item: Outgoing): Outgoing | undefined {
    const { current, instance, outage, entries, hasOlder } = this.#history.snapshot;
    const lost = (error: string): Outgoing => ({ ...item, state: "lost", listed: undefined, error });
    if (!current) return !item.listed && runHasEnded(outage) ? lost(STOPPED_FIRST) : item;
    const mayBeOlder = hasOlder && Date.parse(entries[0]?.at) >= (item.began?.at ?? 0) - CLOCK_SLACK_MS;
    if (mayBeOlder) return item;
    if (item.instance === instance) return item.listed ? undefined : item; // it was cleared, or is on its way
    return item.error ? { ...item, state: "not-sent", listed: undefined } : lost(NO_RECORD);
  }
}

function hasContent(entry: Entry, { text, files }: Prompt): boolean {
  const sameText = entry.truncated ? text.startsWith(entry.text) : entry.text === text || !text.trim();
  return entry.sender !== "script" && sameText && entry.files.length === files.length;
}

function afterReload({ prompt, lostFiles }: Restored<Outgoing>): Outgoing {
  const item = { ...prompt };
  const left = (state: Outgoing["state"], when: string) => Object.assign(item, { state, error: `the page ${when}` });
  // Earlier releases stored "unstarted" as "queued".
  if (["unstarted", "queued"].includes(item.state)) left("not-sent", "was left before its turn came");
  if (item.state === "sending") left("unknown", "was left while it was being sent");
  return lostFiles.length > 0 ? { ...item, lostFiles: [...(item.lostFiles ?? []), ...lostFiles] } : item;
}

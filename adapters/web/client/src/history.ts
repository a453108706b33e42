import { isOpenEnded, keepingIdentity, orphaned, withEntry, type Entry } from "./entries";
import { messageOf } from "./errors";
import { Link, type ConnectionState, type Fault } from "./link";
import { listen, notify } from "./listeners";
import { runHasEnded, type Outage } from "./outage";
import { call, type ServerOptions } from "./server";
import { receipt, type Activity } from "./work";

/** How prompts get from the server to the model. */
export type Delivery = {
  /** "unknown": no prompt has shown it yet. "none": the last prompt was not taken, and the next is still tried. */
  way: "unknown" | "channel" | "relay" | "inbox" | "none";
  /** It comes with "none", and has the likely reason and its fix. */
  cause?: string;
  /** The session reports its turns. Without that, nothing shows that Claude saw a prompt until it replies. */
  hooks?: true;
};

/**
 * What a view shows. It never changes: each change makes a new one, in which unchanged entries are the same objects.
 */
export type HistorySnapshot = {
  connection: ConnectionState;
  /** How the connection was lost. It is unset while there is one, and during the first attempt. */
  fault?: Fault;
  /** Why there is none, once that is known. */
  outage?: Outage;
  /** Names the run of the server. */
  instance?: string;
  activity: Activity;
  /** As the server last told it. It stays while the server is away. */
  delivery: Delivery;
  /** The newest prompts, oldest first. They stay while the server is away. */
  entries: readonly Entry[];
  /** The list has been fetched at least once, so an empty list means that there are no prompts. */
  loaded: boolean;
  /** The list has been fetched since the feed last opened. */
  current: boolean;
  /** The server may have older prompts, which loadOlder fetches. */
  hasOlder: boolean;
  /** Why the last fetch failed. */
  error?: string;
};

const PAGE_SIZE = 50;
const LARGEST_PAGE = 500;
const FETCH_TIMEOUT_MS = 10_000;
const OTHER_SESSIONS_POLL_MS = 2000;
const UNKNOWN: Activity = { state: "unknown" };

/**
 * A live copy of the newer part of the history, which catches up after each reconnection. A page of another origin sees
 * only its own prompts.
 */
export class History {
  snapshot: HistorySnapshot = {
    connection: "connecting",
    activity: UNKNOWN,
    delivery: { way: "unknown" },
    entries: [],
    loaded: false,
    current: false,
    hasOlder: false,
  };
  #link: Link;
  #listeners = new Set<(snapshot: HistorySnapshot) => void>();
  /** The fetch that is under way, and the changes that the feed has sent since it began. Those override its result. */
  #fetching: { abort: AbortController; changes: Map<string, Entry> } | undefined;
  #followingOthers = false;

  constructor(readonly server: ServerOptions) {
    this.#link = connectFeed(server, {
      connected: ({ instance, activity, delivery }) => {
        this.#update({ instance, activity, delivery });
        void this.catchUp();
      },
      entryChanged: (entry) => {
        this.#fetching?.changes.set(entry.id, entry);
        this.#update({ entries: withEntry(this.snapshot.entries, entry, this.snapshot.hasOlder) });
      },
      activityChanged: (activity) => this.#update({ activity }),
      deliveryChanged: (delivery) => this.#update({ delivery }),
      lost: () => {
        this.#fetching?.abort.abort();
        this.#fetching = undefined;
        this.#update({ activity: UNKNOWN, current: false });
      },
      diagnosed: (outage) => {
        const { entries, instance, delivery } = this.snapshot;
        const ended = (entry: Entry) => (entry.instance === instance ? orphaned(entry, delivery.hooks) : entry);
        this.#update(runHasEnded(outage) ? { entries: entries.map(ended) } : {});
      },
    });
  }

  /** Calls the listener at each change, and returns a function that stops this. */
  subscribe(listener: (snapshot: HistorySnapshot) => void): () => void {
    return listen(this.#listeners, listener);
  }

  /**
   * Fetches the page before the oldest entry, or tries again what failed. It does nothing while a fetch is under way or
   * the server is away.
   */
  async loadOlder(count = PAGE_SIZE): Promise<void> {
    if (this.#fetching || this.#link.state !== "open") return;
    if (!this.snapshot.current) return this.catchUp();
    if (!this.snapshot.hasOlder) return;
    await this.#load(async (signal) => {
      const page = await this.#fetchPage(count, this.snapshot.entries[0]?.id, signal);
      const held = new Set(this.snapshot.entries.map(({ id }) => id));
      return {
        entries: [...page.filter(({ id }) => !held.has(id)), ...this.snapshot.entries],
        hasOlder: page.length > 0,
      };
    });
  }

  close() {
    this.#link.close();
    this.#update({});
  }

  /**
   * Fetches every loaded entry again, since any may have changed or been deleted. At most one large page of newer
   * prompts is added.
   */
  catchUp(): Promise<void> {
    this.#fetching?.abort.abort();
    const held = this.snapshot.entries;
    const wanted = held.length === 0 ? PAGE_SIZE : held.length + LARGEST_PAGE;
    return this.#load(async (signal) => {
      let entries: Entry[] = [];
      let hasOlder = true;
      const enough = () =>
        entries.length >= wanted || (entries.length >= PAGE_SIZE && entries.some(({ id }) => id === held[0].id));
      while (hasOlder && !enough()) {
        const page = await this.#fetchPage(Math.min(held.length + PAGE_SIZE, LARGEST_PAGE), entries[0]?.id, signal);
        entries = [...page, ...entries];
        hasOlder = page.length > 0; // a short page does not prove the end
      }
      return { entries: keepingIdentity(entries, held), hasOlder };
    });
  }

  async #load(fetchEntries: (signal: AbortSignal) => Promise<Pick<HistorySnapshot, "entries" | "hasOlder">>) {
    const abort = new AbortController();
    const changes = new Map<string, Entry>();
    this.#fetching = { abort, changes };
    let outcome: Partial<HistorySnapshot>;
    try {
      const { entries, hasOlder } = await fetchEntries(abort.signal);
      const latest = [...changes.values()].reduce((list, entry) => withEntry(list, entry, hasOlder), entries);
      outcome = { entries: latest, hasOlder, loaded: true, current: true, error: undefined };
    } catch (error) {
      outcome = { error: messageOf(error) };
    }
    if (abort.signal.aborted) return;
    this.#fetching = undefined;
    this.#update(outcome);
  }

  /** Resolves with entries oldest first. */
  async #fetchPage(limit: number, before: string | undefined, signal: AbortSignal): Promise<Entry[]> {
    const query = new URLSearchParams({ limit: String(limit), ...(before && { before }) });
    const response = await call(this.server, `/prompts?${query}`, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)]),
    });
    const { ok, prompts, error } = await response.json();
    if (!ok) throw new Error(error);
    return prompts.reverse();
  }

  #update(change: Partial<HistorySnapshot>) {
    const { state: connection, fault, outage } = this.#link;
    this.snapshot = { ...this.snapshot, ...change, connection, fault, outage };
    notify(this.#listeners, this.snapshot);
    if (this.#followingOthers || this.#openElsewhere().length === 0) return;
    this.#followingOthers = true;
    setTimeout(() => this.#followOtherSessions(), OTHER_SESSIONS_POLL_MS);
  }

  #openElsewhere(): Entry[] {
    const { entries, instance, current, connection } = this.snapshot;
    return current && connection === "open"
      ? entries.filter((entry) => entry.instance !== instance && isOpenEnded(entry))
      : [];
  }

  /** The folder's other sessions share the history, but the feed tells only of this one's prompts. */
  async #followOtherSessions() {
    for (const { id } of globalThis.document?.hidden ? [] : this.#openElsewhere()) {
      const now = await receipt(id, this.server).catch(() => undefined); // it is asked for again
      const known = this.#openElsewhere().find((entry) => entry.id === id);
      if (!now || !known) continue;
      const { status, replies, unanswered, work } = now;
      const [entry] = keepingIdentity([{ ...known, status, replies, unanswered, work }], [known]);
      this.#update({ entries: withEntry(this.snapshot.entries, entry, false) });
    }
    this.#followingOthers = false;
    this.#update({});
  }
}

type FeedListener = {
  /** The feed is open. Whatever changed while it was not is missed. */
  connected(hello: { instance: string; activity: Activity; delivery: Delivery }): void;
  entryChanged(entry: Entry): void;
  activityChanged(activity: Activity): void;
  deliveryChanged(delivery: Delivery): void;
  /** The feed has ended, or an attempt to open it has failed. The link's fault says how. */
  lost(): void;
  diagnosed(outage: Outage): void;
};

const PING_INTERVAL_MS = 1500;
const PONG_TIMEOUT_MS = 4000;

/** Opens /feed, and keeps it open. It pings, since the socket of a suspended server stays open. */
function connectFeed(options: ServerOptions, listener: FeedListener): Link {
  let timer: ReturnType<typeof setTimeout> | undefined;

  function pingSoon() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      link.send({ type: "ping" });
      timer = setTimeout(() => link.drop("unresponsive"), PONG_TIMEOUT_MS);
    }, PING_INTERVAL_MS);
  }

  const link: Link = new Link(options, "/feed", {
    opened() {}, // the server speaks first
    received(message) {
      pingSoon();
      if (message.type === "prompt") listener.entryChanged(message.prompt);
      else if (message.type === "activity") listener.activityChanged(message.activity);
      else if (message.type === "delivery") listener.deliveryChanged(message.delivery);
      else if (message.type === "hello") {
        link.ready();
        listener.connected(message);
      }
    },
    lost() {
      clearTimeout(timer);
      listener.lost();
    },
    diagnosed: listener.diagnosed,
  });
  return link;
}

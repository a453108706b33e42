// The history's entries, and how a list of them, oldest first, takes in changes.

import type { Status } from "./errors";
import type { Standing, Step, Work } from "./work";

/** The transcript is the start of what is said in a recording. */
export type StoredFile = { name: string; type: string; path: string; transcript?: string };

/** A prompt, with all that has come of it. */
export type Entry = Standing & {
  id: string;
  /** RFC 3339. */
  at: string;
  text: string;
  /** The text is only the start of the prompt. */
  truncated?: true;
  files: StoredFile[];
  /** "not-sent": it was withdrawn, or its queue or its write ended. */
  status: Status | "not-sent";
  /** Progress notes and answers. A second final reply corrects the first. */
  replies: { text: string; final: boolean }[];
  /** Why no answer is coming. A later reply clears it. */
  unanswered?: string;
  expectsReply?: true;
  sender: "console" | "page" | "script";
  origin?: string;
  pageTitle?: string;
  pageUrl?: string;
  /** The run of the server that took it. */
  instance?: string;
  work?: Work;
};

export const STOPPED_FIRST = "the server stopped before an answer came";
const QUEUE_ENDED = "the server stopped while this was queued, so it never reached Claude";
const WRITE_ENDED = "the server stopped while it wrote this to Claude Code, so it may not have arrived";
const NO_STANDING: Record<keyof Standing, undefined> = {
  position: undefined,
  waiting: undefined,
  running: undefined,
  stopping: undefined,
  questions: undefined,
};
const NEVER_TAKEN = "the server stopped before it saw Claude Code take this";

/**
 * Returns an entry as it stands after its server has ended, since a killed server cannot send that update. The causes
 * are those that the stored history gives. `hooks` says whether the session had hooks.
 */
export function orphaned(known: Entry, hooks = false): Entry {
  const ended = (step: Step): Step => (step.state === "running" ? { ...step, state: "failed" } : step);
  const work = known.work && { ...known.work, steps: known.work.steps.map(ended) };
  const entry = { ...known, ...NO_STANDING, work };
  const { status, unanswered, expectsReply } = entry;
  if (unanswered || status === "answered") return entry;
  if (status === "queued") return { ...entry, status: "not-sent", unanswered: QUEUE_ENDED };
  if (status === "pending") return { ...entry, unanswered: WRITE_ENDED };
  if (status === "written" && hooks) return { ...entry, unanswered: NEVER_TAKEN };
  return expectsReply ? { ...entry, unanswered: STOPPED_FIRST } : entry;
}

/** Reports whether more is to come of a prompt, as far as the stored history can tell. */
export function isOpenEnded({ status, unanswered, expectsReply, work }: Entry): boolean {
  if (work?.steps.some(({ state }) => state === "running")) return true;
  return !unanswered && (status === "queued" || (expectsReply === true && status !== "answered"));
}

/**
 * Returns the list with an entry replaced, or added in its place by time. If the list
 * has only the newer part of the history, an entry from before that part is left out.
 */
export function withEntry(entries: readonly Entry[], entry: Entry, hasOlder: boolean): readonly Entry[] {
  const index = entries.findLastIndex(({ id }) => id === entry.id);
  if (index >= 0) return entries.with(index, entry);
  const time = Date.parse(entry.at);
  const place = entries.findLastIndex(({ at }) => Date.parse(at) <= time) + 1;
  return place === 0 && hasOlder && entries.length > 0 ? entries : entries.toSpliced(place, 0, entry);
}

/**
 * Returns the fresh entries, but reuses the known object of each one that is unchanged, so that a view need not draw it
 * again.
 */
export function keepingIdentity(fresh: readonly Entry[], known: readonly Entry[]): Entry[] {
  const knownById = new Map(known.map((entry) => [entry.id, entry]));
  return fresh.map((entry) => {
    const same = knownById.get(entry.id);
    return same && JSON.stringify(same) === JSON.stringify(entry) ? same : entry;
  });
}

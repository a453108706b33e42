// The history's entries, and how a list of them, oldest first, takes in changes.

import type { Status } from "./errors";
import type { Step, Work } from "./work";

/** The transcript is the start of what is said in a recording. */
export type StoredFile = { name: string; type: string; path: string; transcript?: string };

/** A prompt, with all that has come of it. */
export type Entry = {
  id: string;
  /** RFC 3339. */
  at: string;
  text: string;
  /** The text is only the start of the prompt. */
  truncated?: true;
  files: StoredFile[];
  /** "not-sent": it was pending, and the write then failed for good. */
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

/** Returns an entry as it stands after its server has ended, since a killed server cannot send that update. */
export function orphaned(known: Entry): Entry {
  const ended = (step: Step): Step => (step.state === "running" ? { ...step, state: "failed" } : step);
  const entry = known.work ? { ...known, work: { ...known.work, steps: known.work.steps.map(ended) } } : known;
  if (entry.unanswered || entry.status === "answered") return entry;
  if (entry.status !== "pending") return entry.expectsReply ? { ...entry, unanswered: STOPPED_FIRST } : entry;
  return { ...entry, unanswered: "the server stopped while it wrote this to Claude Code, so it may not have arrived" };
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

// The conversation's rows, and the status of the connection and of each prompt. Views only draw what is worked out
// here.

import type { Entry, History, HistorySnapshot, Outage } from "../../client/src/internal";
import type { Outbox, Outgoing } from "./outbox";

export type Status = {
  /** "quiet": nothing is known to be happening. */
  tone: "good" | "busy" | "quiet" | "trouble";
  words: string;
  /** Why there is no connection. */
  outage?: Outage;
};

const OUTAGES: Record<Outage["kind"], string> = {
  stopped: "No session",
  suspended: "Not responding",
  unpaired: "Not paired",
  refused: "Refused",
  unclear: "No connection",
};

export function connectionStatus({ connection, outage }: HistorySnapshot): Status {
  if (outage) return { tone: "trouble", words: OUTAGES[outage.kind], outage };
  return connection === "open" ? { tone: "good", words: "Connected" } : { tone: "quiet", words: "Connecting" };
}

/** The states that the user is shown for a prompt, with their labels. */
export const STAGES = {
  sending: "Sending",
  queued: "Queued",
  stalled: "Claude Code has stopped reading",
  sent: "Sent, and not seen yet",
  seen: "Seen, and not answered yet",
  answered: "Claude has finished",
  unanswered: "No answer",
  unknown: "It may or may not have been sent",
  "not-sent": "Not sent",
};

type Stage = keyof typeof STAGES;

const OF_STATE = { unstarted: "sending", lost: "unanswered", pending: "stalled", written: "sent" } as const;

export function stageOf(row: Row): Stage {
  const state = isOutgoing(row) ? row.state : row.status;
  if (!isOutgoing(row) && row.unanswered && state !== "not-sent") return "unanswered";
  return state in OF_STATE ? OF_STATE[state as keyof typeof OF_STATE] : (state as Stage);
}

export const isUnderWay = (stage: Stage) => ["sending", "queued", "stalled", "sent", "seen"].includes(stage);

/** Reports whether a stop may still change something. A turn can go on after its prompt's answer. */
export function isStoppable(entry: Entry): boolean {
  const { running, stopping, waiting, expectsReply, work } = entry;
  if (running || stopping) return true;
  // The history does not mark the end of a prompt that expects no answer, so that one needs a sign of life.
  const alive = expectsReply || waiting !== undefined || work?.steps.some(({ state }) => state === "running");
  return isUnderWay(stageOf(entry)) && alive === true;
}

/** Returns the state of the newest prompt that expects an answer. */
function latestQuestion(history: History, outbox: Outbox): Stage | undefined {
  const rows = conversationRows(history.snapshot.entries, outbox);
  const row = rows.findLast((each) => isOutgoing(each) || each.expectsReply);
  return row && stageOf(row);
}

export function answerIsDue(history: History, outbox: Outbox): boolean {
  const stage = latestQuestion(history, outbox);
  return stage !== undefined && isUnderWay(stage);
}

/** Returns the status to show while the user waits for the newest prompt's answer. */
export function latestStatus(history: History, outbox: Outbox): Status {
  const { current, activity } = history.snapshot;
  const stage = latestQuestion(history, outbox);
  if (stage === "answered") return { tone: "good", words: STAGES.answered };
  if (!current || !stage) return connectionStatus(history.snapshot);
  const words = STAGES[stage];
  if (!isUnderWay(stage) || stage === "stalled") return { tone: "trouble", words };
  if (activity.state === "waiting") return { tone: "trouble", words: "Claude is waiting for you" };
  if (activity.state === "working" && stage === "seen") return { tone: "busy", words: "Claude is working" };
  return { tone: "quiet", words };
}

export type Row = Entry | Outgoing;

export const isOutgoing = (row: Row): row is Outgoing => "key" in row;
export const keyOf = (row: Row) => (isOutgoing(row) ? row.key : row.id);
export const hasFailed = ({ state }: Outgoing) => state === "not-sent" || state === "unknown" || state === "lost";

/**
 * Returns the conversation, oldest first: the entries, the failed prompts among them by time, and last those on their
 * way.
 */
export function conversationRows(entries: readonly Entry[], outbox: Outbox): readonly Row[] {
  const unlisted = outbox.snapshot.items.filter((item) => !item.listed && !outbox.entryOf(item));
  if (unlisted.length === 0) return entries;
  const rows: Row[] = [...entries];
  for (const item of unlisted.filter(hasFailed)) {
    const place = rows.findLastIndex((row) => new Date(row.at).getTime() <= item.at) + 1;
    rows.splice(place, 0, item);
  }
  return [...rows, ...unlisted.filter((item) => !hasFailed(item))];
}

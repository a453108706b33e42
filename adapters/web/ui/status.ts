// What is going on, worked out once from the connection and the receipts. Views only draw it.

import type { History, HistorySnapshot, Outage } from "../client/src/internal";
import type { Outbox } from "./outbox";
import { conversationRows, isOutgoing, type Row } from "./rows";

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

/** Where a prompt can stand, and the words for it. */
export const STANDINGS = {
  sending: "Sending",
  stalled: "Claude Code has stopped reading",
  sent: "Sent, and not seen yet",
  seen: "Seen, and not answered yet",
  answered: "Claude has finished",
  unanswered: "No answer",
  unknown: "It may or may not have been sent",
  "not-sent": "Not sent",
};

type Standing = keyof typeof STANDINGS;

const OF_STATE = { queued: "sending", lost: "unanswered", pending: "stalled", written: "sent" } as const;

export function standingOf(row: Row): Standing {
  const state = isOutgoing(row) ? row.state : row.status;
  if (!isOutgoing(row) && row.unanswered && state !== "not-sent") return "unanswered";
  return state in OF_STATE ? OF_STATE[state as keyof typeof OF_STATE] : (state as Standing);
}

export const isUnderWay = (standing: Standing) => ["sending", "stalled", "sent", "seen"].includes(standing);

/** The newest prompt that asked for an answer. */
function latestQuestion(history: History, outbox: Outbox): Standing | undefined {
  const rows = conversationRows(history.snapshot.entries, outbox);
  const row = rows.findLast((each) => isOutgoing(each) || each.expectsReply);
  return row && standingOf(row);
}

export function answerIsDue(history: History, outbox: Outbox): boolean {
  const standing = latestQuestion(history, outbox);
  return standing !== undefined && isUnderWay(standing);
}

/** What someone who waits for the newest prompt's answer should be told. */
export function latestStatus(history: History, outbox: Outbox): Status {
  const { current, activity } = history.snapshot;
  const standing = latestQuestion(history, outbox);
  if (standing === "answered") return { tone: "good", words: STANDINGS.answered };
  if (!current || !standing) return connectionStatus(history.snapshot);
  const words = STANDINGS[standing];
  if (!isUnderWay(standing) || standing === "stalled") return { tone: "trouble", words };
  if (activity.state === "waiting") return { tone: "trouble", words: "Claude is waiting for you" };
  if (activity.state === "working" && standing === "seen") return { tone: "busy", words: "Claude is working" };
  return { tone: "quiet", words };
}

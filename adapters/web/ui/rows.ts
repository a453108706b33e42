import type { Entry } from "../client/src/internal";
import type { Outbox, Outgoing } from "./outbox";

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

import type { Entry, History } from "../client/src/internal";
import { answerCount } from "./entry";

/**
 * Calls the listener with each entry that gets an answer, or turns out to get none. What the first
 * page or an older one holds is no news. Returns a function that stops this.
 */
export function watchEndings(history: History, listener: (entry: Entry) => void): () => void {
  let previous = history.snapshot;
  return history.subscribe((snapshot) => {
    const { entries: known, loaded } = previous;
    previous = snapshot;
    if (!loaded || snapshot.entries === known) return;
    // Most changes are to one entry, and leave the others in their places.
    const changed = snapshot.entries.filter((entry, index) => entry !== known[index]);
    const knownById = new Map(
      (changed.length > 1 ? known : known.filter(({ id }) => id === changed[0]?.id)).map((entry) => [entry.id, entry]),
    );
    const oldestKnown = known.length > 0 ? Date.parse(known[0].at) : -Infinity;
    for (const entry of changed) {
      const before = knownById.get(entry.id);
      if (entry === before || (!before && Date.parse(entry.at) <= oldestKnown)) continue;
      const answered = answerCount(entry) > (before ? answerCount(before) : 0);
      if (answered || (entry.unanswered && !before?.unanswered)) listener(entry);
    }
  });
}

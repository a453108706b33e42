// Where the conversation opens: where the user left it before a reload, or else at the last answer.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Entry, History } from "../../../client/src/internal";
import { answerCount } from "../../state/entry";
import { recallJSON, remember } from "../../storage/session";
import { Markdown } from "../markdown/Markdown";
import type { Place, Scroller } from "./scroller";

/** What is stored when the page is left. */
type Left = {
  /** It is unset if the view was at the end. */
  place?: Place;
  /** How many entries were loaded. */
  depth: number;
  lastAnswer?: string;
};

const STORAGE_KEY = "aiui-place";

/**
 * Restores the scroll position, and returns whether the entries may be drawn. They are held back until the rows and the
 * Markdown parser have loaded, since the view would otherwise jump.
 */
export function useOpening(history: History, scroller: Scroller): boolean {
  const [opened, setOpened] = useState(false);
  useLayoutEffect(() => {
    const gone = new AbortController();
    const left = recallJSON<Left>(STORAGE_KEY);
    void loadAsFarAs(history, left).then(() => {
      if (left?.place) scroller.returnTo(left.place);
      const answer = lastAnswer(history);
      if (answer && answer !== left?.lastAnswer) scroller.endingArrived(history.snapshot.entries.at(-1)!.id);
      setOpened(true);
      addEventListener(
        "pagehide",
        () => {
          const depth = history.snapshot.entries.length;
          const leaving: Left = { place: scroller.place(), depth, lastAnswer: lastAnswer(history) };
          remember(STORAGE_KEY, JSON.stringify(leaving));
        },
        { signal: gone.signal },
      );
    });
    return () => gone.abort();
  }, []);
  return opened;
}

/** Returns a key for the last prompt's latest answer, if it has one. */
function lastAnswer(history: History): string | undefined {
  const last = history.snapshot.entries.at(-1);
  return last?.status === "answered" ? `${last.id} ${answerCount(last)}` : undefined;
}

async function loadAsFarAs(history: History, left: Left | undefined) {
  await new Promise<void>((resolve) => {
    const stop = history.subscribe(check);
    function check() {
      const { entries, loaded, hasOlder, current, error } = history.snapshot;
      if (!loaded && !error) return;
      if (left && liesFurtherBack(left, entries) && hasOlder && current && !error) return void history.loadOlder();
      stop();
      resolve();
    }
    check();
  });
  if (history.snapshot.entries.length > 0) await Markdown.load();
}

/**
 * Reports whether older entries must be loaded to reach the stored row. That row may have been deleted, so the search
 * stops at twice the earlier number of entries, which allows for new prompts.
 */
function liesFurtherBack({ place, depth }: Left, entries: readonly Entry[]): boolean {
  return place !== undefined && entries.length < depth * 2 && !entries.some(({ id }) => id === place.key);
}

// Where the conversation opens: where the user left it before a reload, or else at the last answer.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Entry, History } from "../client/src/internal";
import { answerCount } from "./entry";
import { Markdown } from "./Markdown";
import type { Place, Scroller } from "./scroller";

type Left = {
  /** It is unset if the view was at the end. */
  place?: Place;
  /** How many entries were loaded. */
  depth: number;
  lastAnswer?: string;
};

const STORAGE_KEY = "aiui-place";

/** Returns whether the entries may be drawn. Until all that the place depends on is there, they would only jump. */
export function useOpening(history: History, scroller: Scroller): boolean {
  const [opened, setOpened] = useState(false);
  useLayoutEffect(() => {
    const gone = new AbortController();
    const left = recall();
    void loadAsFarAs(history, left).then(() => {
      if (left?.place) scroller.returnTo(left.place);
      const answer = lastAnswer(history);
      if (answer && answer !== left?.lastAnswer) scroller.endingArrived(history.snapshot.entries.at(-1)!.id);
      setOpened(true);
      addEventListener(
        "pagehide",
        () => {
          remember({
            place: scroller.place(),
            depth: history.snapshot.entries.length,
            lastAnswer: lastAnswer(history),
          });
        },
        { signal: gone.signal },
      );
    });
    return () => gone.abort();
  }, []);
  return opened;
}

/** Names the answer to the last prompt, if it has one. */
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

/** The search is bounded, since the row may have gone. Twice the depth leaves room for prompts that have come since. */
function liesFurtherBack({ place, depth }: Left, entries: readonly Entry[]): boolean {
  return place !== undefined && entries.length < depth * 2 && !entries.some(({ id }) => id === place.key);
}

function recall(): Left | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null") ?? undefined;
  } catch {
    return undefined; // the page may not use storage
  }
}

function remember(left: Left) {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(left));
  } catch {
    // The conversation then opens at the last answer.
  }
}

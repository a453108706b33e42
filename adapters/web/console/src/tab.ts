// The browser tab: whether it is shown, and its title.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Activity, History } from "../../client/src/internal";
import { asksQuestion } from "../../ui";
import { watchEndings } from "../../ui/state/entry";

export function usePageVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useLayoutEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return visible;
}

/** Has the title say what waits for the user: a dialog, or the answers that have come since the tab was hidden. */
export function useTitle(history: History, project: string | undefined, visible: boolean) {
  // For each prompt, whether it was answered.
  const [endings, setEndings] = useState<ReadonlyMap<string, boolean>>(new Map());
  useLayoutEffect(() => {
    if (visible) return setEndings(new Map());
    return watchEndings(history, ({ id, unanswered }) => setEndings((known) => new Map(known).set(id, !unanswered)));
  }, [visible]);

  const title = [news(history.snapshot.activity, [...endings.values()]), project, "aiui console"]
    .filter(Boolean)
    .join(" · ");
  // A plain effect waits for a frame, which a hidden tab does not get.
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);
}

function news(activity: Activity, answered: boolean[]): string {
  if (activity.state === "waiting") return asksQuestion(activity) ? "● Claude has a question" : "● Permission needed";
  const answers = answered.filter(Boolean).length;
  if (answers > 0) return answers > 1 ? `● ${answers} new answers` : "● New answer";
  return answered.length > 0 ? "● A prompt got no answer" : "";
}

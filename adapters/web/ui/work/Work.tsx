import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Entry, History } from "../../client/src/internal";
import type { Draft } from "../draft";
import { isUnderWay, standingOf } from "../status";
import { useStore } from "../store";
import { Changes } from "./Changes";
import { FoldedSteps, StepLine } from "./Steps";
import { useStop } from "./stop";
import { undoPrompt } from "./undo";

/** What Claude does for a prompt, or did: the changed files, the steps, and while it lasts the way to stop it. */
export function Work({ entry, history, draft }: { entry: Entry; history: History; draft: Draft }) {
  const { id, at, work, expectsReply } = entry;
  const { button, news } = useStop(entry, history.server);
  const running = work?.steps.findLast(({ state }) => state === "running");
  // Nothing tells when a prompt that wants no answer is over, so it counts as open only while a step runs.
  const open = isUnderWay(standingOf(entry)) && (expectsReply || running !== undefined);
  const current = running ?? (open && !work?.omittedSteps ? work?.steps.at(-1) : undefined);
  if (!work && !open && !news) return null;

  const askToUndo = () => draft.putBack(`undo ${id}`, { text: undoPrompt(entry), files: [] });
  return (
    <div class="work">
      {work && <Changes promptId={id} work={work} server={history.server} onUndo={askToUndo} />}
      {work && <FoldedSteps work={work} current={current} />}
      {(open || current) && (
        <Live history={history}>
          {current && <StepLine step={current} />}
          <Elapsed since={at} />
          {open && button}
        </Live>
      )}
      <p class="stop-news" role="status">
        {news}
      </p>
    </div>
  );
}

/** With no connection, a step is only the last one known, and must not look as if it ran. */
function Live({ history, children }: { history: History; children: ComponentChildren }) {
  return (
    <div class="now" data-live={useStore(history).current}>
      {children}
    </div>
  );
}

function Elapsed({ since }: { since: string }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(Math.floor((now - Date.parse(since)) / 1000), 0);
  return (
    <span class="elapsed" role="timer" title="Since the prompt was sent">
      {duration(seconds)}
    </span>
  );
}

function duration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Entry, History, Step, Work as WorkDone } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { isUnderWay, standingOf } from "../../state/status";
import { useStore } from "../../state/store";
import { counted } from "../../words";
import { reveal } from "../buttons";
import { Icon } from "../Icon";
import { Changes, undoPrompt } from "./Changes";
import { useStop } from "./stop";

/** Shows Claude's work on a prompt: the changed files, the steps, and a Stop button while the work goes on. */
export function Work({ entry, history, draft }: { entry: Entry; history: History; draft: Draft }) {
  const { id, at, work, expectsReply } = entry;
  const { button, news } = useStop(entry, history.server);
  const running = work?.steps.findLast(({ state }) => state === "running");
  // No event marks the end of a prompt that expects no answer, so it counts as open only while a step runs.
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

/** Marks whether there is a connection. Without one, the last known step must not look as if it were still running. */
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

const MARKS = { running: <span class="dot" />, done: <Icon name="check" />, failed: <Icon name="close" /> };

function StepLine({ step: { tool, summary, state } }: { step: Step }) {
  return (
    <p class="step" data-state={state}>
      <span class="outcome" role="img" aria-label={state} title={state}>
        {MARKS[state]}
      </span>
      <span>
        <b>{tool}</b> {summary && <bdi>{summary}</bdi>}
      </span>
    </p>
  );
}

/** All the steps but the current one, behind a button that counts them. */
function FoldedSteps({ work, current }: { work: WorkDone; current?: Step }) {
  const [unfolded, setUnfolded] = useState(false);
  const { omittedSteps = 0 } = work;
  const steps = work.steps.filter((step) => step !== current);
  if (steps.length === 0) return null;
  const failed = steps.filter(({ state }) => state === "failed").length;
  return (
    <div class="steps">
      <button type="button" class="action" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        <Icon name="fold" />
        {counted(steps.length + omittedSteps, current ? "earlier step" : "step")}
        {failed > 0 && `, ${failed} failed`}
      </button>
      {unfolded && (
        <div ref={reveal}>
          <ol>
            {steps.map((step) => (
              <li key={step.index}>
                <StepLine step={step} />
              </li>
            ))}
          </ol>
          {omittedSteps > 0 && <p class="detail">Left out of this list: {counted(omittedSteps, "step")}.</p>}
        </div>
      )}
    </div>
  );
}

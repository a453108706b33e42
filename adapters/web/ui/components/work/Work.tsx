import { useEffect, useState } from "preact/hooks";
import type { Entry, History, Step, Work as WorkDone } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { isStoppable } from "../../state/status";
import { useStore } from "../../state/store";
import { counted, sentence } from "../../words";
import { Action, reveal } from "../buttons";
import { Icon } from "../Icon";
import { Changes } from "./Changes";
import { Queued } from "./Queued";
import { useRequests, type Requests } from "./requests";

const NO_HOOKS =
  "With no hooks, nothing shows whether Claude saw this. If no answer comes, run `aiui-claude-channel doctor`.";

type WorkProps = { entry: Entry; history: History; draft: Draft };

/** Shows a prompt's place in the queue, or else Claude's work on it: the changed files, the steps, and Stop. */
export function Work({ entry, history, draft }: WorkProps) {
  const { status, work } = entry;
  const requests = useRequests(entry, history);
  const queued = status === "queued";
  const open = isStoppable(entry);
  const running = work?.steps.findLast(({ state }) => state === "running");
  const current = running ?? (open ? work?.steps.at(-1) : undefined);
  if (!work && !open && !queued && !requests.news) return null;

  return (
    <div class="work">
      {work && <Changes entry={entry} work={work} server={history.server} draft={draft} />}
      {work && <FoldedSteps work={work} current={current} />}
      {queued ? (
        <Queued entry={entry} history={history} requests={requests} />
      ) : (
        (open || current) && <Now entry={entry} history={history} step={current} requests={requests} />
      )}
      <p class="request-news" role="status">
        {requests.news}
      </p>
    </div>
  );
}

type NowProps = { entry: Entry; history: History; step?: Step; requests: Requests };

/** Shows what goes on just now. Without a connection, the last known step must not look as if it were still running. */
function Now({ entry, history, step, requests }: NowProps) {
  const { current, instance, delivery } = useStore(history);
  const here = entry.instance === instance;
  const unproven = here && entry.status === "written" && !delivery.hooks;
  const why = unproven ? NO_HOOKS : entry.waiting && sentence(entry.waiting);
  const stopping = entry.stopping || requests.asking === "Stop";
  return (
    <div class="now" data-live={current}>
      {step ? <StepLine step={step} /> : why && <p class="detail">{why}</p>}
      {!here && <p class="detail">In another session</p>}
      <Elapsed since={entry.at} />
      {here && isStoppable(entry) && (
        <Action onAct={requests.stop} busy={stopping}>
          <Icon name="stop" />
          {stopping ? "Stopping…" : "Stop"}
        </Action>
      )}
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

const MARKS = {
  running: <span class="dot" />,
  done: <Icon name="check" />,
  denied: <Icon name="denied" />,
  failed: <Icon name="close" />,
};

function StepLine({ step: { tool, summary, state } }: { step: Step }) {
  return (
    <p class="step" data-state={state}>
      <span class="outcome" role="img" aria-label={state} title={state}>
        {MARKS[state]}
      </span>
      <span>
        <b>{tool}</b> {summary && <bdi>{summary}</bdi>}
        {state === "denied" && <i> was denied</i>}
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
  const tally = (state: Step["state"]) => {
    const count = steps.filter((step) => step.state === state).length;
    return count > 0 && `, ${count} ${state}`;
  };
  // The steps that are left out come just before the latest.
  const beforeGap = omittedSteps > 0 ? steps.findLast((step) => step !== work.steps.at(-1)) : undefined;
  return (
    <div class="steps">
      <button type="button" class="action" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        <Icon name="fold" />
        {counted(steps.length + omittedSteps, current ? "earlier step" : "step")}
        {tally("failed")}
        {tally("denied")}
      </button>
      {unfolded && (
        <div ref={reveal}>
          <ol>
            {steps.map((step) => (
              <li key={step.index}>
                <StepLine step={step} />
                {step === beforeGap && <p class="detail">Left out of this list: {counted(omittedSteps, "step")}.</p>}
              </li>
            ))}
          </ol>
        </div>
      )}
    </div>
  );
}

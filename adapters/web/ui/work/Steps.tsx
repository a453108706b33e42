import { useState } from "preact/hooks";
import type { Step, Work } from "../../client/src/internal";
import { Icon } from "../Icon";
import { counted } from "../words";
import { reveal } from "./reveal";

const MARKS = { running: <span class="dot" />, done: <Icon name="check" />, failed: <Icon name="close" /> };

export function StepLine({ step: { tool, summary, state } }: { step: Step }) {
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
export function FoldedSteps({ work, current }: { work: Work; current?: Step }) {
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

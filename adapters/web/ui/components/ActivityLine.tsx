import type { ComponentChildren } from "preact";
import type { Activity } from "../../client/src/internal";
import { Icon } from "./Icon";

export const asksQuestion = (activity: Activity) => activity.state === "waiting" && activity.tool === "AskUserQuestion";

/** Says what Claude is doing, and nothing if that is unknown. The children follow the words while Claude waits. */
export function ActivityLine({ activity, children }: { activity: Activity; children?: ComponentChildren }) {
  const { state } = activity;
  return (
    <p class="activity" data-state={state} role="status">
      {state === "waiting" && <Icon name="warning" />}
      {(state === "working" || state === "idle") && <span class="dot" />}
      <span>
        {describe(activity)} {state === "waiting" && children}
      </span>
    </p>
  );
}

function describe(activity: Activity): string {
  const { state, tool } = activity;
  if (state === "idle") return "Claude is idle";
  if (state === "working") return tool ? `Claude is working: ${tool}` : "Claude is working…";
  if (asksQuestion(activity)) return "Claude is waiting for you to answer a question in its terminal.";
  if (state === "waiting") return `Claude is waiting for permission${tool ? ` to use ${tool}` : ""}, in its terminal.`;
  return "";
}

import type { Entry, StopResult } from "../../../client/src/internal";
import { isStoppable } from "../../state/status";

/** A stop that this page asked for. `others` names the prompts of `also`. */
export type AskedStop = StopResult & { others: string[]; afterAnswer: boolean };

const COMMAND_GOES_ON = "Any command that was running goes on in the background.";

/**
 * Says how a stop stands, or returns "". Whether it has taken effect comes from the entry alone. Only the page that
 * asked for it knows how it takes effect.
 */
export function stopNews(entry: Entry, asked: AskedStop | undefined): string {
  if (!entry.stopping && (!asked || isStoppable(entry))) return "";
  const words = entry.stopping ? whileStopping(entry, asked) : afterStopping(entry, asked!);
  const others = asked?.others.map((other) => `The stop is also for ${other}, in the same turn.`) ?? [];
  return [words, ...others].join(" ").trim();
}

function whileStopping({ running }: Entry, asked: AskedStop | undefined): string {
  if (!running) return "Asked to stop. Claude Code has the prompt, and is to hold it back if it runs aiui's hooks.";
  if (!asked) return "Asked to stop.";
  if (asked.state === "telling")
    return "This turn is not this prompt's alone, so it goes on. At its next step, Claude is told to drop the prompt.";
  if (asked.atOnce) return `Asked to stop. The turn ends now. ${COMMAND_GOES_ON}`;
  return "Asked to stop. That takes effect at Claude's next step: a tool that is running finishes first.";
}

/** A prompt with no answer has a cause, which says all this. */
function afterStopping({ status }: Entry, { state, atOnce, afterAnswer }: AskedStop): string {
  if (status !== "answered") return "";
  if (!afterAnswer) return "The answer came before the stop could take effect.";
  if (state === "telling") return "";
  return atOnce ? `The turn has ended. ${COMMAND_GOES_ON}` : "The turn has ended.";
}

// Words the user's steps.

import { maskedText } from "../capture/errors";
import { maskSecrets } from "../capture/mask";
import { maskAddress } from "../capture/page";
import { isProblem, type Step, type Steps } from "../loader/steps";
import { locate } from "../locate";
import { fromRoot, isLibrary } from "../locate/paths";
import { clip } from "../shared";
import { isOnPage } from "../tree";

const LONGEST_STEP = 300;
const QUERY_VALUE = /([?&#][^=&?#]*=)[^&# ]+/g;

/** Gives a step the source that could not be had at once, if its element is still there. */
export async function locateSteps({ list, elements }: Steps) {
  const lacking = list.filter((step) => !/:\d/.test(step.source ?? "") && isOnPage(elements.get(step)));
  await Promise.all(lacking.map(async (step) => Object.assign(step, await locate(elements.get(step)!))));
}

/** Opening the page, and what went wrong by itself, are no steps to speak of. */
export const hasActions = (steps: Step[]) =>
  steps.some((step) => !isProblem(step) && step.kind !== "opened") ||
  new Set(steps.filter(({ kind }) => kind === "opened").map(({ text }) => text)).size > 1;

/** A form puts what was typed into the address, so a query then loses its values. */
export function wordStep(step: Step): string {
  const { kind, count, source, usedAt, inside } = step;
  const isAddress = kind === "opened" || kind === "request";
  const typed = isAddress && step.afterTyping;
  const masked = isProblem(step)
    ? maskedText(step).split("\n")[0]
    : (kind === "opened" ? maskAddress : maskSecrets)(step.text);
  const short = isAddress ? masked.replace(`${location.origin}/`, "/") : masked;
  const text = clip(typed ? short.replace(QUERY_VALUE, "$1…") : short, LONGEST_STEP);
  if (isProblem(step))
    return `${kind === "error" ? "error" : "failed request"}${count > 1 ? `, ${count} times` : ""}: ${text}`;
  const sites = [
    source && !isLibrary(source) && `source ${fromRoot(source)}`,
    usedAt && `used at ${usedAt}`,
    inside && `inside ${inside}`,
  ];
  return [`${kind} ${text}`, ...sites].filter(Boolean).join(", ");
}

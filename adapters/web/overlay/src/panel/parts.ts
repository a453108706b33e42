// Turns the evidence into text. The preview and the prompt are both made from these parts, so the user sees what the
// model gets. reread.ts parses this text to get the picks and their notes back.

import { asData } from "../../../ui";
import { wordBox } from "../capture/boxes";
import type { Description } from "../capture/elements";
import { maskedText, SERVER_ERRORS, type ServerError } from "../capture/errors";
import { GAPS_HEADING } from "../capture/gaps";
import { maskSecrets } from "../capture/mask";
import { tabOf, wordViewport } from "../capture/page";
import { boxFrom, type Pick } from "../capture/picks";
import type { Problem } from "../loader/problems";
import { isProblem, type Step } from "../loader/steps";
import { screenBox } from "../screen";
import type { Overlay } from "../shared";
import type { Evidence } from "./evidence";
import type { Shot } from "./shots";
import { hasActions, wordStep } from "./steps";

export type Part = {
  id: string;
  /** A pick's number. */
  number?: number;
  /** The user's own words on a pick. They go outside the block of data. */
  note?: string;
  label: string;
  detail?: string;
  /** It tells of errors. */
  trouble?: boolean;
  heading: string;
  /** A line with an id can be removed by itself. */
  lines: { id?: string; text: string }[];
};

const PAGE_PART = "page";
/** This part has no chip. Each of its lines is shown with its picture. */
export const PICTURES_PART = "pictures";
const PROBLEM_PARTS = { error: "errors", request: "requests" };
const TOOLS =
  "You can check a fix there with the tools overlay__screenshot, overlay__errors and overlay__element, " +
  "after overlay__reload if the page does not update itself.";

/** Text from the page is quoted as JSON, so that it cannot pass for one of our own lines. */
const quote = JSON.stringify;
const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const problemId = (problem: Problem | Step) => `${problem.kind} ${maskedText(problem)}`;

function ago(time: number): string {
  const seconds = Math.round((Date.now() - time) / 1000);
  return seconds < 120 ? `${seconds} s ago` : `${Math.round(seconds / 60)} min ago`;
}

export function partsOf(evidence: Evidence, overlay: Overlay): Part[] {
  const { picks, shots, omitted, problems, serverErrors } = evidence.snapshot;
  const kept = (kind: Problem["kind"]) =>
    problems.filter((problem) => problem.kind === kind && !omitted.includes(problemId(problem)));
  const parts = [
    ...picks.map((pick, index) => pickPart(pick, index + 1, shots, shots.length > 1 || !areAllFramed(picks, shots))),
    picturesPart(evidence),
    gapsPart(shots),
    ...serverErrors.map(serverPart),
    problemPart(PROBLEM_PARTS.error, "error", "Console errors", kept("error")),
    problemPart(PROBLEM_PARTS.request, "failed request", "Failed requests", kept("request")),
    stepsPart(overlay.steps.masked(), omitted),
    pagePart(overlay),
  ];
  return parts.filter((part) => part.lines.length > 0 && !omitted.includes(part.id));
}

export const areAllFramed = (picks: Pick[], shots: Shot[]) =>
  picks.length > 0 && picks.every(({ id }) => shots.some(({ boxes }) => id in boxes));

/** A pick's box is that in the last picture which shows it. */
function pickPart(pick: Pick, number: number, shots: Shot[], namesPicture: boolean): Part {
  const { id, path, element, region, gone, note, earlierText } = pick;
  const picture = shots.findLastIndex((shot) => id in shot.boxes);
  const box = shots[picture]?.boxes[id] ?? boxFrom(pick, element.box);
  const hidden = element.hidden && !gone;
  const lines = region
    ? [`in: ${summary(element)}`, ...region.within.map((inner) => `has: ${summary(inner)}${wordsOf(inner)}`)]
    : elementLines(element);
  if (earlierText !== undefined) lines.push(`text when it was picked: ${quote(earlierText)}`);
  if (path !== location.pathname) lines.push(`picked on: ${maskSecrets(path)}`);
  if (region) lines.push(`box within that: ${wordBox(region.offset)}`);
  lines.push(`box: ${hidden && picture < 0 ? "none" : wordBox(box)}`);
  if (namesPicture && shots.length > 0)
    lines.push(`framed in: ${picture < 0 ? "no picture" : `picture ${picture + 1}`}`);
  if (hidden) lines.push("It is hidden now.");
  if ([element, ...(region?.within ?? [])].some(({ ofAnotherOrigin }) => ofAnotherOrigin))
    lines.push("The frame is of another origin, so what it shows cannot be read.");
  if (gone) lines.push("It is no longer on the page, so its lines are left out.");
  const detail = region ? `${box.width}×${box.height}` : shortSite(element);
  return {
    id,
    number,
    note,
    label: region ? "Region" : (element.component ?? `<${element.tag}>`),
    detail: gone ? "not on the page" : hidden ? "hidden" : detail,
    heading: `Pick ${number}: ${region ? "a region" : `<${element.tag}>`}`,
    lines: lines.map((text) => ({ text })),
  };
}

function elementLines(element: Description): string[] {
  const { component, source, usedAt, inside, selector, text, role, accessibleName, name, type, state, control } =
    element;
  const lineless = source && !/:\d/.test(source) ? " (the line is not known)" : "";
  return [
    component && `component: ${component}`,
    `source: ${source ?? "not known"}${lineless}`,
    usedAt && `component used at: ${usedAt}`,
    inside && `inside an element from: ${inside}`,
    `selector: ${selector}`,
    text && `text: ${quote(text)}`,
    role && `role: ${quote(role)}`,
    accessibleName !== text && accessibleName && `accessible name: ${quote(accessibleName)}`,
    name && `name: ${quote(name)}`,
    type && `type: ${quote(type)}`,
    state && `state: ${state}`,
    control && `part of: ${control}`,
  ].filter((line): line is string => Boolean(line));
}

function summary({ tag, component, source, selector }: Description): string {
  return `<${tag}>${component ? ` of ${component}` : ""}, source ${source ?? "not known"}, selector ${selector}`;
}

function wordsOf({ text, accessibleName }: Description): string {
  if (text) return `, text ${quote(text)}`;
  return accessibleName ? `, named ${quote(accessibleName)}` : "";
}

/** Returns a few words on where an element is from, such as "Cart.jsx:12". */
export function shortSite({ source, usedAt, inside }: { source?: string; usedAt?: string; inside?: string }): string {
  const name = (site: string) => site.replace(/^.*[\\/]/, "");
  if (source) return name(source);
  if (usedAt) return `used at ${name(usedAt)}`;
  return inside ? `inside ${name(inside)}` : "no source";
}

/** A single picture of the page as it is now needs no words. */
function picturesPart(evidence: Evidence): Part {
  const { shots, omitted } = evidence.snapshot;
  const isOfNow = (shot: Shot) => evidence.isCurrent(shot) || (shot === shots.at(-1) && evidence.retakesPicture);
  const lines = shots.map((shot, index) => {
    const { taken } = shot;
    const when = isOfNow(shot) ? "now" : taken ? ago(taken.at) : "earlier";
    const page = taken && !omitted.includes(PAGE_PART) ? `, at ${taken.url}, viewport ${taken.viewport}` : "";
    return { text: `${index + 1}: ${when}${page}` };
  });
  const needed = shots.length > 1 || !shots.every(isOfNow);
  return { id: PICTURES_PART, label: "Pictures", heading: "Pictures, in order", lines: needed ? lines : [] };
}

/** A problem that is removed from its own chip is left out here too. */
function stepsPart(steps: Step[], omitted: string[]): Part {
  const idOf = (step: Step, index: number) =>
    isProblem(step) ? problemId(step) : `step ${step.at} ${index - steps.findIndex(({ at }) => at === step.at)}`;
  const all = steps.map((step, index) => ({
    step,
    id: idOf(step, index),
    words: wordStep(step),
  }));
  const kept = all.filter(
    ({ step, id }) => !omitted.includes(id) && !omitted.includes(PROBLEM_PARTS[step.kind as Problem["kind"]]),
  );
  const lines = kept.map(({ step, id, words }) => ({ id, text: `(${ago(step.at)}) ${words}` }));
  return {
    id: "steps",
    label: plural(kept.filter(({ step }) => !isProblem(step)).length, "step"),
    heading: "Steps that the user took, oldest first",
    lines: hasActions(kept.map(({ step }) => step)) ? lines : [],
  };
}

function gapsPart(shots: Shot[]): Part {
  const lines = [...new Set(shots.flatMap(({ gaps = [] }) => gaps))].map((text) => ({ text }));
  return { id: "gaps", label: `${lines.length} not drawn`, heading: GAPS_HEADING, lines };
}

function serverPart({ kind, where, text }: ServerError): Part {
  const name = SERVER_ERRORS[kind];
  const isSite = kind === "compile" || kind === "exception";
  return {
    id: `${kind} ${where} ${kind === "page" ? location.pathname : text}`, // a page's text may change as it is used
    label: name,
    detail: isSite ? where && shortSite({ source: where }) : where,
    trouble: true,
    heading: where ? `${name}: ${where}` : name,
    lines: [{ text: text || "(no text)" }],
  };
}

function problemPart(id: string, noun: string, heading: string, problems: Problem[]): Part {
  const lines = problems.map((problem) => {
    const when = `${problem.count > 1 ? `${problem.count} times, last ` : ""}${ago(problem.lastAt)}`;
    return { id: problemId(problem), text: `(${when}) ${maskedText(problem)}` };
  });
  return { id, label: plural(problems.length, noun), trouble: true, heading, lines };
}

/** Returns what the server passes on as the prompt's attributes. It goes only with the part that shows it. */
export function contextOf(parts: Part[], overlay: Overlay): object | undefined {
  return parts.some(({ id }) => id === PAGE_PART) ? { tab: tabOf(overlay) } : undefined;
}

function pagePart(overlay: Overlay): Part {
  const { url, title } = tabOf(overlay);
  const { width, height } = screenBox();
  const lines = [
    `url: ${url}`,
    title && `title: ${quote(title)}`,
    `viewport: ${wordViewport()}`,
    overlay.sourceRoot && `source root: ${overlay.sourceRoot}`,
  ];
  return {
    id: PAGE_PART,
    label: "Page",
    detail: `${width}×${height}`,
    heading: "Page",
    lines: lines.flatMap((text) => (text ? [{ text }] : [])),
  };
}

export function promptText(words: string, parts: Part[], marked: boolean): string {
  if (parts.length === 0) return words;
  const data = parts
    .map(({ heading, lines }) =>
      [heading, ...lines.map(({ text }) => `  ${text.replaceAll("\n", "\n    ")}`)].join("\n"),
    )
    .join("\n");
  const about = `This comes from the user's page${marked ? ", whose picture has the picks framed and numbered" : ""}. ${TOOLS}`;
  const notes = parts.flatMap(({ number, note }) => (note?.trim() ? `On pick ${number}: ${note.trim()}` : []));
  return asData([words, notes.join("\n")].filter(Boolean).join("\n\n"), about, data).toWellFormed();
}

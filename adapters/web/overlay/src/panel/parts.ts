// Turns the evidence into text. The preview and the prompt are both made from these parts, so the user sees what the
// model gets. reread.ts parses this text to get the picks and their notes back.

import { asData } from "../../../ui";
import { wordBox, type Description } from "../capture/elements";
import { maskedText, SERVER_ERRORS, type ServerError } from "../capture/errors";
import { GAPS_HEADING } from "../capture/gaps";
import { maskSecrets } from "../capture/mask";
import { boxFrom, type Pick } from "../capture/picks";
import type { Problem } from "../loader/problems";
import { clip, type Overlay } from "../shared";
import type { Evidence } from "./evidence";
import type { Shot } from "./shots";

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
const TOOLS =
  "You can check a fix there with the tools overlay__screenshot, overlay__errors and overlay__element, " +
  "after overlay__reload if the page does not update itself.";
const LONGEST_URL = 2000;
const LONGEST_TITLE = 500;

/** Text from the page is quoted as JSON, so that it cannot pass for one of our own lines. */
const quote = JSON.stringify;
const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const problemId = (problem: Problem) => `${problem.kind} ${maskedText(problem)}`;

export function partsOf(evidence: Evidence, overlay: Overlay): Part[] {
  const { picks, shots, omitted, problems, serverErrors } = evidence.snapshot;
  const kept = (kind: Problem["kind"]) =>
    problems.filter((problem) => problem.kind === kind && !omitted.includes(problemId(problem)));
  const parts = [
    ...picks.map((pick, index) => pickPart(pick, index + 1, shots)),
    gapsPart(shots),
    ...serverErrors.map(serverPart),
    problemPart("errors", "error", "Console errors", kept("error")),
    problemPart("requests", "failed request", "Failed requests", kept("request")),
    pagePart(overlay),
  ];
  return parts.filter((part) => part.lines.length > 0 && !omitted.includes(part.id));
}

function pickPart(pick: Pick, number: number, shots: Shot[]): Part {
  const { id, path, element, region, gone, note, earlierText } = pick;
  const box = shots.findLast((shot) => id in shot.boxes)?.boxes[id] ?? boxFrom(pick, element.box);
  const lines = region
    ? [
        `in: ${summary(element)}`,
        ...region.within.map((inner) => `has: ${summary(inner)}${inner.text ? `, text ${quote(inner.text)}` : ""}`),
      ]
    : elementLines(element);
  if (earlierText !== undefined) lines.push(`text when it was picked: ${quote(earlierText)}`);
  if (path !== location.pathname) lines.push(`picked on: ${maskSecrets(path)}`);
  if (region) lines.push(`box within that: ${wordBox(region.offset)}`);
  lines.push(`box: ${wordBox(box)}`);
  if (gone) lines.push("It is no longer on the page, so its lines are left out.");
  const detail = region ? `${box.width}×${box.height}` : shortSite(element);
  return {
    id,
    number,
    note,
    label: region ? "Region" : (element.component ?? `<${element.tag}>`),
    detail: gone ? "not on the page" : detail,
    heading: `Pick ${number}: ${region ? "a region" : `<${element.tag}>`}`,
    lines: lines.map((text) => ({ text })),
  };
}

function elementLines({ component, source, usedAt, inside, selector, text }: Description): string[] {
  const lineless = source && !/:\d/.test(source) ? " (the line is not known)" : "";
  return [
    component && `component: ${component}`,
    `source: ${source ?? "not known"}${lineless}`,
    usedAt && `component used at: ${usedAt}`,
    inside && `inside an element from: ${inside}`,
    `selector: ${selector}`,
    text && `text: ${quote(text)}`,
  ].filter((line): line is string => Boolean(line));
}

function summary({ tag, component, source, selector }: Description): string {
  return `<${tag}>${component ? ` of ${component}` : ""}, source ${source ?? "not known"}, selector ${selector}`;
}

/** Returns a few words on where an element is from, such as "Cart.jsx:12". */
export function shortSite({ source, usedAt, inside }: { source?: string; usedAt?: string; inside?: string }): string {
  const name = (site: string) => site.replace(/^.*[\\/]/, "");
  if (source) return name(source);
  if (usedAt) return `used at ${name(usedAt)}`;
  return inside ? `inside ${name(inside)}` : "no source";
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
    const age = Math.round((Date.now() - problem.lastAt) / 1000);
    const when = `${problem.count > 1 ? `${problem.count} times, last ` : ""}${age < 120 ? `${age} s` : `${Math.round(age / 60)} min`} ago`;
    return { id: problemId(problem), text: `(${when}) ${maskedText(problem)}` };
  });
  return { id, label: plural(problems.length, noun), trouble: true, heading, lines };
}

function tabOf({ secrets }: Overlay) {
  const [url, title] = [location.href, document.title].map(secrets.passwordMasker()).map(maskSecrets);
  return { url: clip(url, LONGEST_URL), title: clip(title, LONGEST_TITLE) };
}

/** Returns what the server passes on as the prompt's attributes. It goes only with the part that shows it. */
export function contextOf(parts: Part[], overlay: Overlay): object | undefined {
  return parts.some(({ id }) => id === PAGE_PART) ? { tab: tabOf(overlay) } : undefined;
}

function pagePart(overlay: Overlay): Part {
  const { url, title } = tabOf(overlay);
  const scheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const lines = [
    `url: ${url}`,
    title && `title: ${quote(title)}`,
    `viewport: ${innerWidth}×${innerHeight} at ${devicePixelRatio}x, scrolled to ${Math.round(scrollX)},${Math.round(scrollY)}, prefers ${scheme}`,
    overlay.sourceRoot && `source root: ${overlay.sourceRoot}`,
  ];
  return {
    id: PAGE_PART,
    label: "Page",
    detail: `${innerWidth}×${innerHeight}`,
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

// Reads a sent prompt's words and picks back from its text, as parts.ts has worded them. The history keeps that text,
// so this works after a reload, and in any tab.

import { instructionOf } from "../../../ui";
import type { Box } from "../capture/boxes";
import type { Description } from "../capture/elements";
import type { Pick } from "../capture/picks";

/** `tag` is that of its block of data, which no other prompt has. */
export type Reread = { tag: string; words: string; picks: Pick[] };

const NOTE = /^On pick (\d+): (.*)$/gm;
const PICK = /^Pick (\d+): (?:<(.+)>|a region)((?:\n {2}.*)+)/gm;
const SUMMARY = /^<(.+?)>(?: of (.+?))?, source (.+?), selector (.+?)(?:, (text|named) (".*"))?$/;
const NO_BOX = { x: 0, y: 0, width: 0, height: 0 };

/** A pick has the same id each time that it is read, so it is never brought back twice. */
export const rereadId = (tag: string, number: number | string) => `${tag} ${number}`;

/** Returns nothing for a prompt with no block of data. path is that of the page from which it was sent. */
export function reread(text: string, path = location.pathname): Reread | undefined {
  const instruction = instructionOf(text);
  if (instruction === undefined) return undefined;
  const data = text.slice(instruction.length);
  const tag = /<(data-\w+)>/.exec(data)![1];
  const notes = new Map<string, string>();
  const picks = [...data.matchAll(PICK)].flatMap(([, number, tagName, lines]) => {
    const pick = readPick(tagName, lines, path);
    return pick ? [{ number, pick }] : [];
  });
  const words = instruction.replace(NOTE, (line, number, note) => {
    if (!picks.some((picked) => picked.number === number)) return line;
    notes.set(number, note);
    return "";
  });
  const named = picks.map(({ number, pick }) => ({ ...pick, id: rereadId(tag, number), note: notes.get(number) }));
  return { tag, words: words.trim(), picks: named };
}

/** Returns nothing for a pick that the history has cut short. */
function readPick(tag: string | undefined, lines: string, sentFrom: string): Omit<Pick, "id"> | undefined {
  const all = (name: string) => [...lines.matchAll(new RegExp(`^ {2}${name}: (.*)`, "gm"))].map(([, value]) => value);
  const field = (name: string): string | undefined => all(name)[0];
  const box = field("box") === "none" ? NO_BOX : readBox(field("box"));
  if (!box) return undefined;
  const path = field("picked on") ?? sentFrom;
  if (!tag) {
    const offset = readBox(field("box within that")) ?? box;
    const element = { ...readSummary(field("in")!), box: { ...NO_BOX, x: box.x - offset.x, y: box.y - offset.y } };
    return { path, element, region: { offset, within: all("has").map(readSummary) } };
  }
  const origin = {
    component: field("component"),
    usedAt: field("component used at"),
    inside: field("inside an element from"),
  };
  const element = { ...origin, tag, source: readSource(field("source")), selector: field("selector")!, box };
  return {
    path,
    element: {
      ...element,
      text: JSON.parse(field("text") ?? '""'),
      accessibleName: JSON.parse(field("accessible name") ?? '""'),
    },
  };
}

function readSummary(line: string): Description {
  const [, tag, component, source, selector, kind, quoted = '""'] = SUMMARY.exec(line)!;
  const words = kind === "named" ? { text: "", accessibleName: JSON.parse(quoted) } : { text: JSON.parse(quoted) };
  return { tag, component, source: readSource(source), selector, ...words, box: NO_BOX };
}

const readSource = (source = "") => source.replace(/^not known$| \(the line is not known\)$/, "") || undefined;

function readBox(text = ""): Box | undefined {
  const [width, height, x, y] = /^(\d+)×(\d+) at (-?\d+),(-?\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  return width === undefined ? undefined : { x, y, width, height };
}

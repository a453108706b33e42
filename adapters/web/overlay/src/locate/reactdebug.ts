// Finds an element's line from what React itself keeps, for pages without the Vite plugin.

import { stackFrames } from "../../../client/src/internal";
import { isLibrary, sameFile } from "./paths";
import { elementOf } from "./reactelement";
import { scriptsThatMayHold } from "./scripts";
import { originalOf, readScripts, readServerScript, type Original, type Script } from "./sourcemaps";

/** React's private record of an element or a component. */
export type Fiber = any;

/** `file:line` or the file alone, and the tag as it is written there, if that is known. */
export type Site = { site: string; tag?: string };

type DebugSource = { fileName: string; lineNumber: number; columnNumber: number };

/** React rebuilds a server's stack in the page, with each file's name inside a URL of its own. */
const SERVER_FRAME = /(?:about|rsc):\/\/React\/[^/]+\/(.+)\?\d+:(\d+):(\d+)\)?$/;

export async function siteFromDebugInfo(fiber: Fiber, tag: string | undefined): Promise<Site | undefined> {
  if (fiber._debugSource) return siteFromSource(fiber._debugSource, tag).then((site) => (site ? { site } : undefined));
  if (fiber._debugStack ?? fiber.debugStack) return siteFromStack(fiber, tag);
  return undefined;
}

/** React 19 keeps the stack of the call that made an element. */
async function siteFromStack(fiber: Fiber, tag: string | undefined): Promise<Site | undefined> {
  const element = elementOf(fiber);
  const original = await callerOf(element?._debugStack ?? fiber._debugStack ?? fiber.debugStack);
  if (!original || isLibrary(original.file)) return undefined;
  const { file, line, column, text } = original;
  const lines = linesWithTag(text, tag);
  // A fiber keeps the stack of its first render. Since then, an edit or another branch may have taken the fiber over.
  const stackIsCurrent = element !== undefined || !fiber.alternate;
  if (stackIsCurrent && lines.includes(line)) return { site: `${file}:${line}` };
  // A library's component may be imported under any name.
  const written = /^<([A-Z][\w.]*)/.exec(text.split("\n")[line - 1]?.slice(column) ?? "")?.[1];
  if (stackIsCurrent && written && lines.length === 0 && typeof fiber.type !== "string") {
    return { site: `${file}:${line}`, tag: written };
  }
  return { site: lines.length === 1 ? `${file}:${lines[0]}` : file };
}

/** The first frame of an element's stack is React's, and the second made the element. */
async function callerOf(made: Error): Promise<Original | undefined> {
  const frames = (made.stack ?? "").split("\n").filter((frame) => /:\d+:\d+\)?$/.test(frame));
  const [, file, line, column] = SERVER_FRAME.exec(frames[1] ?? "") ?? [];
  const call = file ? { url: decodeURI(file), line: Number(line), column: Number(column) } : stackFrames(made)[1];
  if (!call || isLibrary(call.url)) return undefined;
  const script = file ? await readServerScript(call.url) : (await readScripts([call.url]))[0];
  return script && originalOf(script, call.line, call.column - 1);
}

/** React 18's line is wrong if a plugin has added code to the file. So this maps the compiled call's line instead. */
async function siteFromSource(source: DebugSource, tag: string | undefined): Promise<string | undefined> {
  if (isLibrary(source.fileName)) return undefined;
  for (const script of await readScripts(scriptsThatMayHold(source.fileName))) {
    const original = originalsOfCalls(script, source).find((call) => call && sameFile(call.file, source.fileName));
    if (original && linesWithTag(original.text, tag).includes(original.line))
      return `${source.fileName}:${original.line}`;
  }
  return source.fileName;
}

/** A compiled call ends with its line and column, so starts and ends pair up as brackets do. */
function originalsOfCalls(script: Script, { lineNumber, columnNumber }: DebugSource) {
  const starts: number[] = [];
  const matching: number[] = [];
  for (const match of script.code.matchAll(
    /\b_?(?:jsxDEV|createElement)\d*\)?\(|lineNumber: (\d+),\s*columnNumber: (\d+)/g,
  )) {
    if (match[1] === undefined) {
      starts.push(match.index);
      continue;
    }
    const start = starts.pop();
    if (start !== undefined && Number(match[1]) === lineNumber && Number(match[2]) === columnNumber)
      matching.push(start);
  }
  return matching.map((start) => {
    const before = script.code.slice(0, start).split("\n");
    return originalOf(script, before.length, before.at(-1)!.length);
  });
}

/** Returns the lines, from 1, on which such a tag opens. */
function linesWithTag(text: string, tag: string | undefined): number[] {
  const opens = (line: string) => [...line.matchAll(/<([\w.-]+)/g)].some((match) => match[1] === tag);
  return text.split("\n").flatMap((line, index) => (opens(line) ? [index + 1] : []));
}

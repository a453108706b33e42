// Finds an element's line from what React itself keeps, for pages without the Vite plugin.

import { stackFrames } from "../../../client/src/stack";
import { isLibrary, sameFile } from "./paths";
import type { Fiber } from "./react";
import { originalOf, readScripts, scriptsThatMayHold, type Script } from "./scripts";

type DebugSource = { fileName: string; lineNumber: number; columnNumber: number };

export async function siteFromDebugInfo(fiber: Fiber, tag: string | undefined): Promise<string | undefined> {
  if (fiber._debugSource) return siteFromSource(fiber._debugSource, tag);
  if (fiber._debugStack) return siteFromStack(fiber, tag);
  return undefined;
}

/** React 19 keeps the stack of the call that made an element. */
async function siteFromStack(fiber: Fiber, tag: string | undefined): Promise<string | undefined> {
  const element = elementIn(fiber.return?.memoizedProps, fiber.memoizedProps);
  const [, call] = stackFrames(element?._debugStack ?? fiber._debugStack); // the first frame is React's
  if (!call || isLibrary(call.url)) return undefined;
  const [script] = await readScripts([call.url]);
  const original = script && originalOf(script, call.line, call.column - 1);
  if (!original || isLibrary(original.file)) return undefined;
  const lines = linesWithTag(original.text, tag);
  // A fiber keeps the stack of its first render. Since then, an edit or another branch may have taken the fiber over.
  const stackIsCurrent = element !== undefined || !fiber.alternate;
  if (stackIsCurrent && lines.includes(original.line)) return `${original.file}:${original.line}`;
  return lines.length === 1 ? `${original.file}:${lines[0]}` : original.file;
}

/** Looks among a parent's children for the element that has these props. */
function elementIn(parentProps: any, props: unknown): any {
  return [parentProps?.children ?? parentProps].flat(Infinity).find((child) => child?.props === props);
}

/** React 18 keeps a line, which is wrong if a plugin had added code to the file. So this finds the compiled call, and maps that. */
async function siteFromSource(source: DebugSource, tag: string | undefined): Promise<string | undefined> {
  if (isLibrary(source.fileName)) return undefined;
  for (const script of await readScripts(scriptsThatMayHold(source.fileName))) {
    const original = originalsOfCalls(script, source).find((call) => call && sameFile(call.file, source.fileName));
    if (original && linesWithTag(original.text, tag).includes(original.line)) return `${source.fileName}:${original.line}`;
  }
  return source.fileName;
}

/** A compiled call ends with its line and column, so starts and ends pair up as brackets do. */
function originalsOfCalls(script: Script, { lineNumber, columnNumber }: DebugSource) {
  const starts: number[] = [];
  const matching: number[] = [];
  for (const match of script.code.matchAll(/\b_?(?:jsxDEV|createElement)\d*\)?\(|lineNumber: (\d+),\s*columnNumber: (\d+)/g)) {
    if (match[1] === undefined) {
      starts.push(match.index);
      continue;
    }
    const start = starts.pop();
    if (start !== undefined && Number(match[1]) === lineNumber && Number(match[2]) === columnNumber) matching.push(start);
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

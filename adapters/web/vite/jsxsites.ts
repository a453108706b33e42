// Records where each JSX element is written. React's own record is not to be trusted: version 18's
// lines are shifted by @vitejs/plugin-react 4, and version 19 keeps an element's first line through
// every edit. The record is kept beside the props, so neither the DOM nor React's elements change.

import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import MagicString from "magic-string";
import type { Plugin } from "vite";
import { SITE_RECORDER } from "../dev/jsxsites";
import { inDevelopment } from "./routes";

/** The parts of an ESTree node that are read here. */
type Node = {
  type?: string;
  start: number;
  end: number;
  name?: string;
  value?: unknown;
  callee?: Node;
  arguments?: Node[];
};

/** JSX with a key after a spread compiles to createElement. */
const JSX_CALLEE = /^_?(jsxDEV|createElement)\d*$/;

export function jsxSitesPlugin(): Plugin {
  let root: string;
  return {
    name: "aiui:jsx-sites",
    apply: inDevelopment,
    enforce: "post", // by then JSX and types are compiled away
    configResolved(config) {
      root = config.root;
    },
    async transform(code, id, options) {
      if (options?.ssr || id.includes("/node_modules/") || !code.includes("jsxDEV")) return undefined;
      const path = id.split("?")[0];
      const source = await readFile(path, "utf8").catch(() => ""); // a virtual module has no file
      if (!source) return undefined;
      const file = relative(root, path).replaceAll("\\", "/");
      const lineOf = lineFinder(code, new TraceMap(this.getCombinedSourcemap() as any), source);
      const edited = new MagicString(code);
      for (const call of jsxCalls(this.parse(code) as Node)) {
        const line = lineOf(call);
        if (!line) continue;
        edited.appendRight(call.start, "__aiuiSite(");
        edited.prependLeft(call.end, `, ${JSON.stringify(`${file}:${line}`)})`);
      }
      if (!edited.hasChanged()) return undefined;
      edited.append(SITE_RECORDER);
      return { code: edited.toString(), map: edited.generateMap({ hires: "boundary" }).toString() };
    },
  };
}

function jsxCalls(node: Node, found: Node[] = []): Node[] {
  if (node.type === "CallExpression" && JSX_CALLEE.test(node.callee?.name ?? "")) found.push(node);
  for (const child of Object.values(node)) {
    if (child && typeof child === "object") jsxCalls(child as Node, found);
  }
  return found;
}

/** Returns a function that gives a call's line in the source, or nothing unless the file on disk has that tag there. */
function lineFinder(code: string, map: TraceMap, source: string): (call: Node) => number | undefined {
  const sourceLines = source.replace(/^\uFEFF/, "").split("\n");
  const lineStarts = [0, ...[...code.matchAll(/\n/g)].map((match) => match.index + 1)];
  return (call) => {
    const index = lineStarts.findLastIndex((start) => start <= call.start);
    const { line, column } = originalPositionFor(map, { line: index + 1, column: call.start - lineStarts[index] });
    if (line === null) return undefined;
    const htmlTag = call.arguments?.[0]?.value ?? "";
    return sourceLines[line - 1]?.startsWith(`<${htmlTag}`, column) ? line : undefined;
  };
}

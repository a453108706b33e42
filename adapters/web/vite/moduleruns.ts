// Marks the time during which each of the app's modules runs its top level. From that the client knows what a hot
// update will begin again: see client/src/reload.ts. Any module may reach the client through a helper, so all are marked.

import MagicString from "magic-string";
import type { Plugin } from "vite";
import { MODULE_RUN_KEY } from "../client/src/internal";
import { inDevelopment } from "./routes";

/** The parts of an ESTree node that are read here. */
type Node = { type?: string; start: number; end: number };

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|mdx)($|\?(?!.*type=style))/;

/** The microtask ends the mark of a module that throws. */
const MARKER = `
function __aiuiMark(run, value) {
  globalThis[Symbol.for("${MODULE_RUN_KEY}")] = run;
  if (run) Promise.resolve().then(() => __aiuiMark());
  return value;
}
__aiuiMark();
`;

export function moduleRunsPlugin(): Plugin {
  return {
    name: "aiui:module-runs",
    apply: inDevelopment,
    enforce: "post", // by then JSX and types are compiled away
    transform(code, id, options) {
      const isModule = SCRIPT.test(id) && /\b(import|export)\b/.test(code) && !code.startsWith("#!");
      if (options?.ssr || !isModule || id.includes("/node_modules/") || code.includes("__aiuiRun")) return undefined;
      const edited = new MagicString(code);
      edited.prepend(`var __aiuiRun = { module: ${JSON.stringify(id)} }; __aiuiMark(__aiuiRun);`);
      // Other code runs while a module waits, so the mark is lifted for as long.
      for (const { start, end } of code.includes("await") ? topLevelAwaits(() => this.parse(code) as Node) : []) {
        edited.update(start, start + "await".length, "__aiuiMark(__aiuiRun, await __aiuiMark(undefined,");
        edited.appendLeft(end, "))");
      }
      // No line has moved, so the source map holds.
      return { code: edited.append(MARKER).toString(), map: null };
    },
  };
}

function topLevelAwaits(parse: () => Node): Node[] {
  const awaitsIn = (node: Node): Node[] => {
    if (/Function/.test(node.type ?? "")) return [];
    const inner = Object.values<unknown>(node).flatMap((child) =>
      child && typeof child === "object" ? awaitsIn(child as Node) : [],
    );
    return node.type === "AwaitExpression" ? [node, ...inner] : inner;
  };
  try {
    return awaitsIn(parse());
  } catch {
    return []; // Vite reports a syntax error better
  }
}

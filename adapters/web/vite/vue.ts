// Records where each tag of a Vue template is written, by a step that is added to Vue's own compiler.

import { readFileSync } from "node:fs";
import { relative } from "node:path";
import type { Plugin } from "vite";
import { inDevelopment } from "./routes";

/** The parts of the compiler's tree and context that are used here. */
type Node = { type: number; tagType?: number; tag: string; props: object[]; loc: { start: Position } };
type Position = { line: number; column: number };
type Context = { filename: string };

const [ELEMENT_NODE, TEXT_NODE, ATTRIBUTE_NODE] = [1, 2, 6];
const [HTML_TAG, COMPONENT_TAG] = [0, 1];

export function vueSitesPlugin(): Plugin {
  let root: string;
  /** The file that each run of the compiler is for, as it is on disk. */
  const linesOfRun = new WeakMap<Context, string[]>();
  const firstTags = new Map<string, Node>();
  const seen = new WeakSet<Node>();

  function visit(node: Node, context: Context) {
    const { filename } = context;
    if (node.type !== ELEMENT_NODE || seen.has(node) || filename.includes("/node_modules/")) return;
    seen.add(node); // v-if and v-for bring a node here twice
    if (!linesOfRun.has(context)) {
      linesOfRun.set(context, linesOf(filename));
      firstTags.set(filename, node);
    }
    // Pug, or a plugin that ran before, leaves lines that are not the file's.
    if (!isWritten(node, linesOfRun.get(context)!)) return;
    stamp(node, `${relative(root, filename).replaceAll("\\", "/")}:${node.loc.start.line}`);
  }

  return {
    name: "aiui:vue-sites",
    apply: inDevelopment,
    configResolved(config) {
      root = config.root;
      const api = config.plugins.find(({ name }) => name === "vite:vue")?.api;
      if (!api?.options) return;
      const { template = {} } = api.options;
      const nodeTransforms = [...(template.compilerOptions?.nodeTransforms ?? []), visit];
      const compilerOptions = { ...template.compilerOptions, nodeTransforms };
      api.options = { ...api.options, template: { ...template, compilerOptions } };
    },
    // Vue does not update a template that has only moved, as after an edit of a style block above it.
    handleHotUpdate: {
      order: "post",
      async handler({ file, modules, read, server }) {
        const [first, main] = [firstTags.get(file), server.moduleGraph.getModuleById(file)];
        if (!first || !main || modules.some(({ id }) => id === file)) return undefined;
        return isWritten(first, (await read()).split("\n")) ? undefined : [...modules, main];
      },
    },
  };
}

const isWritten = ({ tag, loc: { start } }: Node, lines: string[]) =>
  lines[start.line - 1]?.startsWith(`<${tag}`, start.column - 1);

function stamp({ tag, tagType, props, loc }: Node, site: string) {
  const add = (name: string, content: string) => {
    props.push({ type: ATTRIBUTE_NODE, name, nameLoc: loc, value: { type: TEXT_NODE, content, loc }, loc });
  };
  if (tagType === HTML_TAG) add("data-source-loc", site);
  // Vue keeps ref_key on the vnode, and gives it neither to the component nor to the DOM.
  if (tagType === COMPONENT_TAG) add("ref_key", `<${tag}> ${site}`);
}

function linesOf(file: string): string[] {
  try {
    return readFileSync(file, "utf8").split("\n");
  } catch {
    return []; // a virtual module has no file
  }
}

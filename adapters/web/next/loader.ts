// Records where each JSX element is written. An HTML element gets an attribute, which alone survives the way from a
// server component to the page. A component's props stay as they are, and its site is kept beside them.

import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { parse } from "@babel/parser";
import MagicString from "magic-string";
import { SITE_RECORDER } from "../dev/jsxsites";

type Node = any;

/** The part of webpack's interface for loaders that is used here. */
type Loader = {
  resourcePath: string;
  getOptions(): { root: string };
  callback(error: null, code: string, map?: unknown): void;
};

/** Nobody can pick these, and React, next/head and styled-jsx read their attributes. */
const UNSEEN = /^(html|head|title|meta|link|base|script|style)$/;

/** The tags of these renderers are no HTML, and an attribute that they do not know is an error. */
const OTHER_RENDERER = /["'](@react-three\/|three["'/]|@pixi\/react)/;
/** A file may use three.js's tags and import nothing of it. Most are in camel case, as only a few of SVG's are. */
const THREE_TAG = /^(mesh|group|primitive|points|sprite|color|fog|scene|bone)$|[A-Z]/;

export default function stampSites(this: Loader, source: string, earlierMap?: unknown) {
  const { resourcePath } = this;
  const file = relative(this.getOptions().root, resourcePath).replaceAll("\\", "/");
  const edited = new MagicString(source);
  const rendersHtml = !OTHER_RENDERER.test(source);
  const takesStamp = (tag: string) => rendersHtml && !THREE_TAG.test(tag) && !UNSEEN.test(tag);
  let records = false;
  for (const [element, parent] of elementsOf(treeOf(source, resourcePath))) {
    const { name, typeArguments, typeParameters } = element.openingElement;
    const site = JSON.stringify(`${file}:${element.loc.start.line}`);
    if (name.type === "JSXIdentifier" && /^[a-z]/.test(name.name)) {
      const afterName = (typeArguments ?? typeParameters ?? name).end;
      if (takesStamp(name.name)) edited.appendLeft(afterName, ` data-source-loc={${site}}`);
      continue;
    }
    const inJsx = /^JSX(Element|Fragment|Attribute)$/.test(parent.type);
    edited.appendRight(element.start, `${inJsx ? "{" : " "}__aiuiSite(`);
    edited.prependLeft(element.end, `, ${site})${inJsx ? "}" : ""}`);
    records = true;
  }
  if (!edited.hasChanged()) return this.callback(null, source, earlierMap);
  if (records) edited.append(SITE_RECORDER);
  const map = edited.generateMap({ hires: "boundary", source: resourcePath, includeContent: true });
  this.callback(null, edited.toString(), JSON.parse(map.toString()));
}

/** Returns nothing for what another loader has changed, whose lines may be wrong, or for what Next should report. */
function treeOf(source: string, path: string): Node | undefined {
  const withoutMark = (text: string) => text.replace(/^\uFEFF/, "");
  try {
    if (withoutMark(source) !== withoutMark(readFileSync(path, "utf8"))) return undefined;
    const types = path.endsWith(".tsx") ? (["typescript"] as const) : [];
    return parse(source, { sourceType: "module", plugins: ["jsx", "decorators-legacy", ...types] });
  } catch {
    return undefined;
  }
}

function* elementsOf(node: Node): Generator<[element: Node, parent: Node]> {
  for (const child of Object.values<Node>(node ?? {}).flat()) {
    if (child?.type === "JSXElement") yield [child, node];
    if (typeof child?.type === "string") yield* elementsOf(child);
  }
}

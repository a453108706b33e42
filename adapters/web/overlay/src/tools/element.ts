import type { Secrets } from "../loader/secrets";
import { isInView } from "../capture/boxes";
import { describe, isForeignFrame } from "../capture/elements";
import { findAll, INTO } from "../capture/selectors";
import { windows } from "../windows";

const MOST_ELEMENTS = 5;

const USUAL_STYLES = [
  "display",
  "position",
  "inset",
  "z-index",
  "box-sizing",
  "width",
  "height",
  "margin",
  "padding",
  "border",
  "border-radius",
  "overflow",
  "flex",
  "flex-flow",
  "align-items",
  "justify-content",
  "gap",
  "grid-template-columns",
  "transform",
  "opacity",
  "visibility",
  "color",
  "background-color",
  "font-family",
  "font-size",
  "font-weight",
  "line-height",
  "text-align",
];

/** Returns the result of the page tool `element`. */
export async function inspect(selector: string, styles: string[] | undefined, secrets: Secrets) {
  // A selector that the page itself does not match is tried in its frames.
  const matches = windows()
    .map(({ document }) => findAll(selector, document))
    .find((found) => found.length > 0);
  if (!matches) throw new Error(whyNone(selector));
  const elements = matches.slice(0, MOST_ELEMENTS).map(async (element) => {
    const computed = getComputedStyle(element);
    return {
      ...(await describe(element, secrets)),
      inWindow: isInView(element),
      styles: Object.fromEntries((styles ?? USUAL_STYLES).map((name) => [name, computed.getPropertyValue(name)])),
    };
  });
  return { matches: matches.length, elements: await Promise.all(elements) };
}

function whyNone(selector: string): string {
  const [first, ...inner] = selector.split(INTO);
  const frames =
    inner.length > 0 ? findAll(first) : windows().flatMap(({ document }) => findAll("iframe, frame", document));
  const unsearched = frames.some(isForeignFrame) ? "; a frame of another origin cannot be searched" : "";
  return `no element matches ${selector}${unsearched}`;
}

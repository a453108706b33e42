import type { Secrets } from "../loader/secrets";
import { boxOf, describe, inWindow } from "./elements";
import { findAll } from "./selectors";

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
  const matches = findAll(selector);
  if (matches.length === 0) throw new Error(`no element matches ${selector}`);
  const elements = matches.slice(0, MOST_ELEMENTS).map(async (element) => {
    const computed = getComputedStyle(element);
    return {
      ...(await describe(element, secrets)),
      inWindow: inWindow(boxOf(element)),
      styles: Object.fromEntries((styles ?? USUAL_STYLES).map((name) => [name, computed.getPropertyValue(name)])),
    };
  });
  return { matches: matches.length, elements: await Promise.all(elements) };
}

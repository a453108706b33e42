// Describes the page's elements.

import { MASK, type Secrets } from "../loader/secrets";
import { locate } from "../locate";
import type { Origin } from "../locate/origin";
import { forgetScripts } from "../locate/scripts";
import { clip } from "../shared";
import { selectorOf } from "./selectors";

/** In CSS pixels, from the window's top left corner. */
export type Box = { x: number; y: number; width: number; height: number };

export type Description = Origin & { tag: string; selector: string; text: string; box: Box };

const LONGEST_TEXT = 200;

export async function describe(element: Element, secrets: Secrets): Promise<Description> {
  forgetScripts(); // a file may have been edited just now
  return {
    tag: element.localName,
    selector: selectorOf(element),
    text: textOf(element, secrets),
    box: boxOf(element),
    ...(await locate(element)),
  };
}

export function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

export const wordBox = ({ x, y, width, height }: Box) => `${width}×${height} at ${x},${y}`;

/** An element's own lengths times this are the window's pixels. */
export const zoomOf = (element: Element) => element.currentCSSZoom ?? 1;

export const inWindow = ({ x, y, width, height }: Box) =>
  width + height > 0 && x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0;

export const encloses = (outer: Box, inner: Box) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  outer.x + outer.width >= inner.x + inner.width &&
  outer.y + outer.height >= inner.y + inner.height;

export function textOf(element: Element, secrets: Secrets): string {
  if (secrets.isField(element)) return element.value ? MASK : "";
  const { value, innerText = element.textContent, alt, placeholder } = element as HTMLInputElement;
  const shown = element.matches("input, textarea, select") ? value || placeholder : innerText;
  const text = shown?.trim() || alt || element.getAttribute("aria-label") || "";
  return clip(secrets.passwordMasker()(text).replace(/\s+/g, " "), LONGEST_TEXT);
}

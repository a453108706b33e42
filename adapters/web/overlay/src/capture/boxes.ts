// Where elements are on the screen, through frames.

import { screenBox } from "../screen";
import { closest, frameOf, parentOf, viewOf } from "../tree";

/** In CSS pixels, from the screen's top left corner. */
export type Box = { x: number; y: number; width: number; height: number };

/** Returns where the content of a frame begins on the screen, and its scale. With no frame, it is the page's. */
export function placeOfContent(frame: Element | undefined): { x: number; y: number; scale: number } {
  if (!frame) {
    const { x, y } = screenBox();
    return { x: -x, y: -y, scale: 1 };
  }
  const { x, y, width } = onScreen(frame.getBoundingClientRect(), frame);
  const scale = width / (frame as HTMLElement).offsetWidth || 1;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return {
    x: x + (frame.clientLeft + parseFloat(paddingLeft)) * scale,
    y: y + (frame.clientTop + parseFloat(paddingTop)) * scale,
    scale,
  };
}

/** Converts a box that is measured in an element's own window. */
export function onScreen({ x, y, width, height }: Box, element: Element): Box {
  const { scale, ...corner } = placeOfContent(frameOf(element));
  return { x: corner.x + x * scale, y: corner.y + y * scale, width: width * scale, height: height * scale };
}

export function boxOf(element: Element): Box {
  const { x, y, width, height } = onScreen(element.getBoundingClientRect(), element);
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

export const wordBox = ({ x, y, width, height }: Box) => `${width}×${height} at ${x},${y}`;

/** An element's own lengths times this are its window's pixels. */
export const zoomOf = (element: Element) => element.currentCSSZoom ?? 1;

export const overlaps = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export const encloses = (outer: Box, inner: Box) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  outer.x + outer.width >= inner.x + inner.width &&
  outer.y + outer.height >= inner.y + inner.height;

/** A styled checkbox is often a clear input over its drawing, so an input's own opacity does not count. */
export function isHidden(element: Element): boolean {
  const faded = (element.localName === "input" && parentOf(element)) || element;
  const frame = frameOf(element);
  return (
    !element.checkVisibility({ visibilityProperty: true }) ||
    (faded.checkVisibility() && !faded.checkVisibility({ opacityProperty: true })) ||
    (frame !== undefined && isHidden(frame))
  );
}

/** Reports whether an element, or a box that moves with it, can be seen on the screen. */
export function isInView(element: Element, box = boxOf(element)): boolean {
  if (isHidden(element) || box.width + box.height === 0 || !overlaps(box, { ...screenBox(), x: 0, y: 0 })) return false;
  // What is taken out of the flow may escape the boxes around it, but not its frame.
  const edge = closest(
    element,
    (outer) => /fixed|absolute/.test(getComputedStyle(outer).position) || clips(outer, box),
  );
  const frame = frameOf(element);
  if (edge && clips(edge, box)) return false;
  if (!frame) return true;
  const { innerWidth: width, innerHeight: height } = viewOf(element);
  return overlaps(box, onScreen({ x: 0, y: 0, width, height }, element)) && isInView(frame, box);
}

/** The overflow of the root and the body is the window's. */
function clips(outer: Element, box: Box): boolean {
  const { overflow, display } = getComputedStyle(outer);
  const cuts = overflow !== "visible" && !/^(inline|contents)$/.test(display) && !outer.matches("html, body");
  return cuts && !overlaps(box, boxOf(outer));
}

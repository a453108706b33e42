// Which element the user means, by the pointer, the keyboard or a region.

import { childrenOf, closest, HOST_TAG, parentOf } from "../tree";
import { boxOf, encloses, type Box } from "./elements";

export function elementAt(x: number, y: number): Element {
  const hit = hitIn(document, x, y) ?? document.body;
  // The paths of an icon mean less than the icon. A chart's parts mean more.
  const icon =
    hit instanceof SVGElement && hit.ownerSVGElement && hit.ownerSVGElement.clientWidth <= LARGEST_ICON
      ? hit.ownerSVGElement
      : undefined;
  return icon ?? untouchableChild(hit, x, y) ?? hit;
}

const LARGEST_ICON = 64;

function hitIn(root: Document | ShadowRoot, x: number, y: number): Element | undefined {
  const hit = root.elementsFromPoint(x, y).find((element) => element.localName !== HOST_TAG);
  const inner = hit?.shadowRoot && hit.shadowRoot !== root ? hitIn(hit.shadowRoot, x, y) : undefined;
  return inner ?? hit;
}

/**
 * Hit tests miss what has `pointer-events: none`, as a disabled button often does. Boxes without text are mostly
 * invisible layers.
 */
function untouchableChild(parent: Element, x: number, y: number): Element | undefined {
  return childrenOf(parent).findLast((child) => {
    const box = boxOf(child);
    const small = box.width * box.height < (innerWidth * innerHeight) / 4;
    return (
      small &&
      encloses(box, { x, y, width: 0, height: 0 }) &&
      getComputedStyle(child).pointerEvents === "none" &&
      isShown(child) &&
      child.textContent
    );
  });
}

function isShown(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** A wrapper with no box of its own is passed over for its children. */
function shownChildren(element: Element): Element[] {
  return childrenOf(element).flatMap((child) => (isShown(child) ? [child] : shownChildren(child)));
}

function shownParent(element: Element): Element | undefined {
  return element === document.body
    ? undefined
    : closest(parentOf(element), (outer) => outer === document.body || isShown(outer));
}

function sibling(element: Element, step: number): Element | undefined {
  const parent = shownParent(element);
  const siblings = parent ? shownChildren(parent) : [];
  return siblings[siblings.indexOf(element) + step];
}

/** Returns the next or the previous element that shows something of its own, in the page's order. */
function nextWithContent(element: Element, step: number): Element | undefined {
  const hasContent = (candidate: Element) =>
    candidate.matches("a, button, input, select, textarea, img, svg, video, canvas, iframe") ||
    [...candidate.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  const below = (outer: Element): Element[] => [outer, ...shownChildren(outer).flatMap(below)];
  const stops = below(closest(element, (outer) => outer.matches("dialog:modal")) ?? document.body).filter(
    (stop) => stop === element || hasContent(stop),
  );
  return stops.at((stops.indexOf(element) + step) % stops.length);
}

/** Returns where a key moves the outline, or nothing if it does not. */
export function moveByKey(from: Element, { key, shiftKey }: KeyboardEvent): Element | undefined {
  if (key === "ArrowUp") return shownParent(from);
  if (key === "ArrowDown") return shownChildren(from)[0];
  if (key === "ArrowLeft") return sibling(from, -1);
  if (key === "ArrowRight") return sibling(from, 1);
  if (key === "Tab") return nextWithContent(from, shiftKey ? -1 : 1);
  return undefined;
}

/** Returns the smallest element around a region, and the outermost ones that lie wholly in it. */
export function elementsOfRegion(region: Box): { around: Element; within: Element[] } {
  const centre = elementAt(region.x + region.width / 2, region.y + region.height / 2);
  const around = closest(centre, (outer) => outer === document.body || encloses(boxOf(outer), region)) ?? document.body;
  const within = (outer: Element): Element[] =>
    shownChildren(outer).flatMap((child) => (encloses(region, boxOf(child)) ? [child] : within(child)));
  return { around, within: within(around) };
}

/** The picker's sheet takes the wheel, so the box under the pointer is scrolled for it. */
export function scrollUnder({ clientX, clientY, deltaX, deltaY }: WheelEvent) {
  const scroller = closest(elementAt(clientX, clientY), (element) => {
    if (element === document.documentElement || !/auto|scroll/.test(getComputedStyle(element).overflow)) return false;
    const room = deltaY > 0 ? element.scrollHeight - element.clientHeight - element.scrollTop : element.scrollTop;
    return Math.abs(deltaX) > Math.abs(deltaY) ? element.scrollWidth > element.clientWidth : room >= 1;
  });
  (scroller ?? window).scrollBy({ left: deltaX, top: deltaY, behavior: "instant" });
}

// Which element the user means, by the pointer, the keyboard or a region.

import { childrenOf, closest, documentIn, frameOf, HOST_TAG, parentOf, viewOf } from "../tree";
import { boxOf, encloses, onScreen, overlaps, placeOfContent, type Box } from "./boxes";

/** The point is on the screen. */
export function elementAt(x: number, y: number): Element {
  const hit = hitIn(document, undefined, x, y) ?? document.body;
  // The paths of an icon mean less than the icon. A chart's parts mean more.
  const drawing = (hit as SVGElement).ownerSVGElement;
  const icon = drawing && drawing.clientWidth <= LARGEST_ICON ? drawing : undefined;
  return icon ?? untouchableChild(hit, x, y) ?? hit;
}

const LARGEST_ICON = 64;

function hitIn(root: Document | ShadowRoot, frame: Element | undefined, x: number, y: number): Element | undefined {
  const { scale, ...corner } = placeOfContent(frame);
  const hits = root.elementsFromPoint((x - corner.x) / scale, (y - corner.y) / scale);
  const hit = hits.find((element) => element.localName !== HOST_TAG);
  if (!hit) return undefined;
  const framed = documentIn(hit);
  if (framed) return hitIn(framed, hit, x, y) ?? hit;
  return (hit.shadowRoot && hit.shadowRoot !== root && hitIn(hit.shadowRoot, frame, x, y)) || hit;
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
  const children = childrenOf(documentIn(element)?.body ?? element);
  return children.flatMap((child) => (isShown(child) ? [child] : shownChildren(child)));
}

function shownParent(element: Element): Element | undefined {
  return element === document.body
    ? undefined
    : closest(
        parentOf(element),
        (outer) => outer === document.body || (isShown(outer) && !outer.matches("html, body")),
      );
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

/**
 * Returns the smallest element around a region. Within it are the outermost elements that lie wholly in the region, and
 * those whose own text the region touches, since a paragraph is mostly wider than its words.
 */
export function elementsOfRegion(region: Box): { around: Element; within: Element[] } {
  const centre = elementAt(region.x + region.width / 2, region.y + region.height / 2);
  const around = closest(centre, (outer) => outer === document.body || encloses(boxOf(outer), region)) ?? document.body;
  const within = (outer: Element): Element[] => [
    ...(touchesText(region, outer) ? [outer] : []),
    ...shownChildren(outer).flatMap((child) => (encloses(region, boxOf(child)) ? [child] : within(child))),
  ];
  return { around, within: within(around) };
}

function touchesText(region: Box, element: Element): boolean {
  const range = new Range();
  return [...element.childNodes].some((node) => {
    if (node.nodeType !== Node.TEXT_NODE || !node.nodeValue?.trim()) return false;
    range.selectNodeContents(node);
    return [...range.getClientRects()].some((line) => overlaps(region, onScreen(line, element)));
  });
}

/** The picker's sheet takes the wheel, so the box or the frame under the pointer is scrolled for it. */
export function scrollFrom(target: Element, { deltaX, deltaY }: WheelEvent) {
  const isRoot = (element: Element) => element === element.ownerDocument.documentElement;
  const hasRoom = ({ scrollHeight, clientHeight, scrollTop, scrollWidth, clientWidth }: Element) => {
    const room = deltaY > 0 ? scrollHeight - clientHeight - scrollTop : scrollTop;
    return Math.abs(deltaX) > Math.abs(deltaY) ? scrollWidth > clientWidth : room >= 1;
  };
  const scroller = closest(target, (element) =>
    isRoot(element)
      ? !frameOf(element) || hasRoom(element.ownerDocument.scrollingElement ?? element)
      : /auto|scroll/.test(getComputedStyle(element).overflow) && hasRoom(element),
  )!;
  (isRoot(scroller) ? viewOf(scroller) : scroller).scrollBy({ left: deltaX, top: deltaY, behavior: "instant" });
}

// Plans a copy of the page that has only what the window shows, in the same places. Copying an element
// costs about a millisecond, during which the page is frozen, so a long page cannot be copied whole.

import { childrenOf } from "../tree";

export type Plan = {
  omitted: Set<Element>;
  /** Styles that a copy needs in order to keep its place. */
  styles: Map<Element, Record<string, string>>;
};

export function planCopy(page: Element): Plan {
  const plan: Plan = { omitted: new Set(), styles: new Map() };
  const shown = new Set<Element>();
  findShown(page, shown);
  for (const element of shown) {
    const children = childrenOf(element);
    if (isStackOfBlocks(element, children)) pinBlocks(element, children, shown, plan);
    else children.filter((child) => !shown.has(child)).forEach((child) => hollow(child, plan));
  }
  return plan;
}

/** Adds the elements that reach into the window, or have a descendant that does. */
function findShown(element: Element, shown: Set<Element>): boolean {
  const childShows = childrenOf(element).map((child) => findShown(child, shown)).includes(true);
  const { top, right, bottom, left, width, height } = element.getBoundingClientRect();
  const shows = childShows || (width + height > 0 && right >= 0 && bottom >= 0 && left <= innerWidth && top <= innerHeight);
  if (shows) shown.add(element);
  return shows;
}

/** A box that is out of sight keeps its size in the copy without its content. An svg may define what others draw. */
function hollow(element: Element, plan: Plan) {
  if (!(element instanceof HTMLElement) || element.matches("option, optgroup")) return;
  const children = childrenOf(element);
  if (/^(inline|contents)$/.test(getComputedStyle(element).display)) children.forEach((child) => hollow(child, plan));
  else children.filter((child) => !definesShapes(child)).forEach((child) => plan.omitted.add(child));
}

const definesShapes = (element: Element) => element.querySelector("symbol, defs") !== null;

const inFlow = ({ display, position }: CSSStyleDeclaration) => display !== "none" && position !== "absolute" && position !== "fixed";

/** Reports whether an element only stacks blocks, at its true size. An ordered list does more: it counts them. */
function isStackOfBlocks(element: Element, children: Element[]): boolean {
  if (!(element instanceof HTMLElement) || element.matches("ol, details, fieldset, button, select") || children.length === 0) return false;
  const { display, columnCount, columnWidth, writingMode } = getComputedStyle(element);
  const plain = /^(block|flow-root)$/.test(display) && columnCount === "auto" && columnWidth === "auto" && writingMode === "horizontal-tb";
  const scaled = Math.abs(element.getBoundingClientRect().height - element.offsetHeight) > 1;
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  const generates = ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none");
  if (!plain || scaled || hasText || generates) return false;
  // Something inline that is out of sight and left out moves nothing, so only the window's own lines rule a stack out.
  return children.every((child) => {
    const style = getComputedStyle(child);
    const { top, bottom } = child.getBoundingClientRect();
    const block = /^(block|flow-root|flex|grid|table|list-item)$/.test(style.display) && style.float === "none";
    return !inFlow(style) || block || (style.display !== "contents" && (bottom < 0 || top > innerHeight));
  });
}

/** Leaves out the blocks that are out of sight, and gives the others the margins that put them where they are. */
function pinBlocks(stack: Element, children: Element[], shown: Set<Element>, plan: Plan) {
  const restyle = (element: Element, style: Record<string, string>) => plan.styles.set(element, { ...plan.styles.get(element), ...style });
  restyle(stack, { display: "flow-root" }); // so that no margin passes through it
  const scrolled = stack === document.scrollingElement ? 0 : stack.scrollTop;
  let edge = stack.getBoundingClientRect().top + stack.clientTop + parseFloat(getComputedStyle(stack).paddingTop) - scrolled;
  for (const child of children) {
    if (!shown.has(child) && !definesShapes(child)) {
      plan.omitted.add(child);
      continue;
    }
    const style = getComputedStyle(child);
    if (!inFlow(style)) continue;
    const { top, height } = child.getBoundingClientRect();
    const margin = top - shiftOf(style) - edge;
    restyle(child, { marginBlock: `${margin}px 0` });
    edge += margin + (style.transform === "none" ? height : ((child as HTMLElement).offsetHeight ?? height));
  }
}

/** Returns how far below its place in the flow an element is drawn. The copy shifts it by as much again. A sticky one is put where it sticks. */
function shiftOf(style: CSSStyleDeclaration): number {
  const relative = style.position === "relative" ? parseFloat(style.top) || 0 : 0;
  return relative + new DOMMatrix(style.transform).f + (parseFloat(style.translate.split(" ")[1]) || 0);
}

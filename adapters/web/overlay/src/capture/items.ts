// The copy of a grid, a flex box, or a wall of floats or inline blocks.

import { childrenOf } from "../tree";
import { contentCorner, flowBox, holdsOnlyElements, inFlow, type Plan } from "./plan";

/** With fewer items out of sight, the element keeps its own layout, which is the truest. */
const WORTH_PINNING = 10;

/**
 * Leaves out the items that are out of sight. The others all go in one cell of a grid, with the margins that put them
 * where they are. It reports whether it did.
 */
export function pinItems(container: Element, children: Element[], style: CSSStyleDeclaration, plan: Plan): boolean {
  const hasItems = /flex|grid/.test(style.display);
  const unseen = children.filter((child) => !plan.shown.has(child));
  // A subgrid's own container may be about to lose its tracks.
  const wanted =
    unseen.length >= WORTH_PINNING || `${style.gridTemplateColumns} ${style.gridTemplateRows}`.includes("subgrid");
  if (!wanted || !(hasItems || /^(block|flow-root)$/.test(style.display)) || !holdsOnlyElements(container, style))
    return false;
  const items = shownItems(children, plan).filter((item) => inFlow(getComputedStyle(item)));
  if (!hasItems && !items.every(isAtomic)) return false;

  plan.restyle(container, { display: style.display.startsWith("inline") ? "inline-grid" : "grid", ...ONE_CELL });
  for (const child of unseen) plan.omit(child);
  const corner = contentCorner(container, style);
  const rtl = style.direction === "rtl";
  const room = container.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  for (const item of items) {
    const { x, y, width } = flowBox(item, getComputedStyle(item));
    const left = x - corner.x;
    const margin = `${y - corner.y}px ${rtl ? room - left - width : 0}px 0 ${rtl ? 0 : left}px`;
    plan.restyle(item, { gridArea: "1 / 1", placeSelf: "start", margin });
  }
  return true;
}

const ONE_CELL = { gridTemplate: "100% / 100%", placeContent: "normal", gap: "0" };

/** An element with no box of its own lends its children. */
function shownItems(children: Element[], plan: Plan): Element[] {
  return children.flatMap((child) => {
    if (getComputedStyle(child).display === "contents")
      return plan.shown.has(child) ? shownItems(childrenOf(child), plan) : [];
    return plan.shown.has(child) ? [child] : [];
  });
}

function isAtomic(item: Element): boolean {
  const { display, float } = getComputedStyle(item);
  return display.startsWith("inline-") || float !== "none" || item.matches("img, svg, canvas, video");
}

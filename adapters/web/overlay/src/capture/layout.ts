// Plans a copy of the page that has only what the window shows, in the same places. Copying an element costs about
// a millisecond, and asking where it is a thousandth of that.

import { childrenOf, isHTML, viewOf } from "../tree";
import { pinBlocks } from "./blocks";
import { pinItems } from "./items";
import { Plan } from "./plan";
import { spaceRows } from "./rows";

export function planCopy(page: Element): Plan {
  const plan = new Plan();
  const { innerWidth, innerHeight } = viewOf(page);
  findShown(page, plan.shown, innerWidth, innerHeight);
  for (const element of plan.shown) {
    const children = childrenOf(element);
    const style = getComputedStyle(element);
    numberItems(element, children, plan);
    if (element.matches("select") && (element as HTMLSelectElement).size <= 1 && !element.matches("[multiple]")) {
      for (const option of element.querySelectorAll("option:not(:checked)")) plan.omitted.add(option);
      continue;
    }
    const planned =
      spaceRows(children, style, plan) ||
      pinBlocks(element, children, style, plan) ||
      pinItems(element, children, style, plan);
    if (!planned) hollowUnseen(children, style, plan);
  }
  return plan;
}

/** Adds the elements that reach into the window, or have a descendant that does. Anything may have a fixed one. */
function findShown(element: Element, shown: Set<Element>, windowWidth: number, windowHeight: number): boolean {
  let shows = false;
  for (const child of childrenOf(element)) shows = findShown(child, shown, windowWidth, windowHeight) || shows;
  if (!shows) {
    const { top, right, bottom, left, width, height } = element.getBoundingClientRect();
    shows = top <= windowHeight && bottom >= 0 && right >= 0 && left <= windowWidth && width + height > 0;
  }
  if (shows) shown.add(element);
  return shows;
}

/** An ordered list counts its items, and the copy has only some. */
function numberItems(list: Element, children: Element[], plan: Plan) {
  if (list.children.length === 0 || !list.matches("ol, ul")) return;
  const items = children.filter((child) => child.localName === "li" && child.checkVisibility());
  const { reversed, start = 1 } = list as HTMLOListElement;
  let number = reversed && !list.hasAttribute("start") ? items.length : start;
  for (const item of items) {
    if (item.hasAttribute("value")) number = (item as HTMLLIElement).value;
    if (plan.shown.has(item)) plan.attributes.set(item, { value: String(number) });
    number += reversed ? -1 : 1;
  }
}

/** Where each child may move the others, all stay, but for those that have no box, or follow the last line in sight. */
function hollowUnseen(
  children: Element[],
  { display, writingMode, columnCount, columnWidth }: CSSStyleDeclaration,
  plan: Plan,
) {
  const inLines =
    /^(block|flow-root|list-item)$/.test(display) &&
    `${writingMode} ${columnCount} ${columnWidth}` === "horizontal-tb auto auto";
  const last = children.findLastIndex((child) => plan.shown.has(child));
  children.forEach((child, index) => {
    if (plan.shown.has(child)) return;
    const below =
      inLines && index > last + 1 && children[index - 1].getBoundingClientRect().top > viewOf(child).innerHeight;
    if (below || (isHTML(child) && getComputedStyle(child).display === "none")) plan.omit(child);
    else plan.hollow(child);
  });
}

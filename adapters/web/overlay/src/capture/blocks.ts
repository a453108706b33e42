// The copy of a stack of blocks.

import { viewOf } from "../tree";
import { contentCorner, flowBox, holdsOnlyElements, inFlow, type Plan } from "./plan";

/**
 * If an element only stacks blocks, this leaves out those that are out of sight, and gives the others the margins
 * that put them where they are. It reports whether it did.
 */
export function pinBlocks(stack: Element, children: Element[], style: CSSStyleDeclaration, plan: Plan): boolean {
  const isStack = /^(block|flow-root)$/.test(style.display) && children.length > 0 && holdsOnlyElements(stack, style);
  if (!isStack || !children.every(standsAlone)) return false;
  plan.restyle(stack, { display: "flow-root" }); // so that no margin passes through it
  let edge = contentCorner(stack, style).y;
  for (const child of children) {
    if (!plan.shown.has(child)) {
      plan.omit(child);
      continue;
    }
    const childStyle = getComputedStyle(child);
    if (!inFlow(childStyle)) continue;
    const { y, height } = flowBox(child, childStyle);
    plan.restyle(child, { marginBlock: `${y - edge}px 0` });
    edge = y + height;
  }
  return true;
}

/**
 * Something inline that is out of sight and left out moves nothing, so only the window's own lines rule a stack out.
 */
function standsAlone(child: Element): boolean {
  const style = getComputedStyle(child);
  const { top, bottom } = child.getBoundingClientRect();
  if (bottom < 0 || top > viewOf(child).innerHeight) return true;
  return (
    !inFlow(style) || (/^(block|flow-root|flex|grid|table|list-item)$/.test(style.display) && style.float === "none")
  );
}

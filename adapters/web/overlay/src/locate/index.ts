// Finds where an element is written. A line is given only once it is known to be right.

import { parentOf } from "../tree";
import { astroStamp } from "./astro";
import type { Origin } from "./origin";
import { fiberOf, stampOf } from "./quick";

export async function locate(element: Element): Promise<Origin> {
  const own = await ownOrigin(element);
  const parent = parentOf(element);
  if (own.source || own.usedAt || own.inside || !parent) return own;
  const outer = await locate(parent);
  return { component: own.component ?? outer.component, inside: outer.source ?? outer.usedAt ?? outer.inside };
}

async function ownOrigin(element: Element): Promise<Origin> {
  // These read a framework's private fields, which any version may change.
  const found = await frameworkOrigin(element).catch(() => undefined);
  const stamp = stampOf(element);
  return stamp ? { ...found, source: stamp, inside: undefined } : { ...found };
}

/** Each locator is loaded once an element shows that the page needs it. */
async function frameworkOrigin(element: Element): Promise<Origin | undefined> {
  const fiber = fiberOf(element);
  if (fiber) return (await import("./react")).reactOrigin(fiber);
  if ("__svelte_meta" in element) return (await import("./svelte")).svelteOrigin(element);
  if ("__vnode" in element) return (await import("./vue")).vueOrigin(element);
  const astro = astroStamp(element);
  if (astro) return (await import("./astroline")).astroOrigin(element, astro);
  const comments = commentsBefore(element);
  if (!comments.some(({ data }) => /^\s*(BEGIN |<[A-Z])/.test(data))) return undefined;
  return (await import("./comments")).commentedOrigin(element, comments);
}

/** Returns the comments that come before an element in the document, in order. */
function commentsBefore(element: Element): Comment[] {
  if (element.getRootNode() !== element.ownerDocument) return [];
  const walker = document.createTreeWalker(element.ownerDocument, NodeFilter.SHOW_COMMENT);
  walker.currentNode = element;
  const comments: Comment[] = [];
  while (walker.previousNode()) comments.push(walker.currentNode as Comment);
  return comments.reverse();
}

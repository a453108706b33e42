// Reads what the development server has noted on an element. It is quick enough for every click, and needs no request,
// so it still works for a click that removes the element or leaves the page.

import { windows } from "../windows";
import { astroStamp } from "./astro";
import { JSX_SITES_KEY } from "./jsxsites";
import type { Origin } from "./origin";
import type { Fiber } from "./reactdebug";

/** Attributes in which build tools stamp `file:line:column`. */
const STAMPS = ["data-source-loc", "data-v-inspector", "data-insp-path"];

export const stampOf = (element: Element) =>
  STAMPS.map((name) => element.getAttribute(name)).find(Boolean) ?? undefined;

export const recordedSite = (props: unknown): string | undefined =>
  windows()
    .map((view: any) => view[Symbol.for(JSX_SITES_KEY)]?.get(props))
    .find(Boolean);

export const fiberOf = (element: any): Fiber =>
  element[Object.keys(element).find((name) => name.startsWith("__reactFiber$"))!];

/** React keeps two copies of each fiber, and a reference may be to the outdated one. This returns the one on screen. */
export function committed(fiber: Fiber): Fiber {
  if (!fiber.return) return fiber.stateNode?.current ?? fiber;
  for (let child = committed(fiber.return).child; child; child = child.sibling) {
    if (child === fiber || child === fiber.alternate) return child;
  }
  return fiber;
}

/** Under `asChild` a fiber shows a copy of its parent's child, and only the original is on record. */
function siteOf(fiber: Fiber): string | undefined {
  const own = recordedSite(committed(fiber).memoizedProps);
  const child = !own && fiber.return && committed(fiber.return).memoizedProps?.children;
  return own ?? recordedSite(child?.type === fiber.elementType && child?.props);
}

/** Svelte's and Astro's lines need a check against the file, so here they give the file alone. */
export function quickOrigin(element: Element): Origin {
  const fiber = fiberOf(element);
  let usedAt: string | undefined;
  for (let owner = fiber?._debugOwner; owner && !usedAt; owner = owner._debugOwner) usedAt = siteOf(owner);
  const file = (element as any).__svelte_meta?.loc?.file ?? astroStamp(element)?.file;
  return { source: stampOf(element) ?? (fiber && siteOf(fiber)) ?? file, usedAt };
}

// Finds where an element is written. A line is given only once it is known to be right.

import { parentOf } from "../tree";
import { reactOrigin } from "./react";
import { svelteOrigin } from "./svelte";
import { vueOrigin } from "./vue";

export type Origin = {
  component?: string;
  /** `file:line`, or the file alone. */
  source?: string;
  /** Where the component is used. For a library's element, this is the nearest line of the app's own. */
  usedAt?: string;
  /** With neither of those, the source of the nearest element around it that has one. */
  inside?: string;
};

/** Attributes in which build tools stamp `file:line:column`. */
const STAMPS = ["data-source-loc", "data-v-inspector", "data-insp-path"];

export async function locate(element: Element): Promise<Origin> {
  const own = await ownOrigin(element);
  const parent = parentOf(element);
  if (own.source || own.usedAt || !parent) return own;
  const outer = await locate(parent);
  return { component: own.component ?? outer.component, inside: outer.source ?? outer.usedAt ?? outer.inside };
}

async function ownOrigin(element: Element): Promise<Origin> {
  // These read a framework's private fields, which any version may change.
  const found = await frameworkOrigin(element).catch(() => undefined);
  const stamp = STAMPS.map((name) => element.getAttribute(name)).find(Boolean);
  return { ...found, source: stamp ?? found?.source };
}

async function frameworkOrigin(element: Element): Promise<Origin | undefined> {
  return (await reactOrigin(element)) ?? (await svelteOrigin(element)) ?? vueOrigin(element);
}

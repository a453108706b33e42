// Selectors that a person can read, and that outlive an edit. Of attributes they use only a field's name, since
// another may hold its value.

import { documentIn, frameOf } from "../tree";

/** Joins the selectors of a shadow root's host, or a frame, and of an element inside it. */
export const INTO = ">>>";
const MOST_CLASSES = 2;

/** A generated name changes with an edit, and one that needs escapes is hard to read. */
const isPlain = (name: string) => /^[a-z][\w-]*$/i.test(name) && !/^(svelte|css|sc|jsx)-|_r_/.test(name);

/** Returns a selector that matches this element alone. */
export function selectorOf(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  let selector = stepTo(element);
  for (
    let outer = element.parentElement;
    outer && root.querySelectorAll(selector).length > 1;
    outer = outer.parentElement
  ) {
    selector = `${stepTo(outer)} > ${selector}`;
  }
  const host = root === element.ownerDocument ? frameOf(element) : (root as ShadowRoot).host;
  if (!host) return selector;
  const anchor = root.querySelectorAll(selector).length > 1 ? ":host > " : "";
  return `${selectorOf(host)} ${INTO} ${anchor}${selector}`;
}

/** Tells an element from its siblings. */
function stepTo(element: Element): string {
  const id = element.getAttribute("id") ?? ""; // a form's field may hide the property
  const classes = [...element.classList].filter(isPlain).slice(0, MOST_CLASSES);
  const name = (element.matches("input, select, textarea") && element.getAttribute("name")) || "";
  const marks = isPlain(name) ? `[name="${name}"]` : classes.map((each) => `.${each}`).join("");
  const step = CSS.escape(element.localName) + (isPlain(id) ? `#${id}` : marks);
  const siblings = [...(element.parentNode?.children ?? [])];
  const alike = siblings.some((sibling) => sibling !== element && sibling.matches(step));
  return alike ? `${step}:nth-child(${siblings.indexOf(element) + 1})` : step;
}

/** It throws if the selector is not valid. */
export function findAll(selector: string, root = document): Element[] {
  const [first, ...inner] = selector.split(INTO);
  const inside = (hosts: Element[], part: string) =>
    hosts.flatMap((host) => [...((host.shadowRoot ?? documentIn(host))?.querySelectorAll(part) ?? [])]);
  return inner.reduce(inside, [...root.querySelectorAll(first)]);
}

/** Returns the elements that differ from a selector's own only in their place among their siblings. */
export const findAlike = (selector: string) => findAll(selector.replace(/:nth-child\(\d+\)/g, ""));

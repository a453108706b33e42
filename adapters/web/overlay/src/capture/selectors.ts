// Selectors that a person can read, and that outlive an edit. They use no attribute, since one may hold a field's
// value.

/** Joins the selectors of a shadow root's host and of an element inside it. */
const INTO_SHADOW = ">>>";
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
  if (!(root instanceof ShadowRoot)) return selector;
  const anchor = root.querySelectorAll(selector).length > 1 ? ":host > " : "";
  return `${selectorOf(root.host)} ${INTO_SHADOW} ${anchor}${selector}`;
}

/** Tells an element from its siblings. */
function stepTo(element: Element): string {
  const id = element.getAttribute("id") ?? ""; // a form's field may hide the property
  const classes = [...element.classList].filter(isPlain).slice(0, MOST_CLASSES);
  const step = CSS.escape(element.localName) + (isPlain(id) ? `#${id}` : classes.map((name) => `.${name}`).join(""));
  const siblings = [...(element.parentNode?.children ?? [])];
  const alike = siblings.some((sibling) => sibling !== element && sibling.matches(step));
  return alike ? `${step}:nth-child(${siblings.indexOf(element) + 1})` : step;
}

/** It throws if the selector is not valid. */
export function findAll(selector: string): Element[] {
  const [first, ...inner] = selector.split(INTO_SHADOW);
  const inShadowOf = (hosts: Element[], part: string) =>
    hosts.flatMap((host) => [...(host.shadowRoot?.querySelectorAll(part) ?? [])]);
  return inner.reduce(inShadowOf, [...document.querySelectorAll(first)]);
}

/** Returns the elements that differ from a selector's own only in their place among their siblings. */
export const findAlike = (selector: string) => findAll(selector.replace(/:nth-child\(\d+\)/g, ""));

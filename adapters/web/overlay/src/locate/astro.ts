// Astro stamps each element with its file and line, and its toolbar removes the stamps soon after.

/**
 * It must run before the toolbar does. The Vite plugin runs it from its text, so it may use nothing else in this file.
 */
export function keepAstroStamps() {
  const key = Symbol.for("aiui.astroStamps");
  if (key in globalThis) return;
  const kept = new WeakMap<Node, Record<string, string>>();
  Object.assign(globalThis, { [key]: kept });
  new MutationObserver((changes) => {
    for (const { target, attributeName, oldValue } of changes) {
      if (oldValue) kept.set(target, { ...kept.get(target), [attributeName!]: oldValue });
    }
  }).observe(document, {
    subtree: true,
    attributeOldValue: true,
    attributeFilter: ["data-astro-source-file", "data-astro-source-loc"],
  });
}

/** The place is `line:column`, both from 1. */
export type AstroStamp = { file: string; place: string };

export function astroStamp(element: Element): AstroStamp | undefined {
  const kept = (element.ownerDocument.defaultView as any)?.[Symbol.for("aiui.astroStamps")]?.get(element);
  const read = (name: string) => element.getAttribute(name) ?? kept?.[name];
  const [file, place] = [read("data-astro-source-file"), read("data-astro-source-loc")];
  return file && place ? { file, place } : undefined;
}

// Astro stamps each element with its file and line, and its toolbar removes the stamps soon after.

/** It must run before the toolbar does. The Vite plugin runs it from its text, so it may use nothing else in this file. */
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

export function astroSite(element: Element): { file: string; line: number } | undefined {
  const kept = (globalThis as any)[Symbol.for("aiui.astroStamps")]?.get(element);
  const [file, place] = ["data-astro-source-file", "data-astro-source-loc"].map((name) => element.getAttribute(name) ?? kept?.[name]);
  return file && place ? { file, line: parseInt(place) } : undefined;
}

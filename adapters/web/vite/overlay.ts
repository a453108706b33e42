// Serves the overlay, and adds it to each page.

import type { Plugin, ResolvedConfig } from "vite";
import { serveOverlay } from "../dev/files";
import { parseShortcut } from "../overlay/src/loader/shortcut";
import { inDevelopment, routeOf } from "./routes";

export function overlayPlugin({ key, side }: { key?: string; side?: string }): Plugin {
  if (key !== undefined) parseShortcut(key); // a bad key fails here, where its author is looking
  let config: ResolvedConfig;

  function scriptAttributes(): Record<string, string> {
    const settings = { "data-key": key, "data-side": side, "data-root": config.root, "data-discovery": routeOf(config, "session") };
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    return { src: routeOf(config, "overlay.js"), ...Object.fromEntries(given) };
  }

  return {
    name: "aiui:overlay",
    apply: inDevelopment,
    configResolved(resolved) {
      config = resolved;
    },
    configureServer({ middlewares }) {
      middlewares.use(routeOf(config, ""), serveOverlay);
    },
    // The script comes first, so that it sees the errors of the app's start.
    transformIndexHtml: () => [{ tag: "script", attrs: scriptAttributes(), injectTo: "head-prepend" }],
    // SvelteKit and its kind have no index.html, but their pages load Vite's client.
    transform(code, id) {
      if (!/\/dist\/client\/client\.mjs($|\?)/.test(id) || !code.includes("createHotContext")) return undefined;
      return { code: `${code}\n(${addScript})(${JSON.stringify(scriptAttributes())});\n`, map: null };
    },
  };
}

/** Runs in the browser, from its text, so it may use nothing else in this file. */
function addScript(attributes: Record<string, string>) {
  if (typeof document === "undefined" || document.querySelector(`script[src="${attributes.src}"]`)) return;
  const script = document.createElement("script");
  for (const [name, value] of Object.entries(attributes)) script.setAttribute(name, value);
  document.head.append(script);
}

// Serves the overlay from the package, so that it loads with no session, and adds it to each page.

import { readFile } from "node:fs/promises";
import type { Plugin, ResolvedConfig } from "vite";
import { parseShortcut } from "../overlay/src/loader/shortcut";
import { inDevelopment, routeOf } from "./routes";

const FILES = ["overlay.js", "overlay-panel.js"];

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
      for (const name of FILES) {
        middlewares.use(routeOf(config, name), (_, response, next) => {
          const headers = { "Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "no-cache" };
          readFile(new URL(name, import.meta.url)).then((script) => response.writeHead(200, headers).end(script), next);
        });
      }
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

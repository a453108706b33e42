// Serves the overlay, and adds it to each page.

import { fileURLToPath } from "node:url";
import type { Plugin, ResolvedConfig } from "vite";
import { serveOverlay } from "../dev/files";
import { addScript, attributesOf, type Look } from "../dev/script";
import { FAULTS_KEY } from "../overlay/src/faults";
import { keepAstroStamps } from "../overlay/src/locate/astro";
import { TYPING_PAUSE_KEY } from "../overlay/src/typing";
import { reportErrors, spareTyping } from "./page";
import { addRoutes, folderOf, folderUrlCode, inDevelopment } from "./routes";

export function overlayPlugin(look: Look): Plugin {
  const given = attributesOf(look);
  const dist = fileURLToPath(new URL(".", import.meta.url));
  let config: ResolvedConfig;
  const attributes = () => ({ ...given, "data-root": config.root, "data-vite": "" });

  const plugin: Plugin = {
    name: "aiui:overlay",
    apply: inDevelopment,
    configResolved: {
      order: "pre",
      handler(resolved) {
        config = resolved;
        // SvelteKit has no index.html, and warns of each plugin that would change one.
        if (config.plugins.some(({ name }) => name.startsWith("vite-plugin-sveltekit")))
          delete plugin.transformIndexHtml;
      },
    },
    // The script comes first, so that it sees the errors of the app's start.
    transformIndexHtml() {
      const folder = folderOf(config);
      const attrs = { src: `${folder}overlay.js`, "data-discovery": `${folder}session`, ...attributes() };
      return [{ tag: "script", attrs, injectTo: "head-prepend" }];
    },
    configureServer: (server) =>
      addRoutes(server, /^overlay/, (name, _, response) => serveOverlay(dist, name, response)),
    // The pages of SvelteKit, Astro or a backend do not come from an index.html, but they load Vite's client.
    transform(code, id) {
      if (!/\/dist\/client\/client\.mjs($|\?)/.test(id) || !code.includes("createHotContext")) return undefined;
      const added = `if (typeof document !== "undefined") {
        (${keepAstroStamps})();
        const hot = createHotContext("/@aiui");
        (${spareTyping})(hot, "${TYPING_PAUSE_KEY}");
        (${reportErrors})(hot, "${FAULTS_KEY}", ${JSON.stringify(config.root)});
        (${addScript})(${folderUrlCode(config)}, ${JSON.stringify(attributes())});
      }`;
      return { code: `${code}\n${added}\n`, map: null };
    },
  };
  return plugin;
}

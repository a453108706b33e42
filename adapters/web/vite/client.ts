// Lets the app import the client with no url.

import { fileURLToPath } from "node:url";
import type { Plugin, ResolvedConfig } from "vite";
import { DISCOVERY_KEY } from "../client/src/internal";
import { folderUrlCode, isDevelopment } from "./routes";

const PACKAGE = "aiui-claude-channel-client";
const WRAPPER = `\0${PACKAGE}`;

export function clientPlugin(): Plugin {
  const client = fileURLToPath(new URL("client.js", import.meta.url)).replaceAll("\\", "/");
  let config: ResolvedConfig;
  return {
    name: "aiui:client",
    enforce: "pre",
    // Vite would otherwise load the package without asking this plugin.
    config: () => ({ optimizeDeps: { exclude: [PACKAGE] }, ssr: { noExternal: [PACKAGE] } }),
    configResolved(resolved) {
      config = resolved;
    },
    resolveId: (id) => (id === PACKAGE ? WRAPPER : undefined),
    load(id, options) {
      if (id !== WRAPPER) return undefined;
      const discovery = isDevelopment(config) && !options?.ssr && `${folderUrlCode(config)} + "session"`;
      return `globalThis[Symbol.for("${DISCOVERY_KEY}")] = ${discovery};\nexport * from ${JSON.stringify(client)};\n`;
    },
  };
}

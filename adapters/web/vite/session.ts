// Lets pages find their session, and keeps its attachments from them.

import type { Plugin } from "vite";
import { sessionHandler } from "../dev/session";
import { addRoutes, isDevelopment } from "./routes";

const ATTACHMENTS = "**/.aiui-cache/**";

export function sessionPlugin(tag: string | undefined): Plugin {
  return {
    name: "aiui:session",
    apply: "serve",
    // A stored attachment, such as an HTML file, must not make the page reload.
    config: ({ server }) => (server?.watch === null ? undefined : { server: { watch: { ignored: [ATTACHMENTS] } } }),
    configureServer(server) {
      server.middlewares.use((request, response, next) => {
        if (!namesAttachments(request.url ?? "")) return next();
        response
          .writeHead(403, { "Content-Type": "text/plain" })
          .end(".aiui-cache holds private attachments, and is not served");
      });
      if (!isDevelopment(server.config)) return undefined;
      const serveSession = sessionHandler(server.config.root, tag);
      return addRoutes(server, /^session$/, (_, request, response) => serveSession(request, response));
    },
  };
}

/** Vite's own fs.deny will not do: setting it drops Vite's defaults, and it is off wherever fs.strict is. */
function namesAttachments(url: string): boolean {
  const path = url.split("?")[0].replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return path.toLowerCase().includes(".aiui-cache");
}

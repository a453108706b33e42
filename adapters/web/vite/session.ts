// Tells a page where its project's session is. The page then connects by itself, so the server's guard sees its true origin.

import type { IncomingMessage } from "node:http";
import type { Plugin } from "vite";
import type { Discovered } from "../client/src/discovery";
import { fitEqually, sessionsFor, urlOf, type Entry } from "./registry";
import { isDevelopment, routeOf } from "./routes";

const ATTACHMENTS = "**/.aiui-cache/**";

export function sessionPlugin(tag: string | undefined): Plugin {
  /** The last choice. It is kept while it runs, so that a second session in the folder does not split a page's conversation. */
  let chosen: Entry | undefined;

  async function discover(request: IncomingMessage, root: string): Promise<Discovered> {
    if (!/^(::ffff:)?127\.|^::1$/.test(request.socket.remoteAddress ?? "")) {
      return { error: "a session takes prompts only from its own machine: open this page there, at localhost" };
    }
    const sessions = (await sessionsFor(root)).filter((entry) => tag === undefined || entry.tag === tag);
    chosen = sessions.find((entry) => entry.pid === chosen?.pid && fitEqually(entry, sessions[0])) ?? sessions[0];
    if (chosen) return { url: urlOf(chosen) };
    const which = tag === undefined ? "no session" : `no session with the tag "${tag}"`;
    return { error: `${which} is running in ${root}: start one there with aiui-claude-channel claude` };
  }

  return {
    name: "aiui:session",
    apply: "serve",
    // A stored attachment, such as an HTML file, must not make the page reload.
    config: () => ({ server: { watch: { ignored: [ATTACHMENTS] } } }),
    configureServer({ config, middlewares }) {
      middlewares.use((request, response, next) => {
        if (!namesAttachments(request.url ?? "")) return next();
        response.writeHead(403, { "Content-Type": "text/plain" }).end(".aiui-cache holds private attachments, and is not served");
      });
      if (!isDevelopment(config)) return;
      middlewares.use(routeOf(config, "session"), async (request, response) => {
        const found = await discover(request, config.root).catch((error) => ({ error: `the registry cannot be read: ${error.message}` }));
        // Having no session is normal, and an error status would fill the browser's console.
        response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" }).end(JSON.stringify(found));
      });
    },
  };
}

/** Vite's own fs.deny will not do: setting it drops Vite's defaults, and it is off wherever fs.strict is. */
function namesAttachments(url: string): boolean {
  const path = url.split("?")[0].replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return path.toLowerCase().includes(".aiui-cache");
}

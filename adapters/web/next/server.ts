// A small loopback server inside `next dev`, which gives pages the overlay, the session and their exceptions.
// Pages call it directly. Behind a rewrite, an auth middleware would catch them, and every caller would seem local.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { serveOverlay } from "../dev/files";
import { sessionHandler } from "../dev/session";
import { recordExceptions } from "./exceptions";
import { isAllowed } from "./origins";

/** Below the ports that systems hand out, and apart from those of sessions and proxies. */
const FIRST_PORT = 18_000;
const PORTS = 2000;

/** Returns the URL of the server's folder. Next reads its config twice, and may load this module anew each time. */
export function startServer(root: string, tag: string | undefined, allowedDevOrigins: string[]): Promise<string> {
  const key = Symbol.for("aiui.nextServers");
  (globalThis as any)[key] ??= {};
  const started: Record<string, Promise<string>> = (globalThis as any)[key];
  started[root] ??= listen(root, handler(root, tag, allowedDevOrigins));
  return started[root];
}

/** The address is compiled into the app. So a project keeps its port where it can, and Next keeps its cache. */
async function listen(root: string, handle: ReturnType<typeof handler>): Promise<string> {
  const server = createServer(handle).unref();
  const listenOn = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const ownPort = FIRST_PORT + (createHash("sha256").update(root).digest().readUInt32BE() % PORTS);
  await listenOn(ownPort).catch(() => listenOn(0));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/@aiui/`;
}

function handler(root: string, tag: string | undefined, allowedDevOrigins: string[]) {
  const serveSession = sessionHandler(root, tag);
  const exceptionsOf = recordExceptions(root);
  return async (request: IncomingMessage, response: ServerResponse) => {
    const { host, origin } = request.headers;
    if (host !== `127.0.0.1:${request.socket.localPort}` || (origin && !isAllowed(origin, allowedDevOrigins))) {
      return void response.writeHead(403).end("this page is not on localhost, nor in allowedDevOrigins");
    }
    if (origin) response.setHeader("Access-Control-Allow-Origin", origin).setHeader("Vary", "Origin");
    // An app's tracing may add headers to our requests.
    response.setHeader("Access-Control-Allow-Headers", "*");
    if (request.method === "OPTIONS") return void response.writeHead(204).end();
    const [, name = "", query] = /^\/@aiui\/([^?]*)(.*)/.exec(request.url ?? "") ?? [];
    if (name === "session") return void serveSession(request, response);
    if (name !== "exceptions") return void serveOverlay(__dirname, name, response);
    const asked = new URLSearchParams(query);
    const [path, since] = [asked.get("path") ?? "", Number(asked.get("since"))];
    response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" });
    response.end(JSON.stringify(origin ? await exceptionsOf(new URL(origin).host, path, since) : []));
  };
}

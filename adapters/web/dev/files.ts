// Serves the overlay from the package, so that it loads with no session.

import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";

/** The loader, the panel, and the parts that load by need, whose names change with their content. */
const OVERLAY_FILE = /^\/(overlay[\w-]*\.js)(\?|$)/;

/** Calls `next` for any other URL. The files lie beside the bundle that this code is in. */
export function serveOverlay(request: IncomingMessage, response: ServerResponse, next: () => void) {
  const name = OVERLAY_FILE.exec(request.url ?? "")?.[1];
  if (!name) return next();
  const headers = { "Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "no-cache" };
  readFile(new URL(name, import.meta.url)).then((script) => response.writeHead(200, headers).end(script), () => next());
}

// Serves the overlay from the package, so that it loads with no session.

import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { join } from "node:path";

/** The loader, the panel, and the parts that load by need. */
const OVERLAY_FILE = /^overlay[\w-]*\.js$/;

/** Answers with one of the overlay's files in the package's `dist` folder, or with 404. */
export async function serveOverlay(dist: string, name: string, response: ServerResponse) {
  const script = OVERLAY_FILE.test(name) && (await readFile(join(dist, name)).catch(() => undefined));
  const headers = { "Content-Type": "text/javascript; charset=utf-8", "Cache-Control": "no-cache" };
  if (script) response.writeHead(200, headers).end(script);
  else response.writeHead(404).end();
}

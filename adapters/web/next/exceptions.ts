// Keeps the latest exceptions of Next's server, and tells each page of those that it caused.

import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { inspect, stripVTControlCharacters } from "node:util";
import type { Fault } from "../overlay/src/faults";
import { editedAt, lastEditIn } from "./edits";
import { watchRequests, type PageRequest } from "./requests";

type Recorded = { fault: Fault; file?: string; at: number; request: PageRequest };

const KEPT = 50;

/**
 * Returns a function that gives the exceptions of the page at a host and path, since a time. An exception stands until
 * the code is edited, or the same GET succeeds. If it is not mended by then, it is thrown again.
 */
export function recordExceptions(root: string): (host: string, path: string, since: number) => Promise<Fault[]> {
  let recorded: Recorded[] = [];
  watchRequests({
    threw(request, error) {
      const { site, file, text } = describe(error, root);
      const fault: Fault = { kind: "exception", site, text: `${lineOf(request)}\n${text}` };
      recorded = [...recorded, { fault, file, at: Date.now(), request }].slice(-KEPT);
    },
    succeeded(request) {
      if (request.method === "GET") recorded = recorded.filter((record) => lineOf(record.request) !== lineOf(request));
    },
  });
  return async (host, path, since) => {
    const own = recorded.filter(
      ({ request, at }) => request.headers.host === host && pagesOf(request).includes(path) && at >= since,
    );
    if (own.length === 0) return [];
    // The file that threw may lie in another package of the workspace.
    const edits = await Promise.all([lastEditIn(root), ...own.flatMap(({ file }) => (file ? editedAt(file) : []))]);
    return own.filter(({ at }) => edits.every((edit) => Math.floor(edit) <= at)).map(({ fault }) => fault);
  };
}

/** Next's router adds the parameter _rsc when it asks for a page. */
const lineOf = ({ method, url }: PageRequest) => `${method} ${url.replace(/[?&]_rsc(=[^&]*)?$/, "")}`;

/** A page causes its own request, and those that it makes. A link that is followed is another page's request. */
function pagesOf({ url, headers }: PageRequest): string[] {
  const referer = String(headers.referer);
  const made = headers["sec-fetch-dest"] !== "document" && URL.canParse(referer);
  return [url.split("?")[0], ...(made ? [new URL(referer).pathname] : [])];
}

/** An error's stack points at chunks. Next has `inspect` map it to the sources, and add an excerpt. */
function describe(error: unknown, root: string): { text: string; site?: string; file?: string } {
  // Deeper down, an HTTP library's errors hold headers and bodies.
  const text = stripVTControlCharacters(inspect(error, { depth: 0 }));
  for (const [, path, line] of text.matchAll(/^ +at (?:async )?(?:.*? \()?(.+):(\d+):\d+\)?(?: \{)?$/gm)) {
    const file = resolve(root, path);
    if (/node_modules|\.next/.test(path) || !existsSync(file)) continue;
    return { text, file, site: `${relative(root, file).replaceAll("\\", "/")}:${line}` };
  }
  return { text };
}

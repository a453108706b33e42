// Keeps the latest exceptions of Next's server, and tells each page of those that it caused.

import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { inspect, stripVTControlCharacters } from "node:util";
import type { Fault } from "../overlay/src/faults";
import { EXCEPTIONS_KEY, type FailedRequest } from "./instrumentation";

type Recorded = { fault: Fault; file?: string; at: number; host: string; paths: string[] };

const KEPT = 50;

/** Returns a function that gives the exceptions of the page at a host and path, since a time. */
export function recordExceptions(root: string): (host: string, path: string, since: number) => Fault[] {
  let recorded: Recorded[] = [];
  (globalThis as any)[Symbol.for(EXCEPTIONS_KEY)] = (error: unknown, request: FailedRequest) => {
    const { site, file, text } = describe(error, root);
    const fault: Fault = { kind: "exception", site, text: `${request.method} ${request.path}\n${text}` };
    const record = { fault, file, at: Date.now(), host: String(request.headers.host), paths: pagesOf(request) };
    recorded = [...recorded, record].slice(-KEPT);
  };
  return (host, path, since) =>
    recorded
      .filter(
        (record) => record.host === host && record.paths.includes(path) && record.at >= since && !isEdited(record),
      )
      .map(({ fault }) => fault);
}

/** A page causes its own request, and those that it makes. A link that is followed is another page's request. */
function pagesOf({ path, headers }: FailedRequest): string[] {
  const referer = String(headers.referer);
  const made = headers["sec-fetch-dest"] !== "document" && URL.canParse(referer);
  return [path.split("?")[0], ...(made ? [new URL(referer).pathname] : [])];
}

/** An error's stack points at chunks. Next has `inspect` map it to the sources, and add an excerpt. */
function describe(error: unknown, root: string): { text: string; site?: string; file?: string } {
  // Deeper down, an HTTP library's errors hold headers and bodies.
  const text = stripVTControlCharacters(inspect(error, { depth: 0 }));
  for (const [, path, line] of text.matchAll(/^ +at (?:async )?(?:.*? \()?(.+):(\d+):\d+\)?(?: \{)?$/gm)) {
    const file = resolve(root, path);
    if (/node_modules|\.next/.test(path) || editedAt(file) === undefined) continue;
    return { text, file, site: `${relative(root, file).replaceAll("\\", "/")}:${line}` };
  }
  return { text };
}

/** Once its file has changed, an exception's line no longer holds. If it is not mended, it is thrown again. */
const isEdited = ({ file, at }: Recorded) => file !== undefined && (editedAt(file) ?? Infinity) > at;

function editedAt(file: string): number | undefined {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return undefined;
  }
}

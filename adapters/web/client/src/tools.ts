// Page tools: how a result or an error is encoded for the server, and the automatic tool `report`.

import { messageOf } from "./errors";

export type Tool = {
  name: string;
  description: string;
  /** A JSON Schema of type "object". */
  inputSchema?: object;
  /** Returns, or resolves with, a JSON value or an image Blob. */
  run: (args: any, call: { signal: AbortSignal }) => unknown;
};

/** Marks a result that is already MCP content. */
export class Content {
  constructor(readonly blocks: unknown[]) {}
}

/** A result that the page will send after it has reloaded. `leave` is called once the server has been told to wait. */
export class Handover {
  constructor(readonly leave: (callId: string) => void) {}
}

/** Returns the fields of a "result" message for what a tool returned. */
export async function encodeResult(value: unknown): Promise<{ value: unknown } | { content: unknown[] }> {
  if (value instanceof Content) return { content: value.blocks };
  if (!(value instanceof Blob)) return { value };
  if (!value.type.startsWith("image/"))
    throw new TypeError(`a tool can return a Blob only of an image, not of "${value.type}"`);
  return { content: [{ type: "image", data: await toBase64(value), mimeType: value.type }] };
}

async function toBase64(blob: Blob): Promise<string> {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  const step = 0x8000; // a call takes only so many arguments
  let binary = "";
  for (let at = 0; at < bytes.length; at += step) binary += String.fromCharCode(...bytes.subarray(at, at + step));
  return btoa(binary);
}

/** An error keeps its own fields, if they can be sent. */
export function encodeError(error: unknown): unknown {
  try {
    return JSON.parse(
      JSON.stringify(error instanceof Error ? { ...error, name: error.name, message: error.message } : error),
    );
  } catch {
    return messageOf(error);
  }
}

export type Reporter = () => unknown;

/** Half of the server's wait for a call, so that the other reporters' values still arrive. */
const REPORTER_TIMEOUT_MS = 30_000;
/** The server's limit on a whole result. */
const LARGEST_VALUE_MIB = 8;

/** Returns the automatic tool `report`, whose result has each reporter's value under its name. */
export function reportTool(reporters: Map<string, Reporter>): Tool {
  return {
    name: "report",
    description: `Report the page's current state: ${[...reporters.keys()].join(", ")}.`,
    run: async () => Object.fromEntries(await Promise.all([...reporters].map(runReporter))),
  };
}

/**
 * A reporter that throws, hangs or gives what cannot be sent gets an error under its own name. The others still report.
 */
async function runReporter([name, report]: [string, Reporter]): Promise<[string, unknown]> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const overdue = new Promise((_, reject) => {
    timer = setTimeout(
      () => reject(new Error(`it gave no value in ${REPORTER_TIMEOUT_MS / 1000} s`)),
      REPORTER_TIMEOUT_MS,
    );
  });
  try {
    const json = JSON.stringify(await Promise.race([report(), overdue])) ?? "null";
    if (json.length > LARGEST_VALUE_MIB << 20) throw new Error(`its value is over ${LARGEST_VALUE_MIB} MiB`);
    return [name, JSON.parse(json)];
  } catch (error) {
    return [name, { error: messageOf(error) }];
  } finally {
    clearTimeout(timer);
  }
}

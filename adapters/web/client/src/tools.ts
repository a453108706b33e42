// A page tool, and how its result or error is put for the server.

import { messageOf } from "./errors";

export type Tool = {
  name: string;
  description: string;
  /** A JSON Schema of type "object". */
  inputSchema?: object;
  /** Returns, or resolves with, a JSON value or an image Blob. */
  run: (args: any, call: { signal: AbortSignal }) => unknown;
};

/** Marks a result that is MCP content already. */
export class Content {
  constructor(readonly blocks: unknown[]) {}
}

/** A result that the page's next load will send. leave is called once the server has been told so. */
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

import type { Codec } from "./codecs";

export type Frame = Uint8Array<ArrayBuffer>;

const LENGTH_BYTES = 4;

/** Builds a /ws message: the envelope's length, the envelope as JSON, and the payload. */
export function frame(envelope: object, payload: Uint8Array = new Uint8Array()): Frame {
  const header = new TextEncoder().encode(JSON.stringify({ v: 1, ...envelope }));
  const message = new Uint8Array(LENGTH_BYTES + header.length + payload.length);
  new DataView(message.buffer).setUint32(0, header.length);
  message.set(header, LENGTH_BYTES);
  message.set(payload, LENGTH_BYTES + header.length);
  return message;
}

/** Copies the payload before it returns, unless the codec is asynchronous, so the caller may reuse its buffer. */
export async function encodeFrame(envelope: object, payload: unknown, codec: Codec<any>): Promise<Frame> {
  const bytes = payload === undefined ? undefined : codec.encode(payload);
  return frame(envelope, bytes instanceof Promise ? await bytes : bytes);
}

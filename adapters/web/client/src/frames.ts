export type Codec<Payload> = { encode: (payload: Payload) => Uint8Array | Promise<Uint8Array> };

/** Sends payloads as JSON. `undefined` is sent as an empty payload. */
export const jsonCodec: Codec<any> = {
  encode: (payload) => new TextEncoder().encode(JSON.stringify(payload) ?? ""),
};

/** Sends bytes as they are, and a string as UTF-8. */
export const rawCodec: Codec<ArrayBufferView | ArrayBuffer | Blob | string> = {
  encode(payload) {
    if (typeof payload === "string") return new TextEncoder().encode(payload);
    if (ArrayBuffer.isView(payload)) return new Uint8Array(payload.buffer, payload.byteOffset, payload.byteLength);
    if (payload instanceof ArrayBuffer) return new Uint8Array(payload);
    if (payload instanceof Blob) return payload.arrayBuffer().then((bytes) => new Uint8Array(bytes));
    throw new TypeError("a raw payload is bytes, a Blob or a string");
  },
};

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

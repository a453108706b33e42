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

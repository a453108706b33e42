// Next compiles this into its server, beside the app's own instrumentation. It may run where there is no Node.

import { DISCOVERY_KEY } from "../client/src/internal";

/** Names the global symbol of the function that takes an exception. */
export const EXCEPTIONS_KEY = "aiui.onRequestError";

/** A client component runs on the server too, where its use of the client should do nothing. */
export function register() {
  (globalThis as any)[Symbol.for(DISCOVERY_KEY)] = false;
}

export function onRequestError(error: unknown) {
  (globalThis as any)[Symbol.for(EXCEPTIONS_KEY)]?.(error);
}

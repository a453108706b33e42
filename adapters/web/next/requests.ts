// Ties what Next's server throws to the request as the browser made it. Next's own hook for errors will not do alone:
// 16.4 lets no wrapper add one, it misses proxy.ts, and it gives the path after basePath and rewrites.

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import { stripVTControlCharacters } from "node:util";
import { EXCEPTIONS_KEY } from "./instrumentation";

/** Next goes on to change the message itself, so this is a copy. */
export type PageRequest = { method: string; url: string; headers: IncomingMessage["headers"] };

type Listener = {
  threw(request: PageRequest, error: unknown): void;
  /** A request has been answered, with no exception and no error status. */
  succeeded(request: PageRequest): void;
};

/** Next puts this before each error that it logs. */
const ERROR_MARK = "⨯";

export function watchRequests({ threw, succeeded }: Listener) {
  const current = new AsyncLocalStorage<{ request: PageRequest; errors: Set<unknown> }>();
  subscribe("http.server.request.start", (message) => {
    const { request: given, response } = message as { request: IncomingMessage; response: ServerResponse };
    const request = { method: given.method!, url: given.url!, headers: { ...given.headers } };
    const errors = new Set();
    current.enterWith({ request, errors });
    response.on("finish", () => errors.size === 0 && response.statusCode < 400 && succeeded(request));
  });

  function report(error: unknown) {
    const { request, errors } = current.getStore() ?? {};
    if (!request || errors!.has(error)) return;
    errors!.add(error);
    threw(request, error);
  }
  // The hook still works where an app has sent its console elsewhere.
  (globalThis as any)[Symbol.for(EXCEPTIONS_KEY)] = report;
  const logError = console.error;
  console.error = (...values) => {
    const [mark, error] = [values[0], values.at(-1)];
    if (typeof mark === "string" && stripVTControlCharacters(mark) === ERROR_MARK && error?.stack) report(error);
    logError(...values);
  };
}

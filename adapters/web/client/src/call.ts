import { diagnose } from "./diagnose";
import { call, type ServerOptions } from "./server";

/** The server's own refusal, with its reason. */
export class Refusal extends Error {
  constructor(message: string, public status: number) {
    super(message);
  }
}

/** Resolves with the body of a route that says `ok`. It rejects with a {@link Refusal}, or with why no answer came. */
export async function callJSON<Body>(options: ServerOptions, path: string, timeoutMs: number, init?: Pick<RequestInit, "method" | "body">): Promise<Body> {
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await call(options, path, { ...init, signal }).catch(async () => {
    throw new Error(signal.aborted ? "the server did not answer in time" : await diagnose(options));
  });
  const body = await response.json().catch(() => ({}));
  if (!body.ok) throw new Refusal(body.error ?? `the server answered with status ${response.status}`, response.status);
  return body;
}

// Requests to the server's routes.

import { diagnose } from "./diagnose";
import { discover } from "./discovery";
import { request } from "./request";
import { address, type ServerOptions } from "./server";

/** The server's own refusal, with its reason. */
export class Refusal extends Error {
  constructor(message: string, public status: number) {
    super(message);
  }
}

export async function call(options: ServerOptions, path: string, init?: RequestInit): Promise<Response> {
  return request(address(await discover(options), path, "http"), init);
}

/** Resolves with the body of a route that says `ok`. It rejects with a {@link Refusal}, or with why no answer came. */
export async function callJSON<Body>(options: ServerOptions, path: string, timeoutMs: number, init?: RequestInit): Promise<Body> {
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await call(options, path, { ...init, signal }).catch(async () => {
    throw new Error(signal.aborted ? "the server did not answer in time" : await diagnose(options));
  });
  const body = await response.json().catch(() => ({}));
  if (!body.ok) throw new Refusal(body.error ?? `the server answered with status ${response.status}`, response.status);
  return body;
}

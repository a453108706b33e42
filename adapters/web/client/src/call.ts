import { diagnose } from "./diagnose";
import { SUSPENDED } from "./outage";
import { call, type ServerOptions } from "./server";
import { isSilent } from "./silence";

/** The server's own refusal, with its reason. */
export class Refusal extends Error {
  constructor(message: string, public status: number) {
    super(message);
  }
}

type Init = Pick<RequestInit, "method" | "body" | "signal">;

/** After this long with no answer, the server is asked whether it answers at all. */
const PATIENCE_MS = 1500;

/** As {@link awaitJSON}, for a route that is quick. It gives up at the time limit, and sooner on a suspended server. */
export async function callJSON<Body>(options: ServerOptions, path: string, timeoutMs: number, init?: Init): Promise<Body> {
  const waiting = new AbortController();
  const timers = [
    setTimeout(() => waiting.abort(new Error("the server did not answer in time")), timeoutMs),
    setTimeout(async () => {
      if (await isSilent(options)) waiting.abort(new Error(SUSPENDED.cause));
    }, PATIENCE_MS),
  ];
  try {
    return await awaitJSON(options, path, { ...init, signal: waiting.signal });
  } finally {
    timers.forEach(clearTimeout);
  }
}

/** Resolves with the body of a route that says `ok`. It rejects with a {@link Refusal}, or with why no answer came. */
export async function awaitJSON<Body>(options: ServerOptions, path: string, init: Init): Promise<Body> {
  const response = await call(options, path, init).catch(async () => {
    init.signal?.throwIfAborted();
    throw new Error(await diagnose(options));
  });
  const body = await response.json().catch(() => ({}));
  if (!body.ok) throw new Refusal(body.error ?? `the server answered with status ${response.status}`, response.status);
  return body;
}

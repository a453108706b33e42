import { diagnose } from "./diagnose";
import { SUSPENDED } from "./outage";
import { call, type ServerOptions } from "./server";

/** The server's own refusal, with its reason. */
export class Refusal extends Error {
  constructor(
    message: string,
    public status: number,
    /** An undo is possible, but only in part. */
    public partly?: true,
  ) {
    super(message);
  }
}

type Init = Pick<RequestInit, "method" | "body" | "signal">;

/** After this long with no answer, the server is asked whether it answers at all. */
const PATIENCE_MS = 1500;

/** As {@link awaitJSON}, for a route that is quick. It gives up at the time limit, and sooner on a suspended server. */
export function callJSON<Body>(options: ServerOptions, path: string, timeoutMs: number, init?: Init): Promise<Body> {
  return quickly(options, timeoutMs, (signal) => awaitJSON(options, path, { ...init, signal }));
}

/** As {@link callJSON}, for a route that gives plain text. */
export function callText(options: ServerOptions, path: string, timeoutMs: number): Promise<string> {
  return quickly(options, timeoutMs, async (signal) => {
    const response = await reach(options, path, { signal });
    return response.ok ? response.text() : bodyOf(response);
  });
}

async function quickly<Body>(options: ServerOptions, timeoutMs: number, run: (signal: AbortSignal) => Promise<Body>) {
  const waiting = new AbortController();
  const timers = [
    setTimeout(() => waiting.abort(new Error("the server did not answer in time")), timeoutMs),
    setTimeout(async () => {
      if (await isSilent(options)) waiting.abort(new Error(SUSPENDED.cause));
    }, PATIENCE_MS),
  ];
  try {
    return await run(waiting.signal);
  } finally {
    timers.forEach(clearTimeout);
  }
}

/** Resolves with the body of a route that says `ok`. It rejects with a {@link Refusal}, or with why no answer came. */
export async function awaitJSON<Body>(options: ServerOptions, path: string, init: Init): Promise<Body> {
  return bodyOf(await reach(options, path, init));
}

function reach(options: ServerOptions, path: string, init: Init): Promise<Response> {
  return call(options, path, init).catch(async () => {
    init.signal?.throwIfAborted();
    throw new Error(await diagnose(options));
  });
}

async function bodyOf(response: Response) {
  const body = await response.json().catch(() => ({}));
  if (body.ok) return body;
  throw new Refusal(body.error ?? `the server answered with status ${response.status}`, response.status, body.partly);
}

const SILENCE_MS = 2000;

/** Reports whether the server answers nothing, as when it is suspended, and is not just slow with one request. */
export async function isSilent(options: ServerOptions): Promise<boolean> {
  const signal = AbortSignal.timeout(SILENCE_MS);
  // Any other failure is left for the slow request to report.
  return call(options, "/health", { signal }).then(
    () => false,
    (error) => signal.aborted || error.kind === "suspended",
  );
}

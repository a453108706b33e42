import { call, type ServerOptions } from "./server";

const SILENCE_MS = 2000;

/** Tells a server that is suspended from one that is only slow over some request. */
export async function isSilent(options: ServerOptions): Promise<boolean> {
  const signal = AbortSignal.timeout(SILENCE_MS);
  // The slow request meets any other failure itself.
  return call(options, "/health", { signal }).then(
    () => false,
    (error) => signal.aborted || error.kind === "suspended",
  );
}

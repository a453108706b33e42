// Waits for a prompt's answer over HTTP.

import { diagnose } from "./diagnose";
import { discover } from "./discovery";
import { abortError, ChannelError } from "./errors";
import { jsonLines } from "./lines";
import { CONNECT_TIMEOUT_MS } from "./link";
import { Progress, wantsWork, type Ending, type FollowOptions } from "./progress";
import { call, credentialOf, type ServerOptions } from "./server";
import { pathOf } from "./work";

export const DEFAULT_TIMEOUT_MS = 600_000;
const LONGEST_SERVER_WAIT_MS = 86_400_000;
const RETRY_MS = 200;

/**
 * Resolves with the answer to a prompt that was sent earlier: before a reload, by another process, or to an earlier run
 * of the server. It first reports the progress so far. It rejects with a {@link ChannelError}, or the signal's reason.
 */
export async function follow(promptId: string, options: ServerOptions & FollowOptions = {}): Promise<string> {
  const progress = new Progress(options, promptId);
  const ending = await awaitEnding(progress, options, Date.now()).catch((error) => {
    throw options.signal?.aborted ? abortError(error, progress.failure("unanswered", "")) : error;
  });
  if (ending instanceof ChannelError) throw ending;
  return ending;
}

/** Waits for what is left of the caller's time, which began at startedAt. It rejects only if the signal is aborted. */
export async function awaitEnding(
  progress: Progress,
  options: ServerOptions & FollowOptions,
  startedAt: number,
): Promise<Ending> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const path = `${pathOf(progress.promptId)}/updates`;
  const wanted = wantsWork(options) ? "activity=true&work=true" : "activity=true";
  for (;;) {
    const server = await discover(options).catch(() => undefined);
    const leftMs = Math.min(Math.max(startedAt + timeoutMs - Date.now(), 1), LONGEST_SERVER_WAIT_MS);
    const overdue = AbortSignal.timeout(Math.ceil(leftMs) + CONNECT_TIMEOUT_MS);
    if (server) credentialOf(server); // it throws at a bad address or key, which no waiting would mend
    const limit = { signal: signal ? AbortSignal.any([signal, overdue]) : overdue };
    const response =
      server && (await call(server, `${path}?${wanted}&timeoutMs=${leftMs}`, limit).catch(() => undefined));
    const ending = response && (await readEnding(response, progress));
    signal?.throwIfAborted();
    if (ending instanceof ChannelError)
      return progress.failure(ending.outcome, withWholeWait(ending.message, timeoutMs));
    if (ending !== undefined) return ending;
    if (overdue.aborted)
      return progress.failure("unanswered", `no answer after ${duration(timeoutMs)}, and the server is not responding`);
    if (!response) return progress.serverLost(`the wait for the answer ended: ${await diagnose(options)}`);
    // The response was cut, as Node's fetch does after five silent minutes. The server may well be there still.
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Resolves with nothing if the response is cut before an ending. */
async function readEnding(response: Response, progress: Progress): Promise<Ending | undefined> {
  if (!response.ok) {
    const refusal = await response.json().catch(() => ({}));
    const reason = refusal.error ?? `the server answered with status ${response.status}`;
    // A status that came earlier still counts, even if this server does not know of the prompt.
    return progress.status ? progress.serverLost(reason) : progress.failure("unknown", reason);
  }
  progress.expectReplay();
  try {
    for await (const updates of jsonLines(response)) {
      for (const update of updates) {
        const ending = progress.apply(update);
        if (ending !== undefined) return ending;
      }
    }
  } catch {
    // The caller tells a cut connection from an abort.
  }
  return undefined;
}

/** The server knows only of the last request, which may have been for the last millisecond of a long wait. */
function withWholeWait(message: string, timeoutMs: number): string {
  return message.replace(/^no answer after [\d.hmµn]*s/, `no answer after ${duration(timeoutMs)}`);
}

function duration(ms: number): string {
  if (ms < 1000) return `${ms}ms`;
  return ms % 60_000 === 0 ? `${ms / 60_000}m` : `${Math.round(ms / 100) / 10}s`;
}

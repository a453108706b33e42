import { toAttachment } from "./attachments";
import { deferred } from "./deferred";
import { deliver } from "./deliver";
import { abortError, ChannelError } from "./errors";
import { awaitEnding, DEFAULT_TIMEOUT_MS } from "./follow";
import { notify } from "./listeners";
import { promptContext, type PageContext } from "./page";
import { Progress, wantsWork, type Ending, type FollowOptions } from "./progress";
import type { ServerOptions } from "./server";
import { Stream } from "./stream";

export type AskOptions = FollowOptions & {
  /**
   * A recorder is streamed as it records, and the prompt goes out when it stops. Pass it before
   * it has given any data; it is started if it has not been.
   */
  files?: Iterable<Blob | MediaRecorder>;
  /** Replaces the page's URL, title and selection: `{tab?, source?, selection?}`. */
  meta?: object;
  /**
   * Adds to the page's context, field by field: `{selection: {sourceLoc}}` keeps the URL, the title and the selected
   * text.
   */
  context?: PageContext;
  /** Has the prompt join the running turn. Otherwise it is queued until it can have a turn of its own. */
  now?: boolean;
  /** A JSON Schema that the answer must fit. The answer is then bare JSON text, for `JSON.parse`. */
  schema?: object | boolean;
  /** Gets the prompt's id once it is sent or queued. Keep it to {@link follow} the prompt later. */
  onSent?: (promptId: string) => void;
};

const GOING_AWAY = 1001;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * Sends a prompt, and resolves with the model's answer. It rejects with a {@link ChannelError}, or the signal's reason.
 */
export async function ask(text: string, options: ServerOptions & AskOptions = {}): Promise<string> {
  const { signal } = options;
  if (signal?.aborted) throw abortError(signal.reason, new ChannelError("not-sent", ""));
  if (typeof text !== "string") throw new TypeError("the prompt's text must be a string");
  const done = new AbortController();
  try {
    return await askUntil(done.signal, text, options);
  } finally {
    done.abort();
  }
}

/** Whatever this starts, a recorder or a socket, ends when done is aborted. */
async function askUntil(done: AbortSignal, text: string, options: ServerOptions & AskOptions): Promise<string> {
  const { signal, now, schema, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const files = [...(options.files ?? [])].map((file) => toAttachment(file, done));
  const progress = new Progress(options);
  /** What became of the prompt, for as long as its id is not known. */
  let outcome: "not-sent" | "unknown" = "not-sent";
  const onFinishing = () => {
    outcome = "unknown";
  };

  // The wait runs on the socket, since a browser allows a server only six HTTP connections.
  // It ends with nothing if the socket drops or the time is up.
  const socketWait = deferred<Ending | undefined>();
  let sent = false;
  const announce = () => {
    if (sent || !progress.promptId) return;
    sent = true;
    notify([options.onSent], progress.promptId);
  };
  const onPush = (push: { kind: string; promptId?: string }) => {
    progress.promptId ??= push.promptId; // a push may come before the reply to the last frame
    announce();
    const ending = progress.apply(push);
    if (ending !== undefined) socketWait.resolve(ending);
  };
  const onLost = (closeCode?: number) => {
    if (!progress.promptId) return;
    socketWait.resolve(
      closeCode === GOING_AWAY ? progress.serverLost("the server stopped before the answer came") : undefined,
    );
  };
  const meta = promptContext(options);
  const news = { replies: true, activity: true, work: wantsWork(options) || undefined };
  const stream = new Stream({ ...options, ...news, format: "attachments", meta, onPush }, onLost);

  async function sendAndWait(): Promise<string> {
    progress.promptId = await deliver(stream, {
      text,
      files,
      now,
      schema,
      onFinishing,
      pushedId: () => progress.promptId,
    });
    announce();
    const startedAt = Date.now();
    const timer = setTimeout(() => socketWait.resolve(undefined), Math.min(timeoutMs, LONGEST_TIMER_MS));
    if (stream.link.state !== "open") socketWait.resolve(undefined);
    const pushed = await socketWait.promise;
    clearTimeout(timer);
    stream.link.close();
    done.throwIfAborted();
    // The wait goes on over HTTP. If no time is left, the server replies at once with the likely cause.
    const ending = pushed ?? (await awaitEnding(progress, { ...options, signal: done }, startedAt));
    if (ending instanceof ChannelError) throw ending;
    return ending;
  }

  const aborted = new Promise<never>((_, reject) =>
    signal?.addEventListener(
      "abort",
      () => {
        stream.link.close(); // at once, so that no frame goes out after "not-sent"
        reject(abortError(signal.reason, progress.failure(progress.promptId ? "unanswered" : outcome, "")));
      },
      { signal: done },
    ),
  );
  done.addEventListener("abort", () => stream.link.close());
  return Promise.race([sendAndWait(), aborted]);
}

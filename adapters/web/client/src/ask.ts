import { toAttachment } from "./attachments";
import { deferred } from "./deferred";
import { deliver } from "./deliver";
import { ChannelError } from "./errors";
import { awaitEnding, DEFAULT_TIMEOUT_MS } from "./follow";
import { notify } from "./listeners";
import { pageContext } from "./page";
import { Progress, type Ending, type FollowOptions } from "./progress";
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
  /** Gets the prompt's id once it is sent. Keep it to {@link follow} the prompt later. */
  onSent?: (promptId: string) => void;
};

const GOING_AWAY = 1001;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Sends a prompt, and resolves with the model's answer. It rejects with a {@link ChannelError}, or the signal's reason. */
export async function ask(text: string, options: ServerOptions & AskOptions = {}): Promise<string> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  signal?.throwIfAborted();
  if (typeof text !== "string") throw new TypeError("the prompt's text must be a string");
  const done = new AbortController();
  const files = [...(options.files ?? [])].map((file) => toAttachment(file, done.signal));
  const progress = new Progress(options);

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
    socketWait.resolve(closeCode === GOING_AWAY ? progress.failure("unanswered", "the server stopped before the answer came") : undefined);
  };
  const meta = options.meta ?? pageContext();
  const stream = new Stream({ ...options, format: "attachments", replies: true, activity: true, meta, onPush }, onLost);

  async function sendAndWait(): Promise<string> {
    progress.promptId = await deliver(stream, { text, files, pushedId: () => progress.promptId });
    announce();
    const startedAt = Date.now();
    const timer = setTimeout(() => socketWait.resolve(undefined), Math.min(timeoutMs, LONGEST_TIMER_MS));
    if (stream.link.state !== "open") socketWait.resolve(undefined);
    const pushed = await socketWait.promise;
    clearTimeout(timer);
    stream.link.close();
    done.signal.throwIfAborted();
    // Over HTTP the wait goes on if there is time left, and the server words the likely cause if there is none.
    const ending = pushed ?? (await awaitEnding(progress, { ...options, signal: done.signal }, startedAt));
    if (ending instanceof ChannelError) throw ending;
    return ending;
  }

  const aborted = new Promise<never>((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason), { signal: done.signal }));
  try {
    return await Promise.race([sendAndWait(), aborted]);
  } finally {
    done.abort();
    stream.link.close();
  }
}

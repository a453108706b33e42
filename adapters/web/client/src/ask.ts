import { toAttachment } from "./attachments";
import { deferred } from "./deferred";
import { deliver } from "./deliver";
import { ChannelError, type Status } from "./errors";
import { CONNECT_TIMEOUT_MS } from "./link";
import { notify } from "./listeners";
import { pageContext } from "./page";
import { address, type ServerOptions } from "./server";
import { Stream } from "./stream";

export type AskOptions = {
  /**
   * A recorder is streamed as it records, and the prompt goes out when it stops. Pass it before
   * it has given any data; it is started if it has not been.
   */
  files?: Iterable<Blob | MediaRecorder>;
  /** Gets each status, and the text of each progress note. */
  onProgress?: (progress: { promptId: string; status: Status; text?: string }) => void;
  /** Ends the wait. It cannot recall a prompt that has gone out. */
  signal?: AbortSignal;
  /** Replaces the page's URL, title and selection: `{tab?, source?, selection?}`. */
  meta?: object;
  /** How long to wait for the answer. By default 10 minutes. */
  timeoutMs?: number;
};

type Ending = { text?: string; error?: string };

const GOING_AWAY = 1001;

/** Sends a prompt, and resolves with the model's answer. It rejects with a {@link ChannelError}, or the signal's reason. */
export async function ask(text: string, options: ServerOptions & AskOptions = {}): Promise<string> {
  const { signal, onProgress, timeoutMs = 600_000 } = options;
  signal?.throwIfAborted();
  if (typeof text !== "string") throw new TypeError("the prompt's text must be a string");
  const done = new AbortController();
  const files = [...(options.files ?? [])].map((file) => toAttachment(file, done.signal));

  const prompt: { promptId?: string; status?: Status } = {};
  const ending = deferred<Ending>();
  const stream = new Stream({
    ...options,
    format: "attachments",
    replies: true,
    meta: options.meta ?? pageContext(),
    onPush({ kind, promptId, status = prompt.status, text, final, error }) {
      Object.assign(prompt, { promptId, status });
      if (kind === "unanswered" || final) ending.resolve({ text, error });
      else notify([onProgress], { promptId, status, ...(text && { text }) });
    },
  }, (closeCode) => {
    if (prompt.promptId) ending.resolve(closeCode === GOING_AWAY ? { error: "the server stopped before the answer came" } : {});
  });

  const sendAndWait = async () => {
    prompt.promptId = await deliver(stream, text, files, options, prompt);
    const deadline = Date.now() + timeoutMs;
    const timer = setTimeout(() => ending.resolve({}), Math.min(timeoutMs, 2 ** 31 - 1));
    if (stream.link.state !== "open") ending.resolve({});
    const pushed = await ending.promise.finally(() => clearTimeout(timer));
    done.signal.throwIfAborted();
    const { text: answer, error } = pushed.text || pushed.error ? pushed : await fetchAnswer(options, prompt.promptId, deadline, done.signal);
    if (answer === undefined) throw new ChannelError("unanswered", error ?? "no answer came", prompt);
    return answer;
  };
  const aborted = new Promise<never>((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason), { signal: done.signal }));
  try {
    return await Promise.race([sendAndWait(), aborted]);
  } finally {
    done.abort();
    stream.link.close();
  }
}

/** Waits over HTTP, once the socket has dropped or the time is up. The server words the likely cause. */
async function fetchAnswer(options: ServerOptions, promptId: string, deadline: number, done: AbortSignal): Promise<Ending> {
  const left = Math.min(Math.max(deadline - Date.now(), 1), 86_400_000);
  try {
    const signal = AbortSignal.any([done, AbortSignal.timeout(left + CONNECT_TIMEOUT_MS)]);
    const response = await fetch(address(options, `/prompts/${promptId}?wait=true&timeoutMs=${left}`, "http"), { signal });
    const { reply, error } = await response.json();
    return { text: reply, error };
  } catch {
    return { error: "the connection to the server ended before the answer came" };
  }
}

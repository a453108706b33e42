import { readPiece, toAttachment, type Attachment } from "./attachments";
import { ChannelError } from "./errors";
import { randomId } from "./ids";
import type { ServerOptions } from "./server";
import { Stream, type Reply } from "./stream";
import { openThread } from "./thread";

type Sending = {
  text: string;
  files: Attachment[];
  /** Has the prompt join the running turn. */
  now?: boolean;
  schema?: object | boolean;
  /** Returns the prompt's id if a push has given it. The server then has it, even if the last reply is lost. */
  pushedId: () => string | undefined;
  /** Names the attempt in the server's log. By default it is random. */
  threadId?: string;
  /** Is called just before the last frame goes out. From then on, the prompt may have been delivered. */
  onFinishing?: () => void;
  /** Gets how many bytes of the files the server has taken so far. */
  onUpload?: (bytes: number) => void;
};

/**
 * Sends one prompt on a stream of the format "attachments", and returns its id. After a lost reply it tries once more,
 * but only if the server has not restarted, since a new one does not know the idempotency key.
 */
export async function deliver(stream: Stream, sending: Sending): Promise<string> {
  if (!(await stream.link.whenOpen())) throw new ChannelError("not-sent", await stream.whyNotConnected());
  const { instance } = stream;
  const idempotencyKey = randomId();
  let reply = await attempt(stream, sending, idempotencyKey);
  const mayRepeat = reply.unknown && !sending.pushedId() && sending.files.every((file) => file.repeatable);
  if (mayRepeat && (await stream.link.whenOpen()) && stream.instance === instance) {
    // A second try that fails proves nothing about the first, whose outcome stays unknown.
    const second = await attempt(stream, sending, idempotencyKey).catch(() => undefined);
    if (second?.promptId) reply = second;
  }
  const promptId = reply.promptId ?? sending.pushedId();
  if (promptId) return promptId;
  throw new ChannelError(reply.unknown ? "unknown" : "not-sent", reply.error ?? "the prompt is empty");
}

/** Returns the reply to the last frame, or to the first that was refused. */
async function attempt(
  stream: Stream,
  { text, files, now, schema, threadId, onUpload, onFinishing }: Sending,
  idempotencyKey: string,
): Promise<Reply> {
  const thread = openThread(stream, threadId);
  let uploaded = 0;
  for (const [index, file] of files.entries()) {
    for await (const piece of file.pieces()) {
      const chunk = { kind: "attachment", id: String(index), mime: file.type(), name: file.name };
      const reply = await thread.send(await readPiece(piece, file.name), { chunk });
      if (!reply.ok) return reply;
      uploaded += piece.size;
      onUpload?.(uploaded);
    }
  }
  onFinishing?.();
  return thread.finish(text, { idempotencyKey, now, schema });
}

type SendOptions = ServerOptions &
  Pick<Sending, "threadId" | "onUpload"> & {
    /** The page's context: `{tab?, source?, selection?}`. By default there is none. */
    meta?: object;
    /** Gives up connecting, with the signal's reason. It does nothing once the server has answered. */
    connectSignal?: AbortSignal;
  };

/**
 * Sends a prompt that expects a reply, and resolves with its id without waiting for one. It is for the console and
 * the overlay, which read the answer from the history. Unlike ask, it rejects as soon as one attempt to connect fails.
 */
export async function sendPrompt(text: string, blobs: readonly Blob[], options: SendOptions): Promise<string> {
  const { connectSignal, threadId, onUpload } = options;
  connectSignal?.throwIfAborted();
  const done = new AbortController();
  const files = blobs.map((blob) => toAttachment(blob, done.signal));
  let pushedId: string | undefined;
  const onPush = (push: { kind: string; promptId?: string }) => {
    pushedId ??= push.promptId;
  };
  const stream = new Stream({ ...options, format: "attachments", replies: true, onPush });
  const gaveUp = new Promise<never>((_, reject) =>
    connectSignal?.addEventListener("abort", () => reject(connectSignal.reason), { signal: done.signal }),
  );
  try {
    const greeting = await Promise.race([stream.firstGreeting, gaveUp]);
    if (!greeting.ok) throw new ChannelError("not-sent", greeting.error ?? (await stream.whyNotConnected()));
    return await deliver(stream, { text, files, threadId, onUpload, pushedId: () => pushedId });
  } finally {
    done.abort();
    stream.link.close();
  }
}

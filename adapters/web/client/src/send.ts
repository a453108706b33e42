import { toAttachment } from "./attachments";
import { deliver, type Delivery } from "./deliver";
import { ChannelError } from "./errors";
import type { ServerOptions } from "./server";
import { Stream } from "./stream";

type SendOptions = ServerOptions &
  Pick<Delivery, "threadId" | "onUpload"> & {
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

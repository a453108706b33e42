import { readPiece, type Attachment } from "./attachments";
import { ChannelError } from "./errors";
import { randomId } from "./ids";
import type { Reply, Stream } from "./stream";
import { openThread } from "./thread";

export type Delivery = {
  text: string;
  files: Attachment[];
  /**
   * Returns the prompt's id if a push has told it, which proves the delivery even if the last frame's reply is lost.
   */
  pushedId: () => string | undefined;
  /** Names the attempt in the server's log. By default it is random. */
  threadId?: string;
  /** Is called just before the last frame goes out, from when on the prompt may have been delivered. */
  onFinishing?: () => void;
  /** Gets how many bytes of the files the server has taken so far. */
  onUpload?: (bytes: number) => void;
};

/**
 * Sends one prompt on a stream of the format "attachments", and returns its id. After a lost reply it tries
 * once more, but only on the same run of the server, where the key keeps the prompt from going twice.
 */
export async function deliver(stream: Stream, delivery: Delivery): Promise<string> {
  if (!(await stream.link.whenOpen())) throw new ChannelError("not-sent", await stream.whyNotConnected());
  const { instance } = stream;
  const idempotencyKey = randomId();
  let reply = await attempt(stream, delivery, idempotencyKey);
  const mayRepeat = reply.unknown && !delivery.pushedId() && delivery.files.every((file) => file.repeatable);
  if (mayRepeat && (await stream.link.whenOpen()) && stream.instance === instance) {
    // A second try that fails proves nothing about the first, whose outcome stays unknown.
    const second = await attempt(stream, delivery, idempotencyKey).catch(() => undefined);
    if (second?.promptId) reply = second;
  }
  const promptId = reply.promptId ?? delivery.pushedId();
  if (promptId) return promptId;
  throw new ChannelError(reply.unknown ? "unknown" : "not-sent", reply.error ?? "the prompt is empty");
}

/** Returns the reply to the last frame, or to the first that was refused. */
async function attempt(
  stream: Stream,
  { text, files, threadId, onUpload, onFinishing }: Delivery,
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
  return thread.finish(text, { idempotencyKey });
}

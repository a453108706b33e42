import type { Attachment } from "./attachments";
import { ChannelError } from "./errors";
import { randomId } from "./ids";
import { unreachable, type ServerOptions } from "./server";
import type { Stream } from "./stream";
import { openThread } from "./thread";

/**
 * Sends one prompt, and returns its id. After a lost reply it tries once more, but only on
 * the same run of the server, where the key keeps the prompt from going twice.
 */
export async function deliver(stream: Stream, text: string, files: Attachment[], options: ServerOptions, pushed: { promptId?: string }): Promise<string> {
  if (!(await stream.link.whenOpen())) throw new ChannelError("not-sent", unreachable(options));
  const { instance } = stream;
  const idempotencyKey = randomId();
  const attempt = async () => {
    const thread = openThread(stream);
    for (const [index, file] of files.entries()) {
      for await (const piece of file.pieces()) {
        const reply = await thread.send(piece, { chunk: { kind: "attachment", id: String(index), mime: file.type(), name: file.name } });
        if (!reply.ok) return reply;
      }
    }
    return thread.finish(text, { idempotencyKey });
  };
  let reply = await attempt();
  const mayRepeat = reply.unknown && !pushed.promptId && files.every((file) => file.repeatable);
  if (mayRepeat && (await stream.link.whenOpen()) && stream.instance === instance) {
    const second = await attempt();
    if (second.promptId) reply = second;
  }
  const promptId = reply.promptId ?? pushed.promptId;
  if (promptId) return promptId;
  throw new ChannelError(reply.unknown ? "unknown" : "not-sent", reply.error ?? "the prompt is empty");
}

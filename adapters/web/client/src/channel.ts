import { ChannelError } from "./errors";
import type { Connected } from "./link";
import { untilReload } from "./reload";
import type { ServerOptions } from "./server";
import { Stream, type StreamOptions } from "./stream";
import { openThread, type Thread } from "./thread";

export type ChannelClient<Payload> = Connected & { openThread(id?: string): Thread<Payload> };

/** Opens a /ws connection, which reconnects whenever it drops. It rejects if the first attempt fails. */
export async function connectChannelClient<Payload = any>(
  options: ServerOptions & StreamOptions<Payload> = {},
): Promise<ChannelClient<Payload>> {
  const stream = new Stream(options);
  const close = untilReload("stream", () => () => stream.link.close());
  const greeting = await stream.firstGreeting;
  if (!greeting.ok) {
    close();
    throw new ChannelError("not-sent", greeting.error ?? (await stream.whyNotConnected()));
  }
  return stream.link.expose({ openThread: (id?: string) => openThread(stream, id), close });
}

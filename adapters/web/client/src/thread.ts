import { messageOf } from "./errors";
import { encodeFrame, type Frame } from "./frames";
import { randomId } from "./ids";
import { isOpen } from "./link";
import type { Reply, Stream } from "./stream";

export type Chunk = { kind: "attachment"; id: string; mime?: string; name?: string } | Record<string, unknown>;

/** Frames go out in the order of the calls, which need not be awaited. Neither method rejects. */
export type Thread<Payload> = {
  threadId: string;
  send: (payload: Payload, options?: { chunk?: Chunk }) => Promise<Reply>;
  /**
   * Waits until the earlier frames are accepted, and sends nothing if one was not. With `now`, the prompt joins the
   * running turn instead of waiting for its own. `schema` is a JSON Schema for the answer, and needs `replies`.
   */
  finish: (
    payload?: Payload,
    options?: { chunk?: Chunk; idempotencyKey?: string; now?: boolean; schema?: object | boolean },
  ) => Promise<Reply>;
};

/**
 * A frame that has been written or refused. The reply is wrapped so that awaiting the write does not also await the
 * reply.
 */
type Written = { reply: Reply | Promise<Reply> };

export function openThread(stream: Stream, threadId = randomId()): Thread<any> {
  const { link } = stream;
  /** The socket that took the first frame. No other can be used, since the server ties a thread to its socket. */
  let socket: WebSocket | undefined;
  /** A frame waits for this: all earlier frames are written. */
  let allWritten: Promise<unknown> = Promise.resolve();
  /** A fin waits for this: all earlier frames have their replies. */
  let allReplied: Promise<unknown> = Promise.resolve();
  /** Why a frame was refused for good. Nothing is sent after that. */
  let failure = "";
  /** An earlier fin left the prompt partly written, so a later failure does not prove that it was not sent. */
  let pending = false;

  const failed = (error: string): Reply => ({ ok: false, threadId, error, ...(pending && { unknown: true }) });

  function connectionEnded(fin: boolean): Reply {
    if (!fin) return failed("the connection ended");
    return {
      ok: false,
      threadId,
      unknown: true,
      error: "the connection ended, and it is not known whether the prompt was delivered",
    };
  }

  async function write(encoding: Promise<Frame>, fin: boolean): Promise<Written> {
    const message = await encoding;
    if (failure) return { reply: failed(`not sent, since an earlier frame failed: ${failure}`) };
    if (!socket && (await link.whenOpen())) socket = link.socket;
    if (!socket) return { reply: failed("not sent: there is no connection to the server") };
    if (socket !== link.socket || !isOpen(socket))
      return { reply: failed("not sent: the thread's connection has ended") };
    return { reply: stream.exchange(message).then((reply) => reply ?? connectionEnded(fin)) };
  }

  function record(reply: Reply): Reply {
    pending = !reply.ok && (reply.pending ?? pending);
    if (!reply.ok && !reply.retry) failure ||= reply.error ?? "it was refused";
    return reply;
  }

  function submit(payload: unknown, envelope: { fin: boolean }): Promise<Reply> {
    const encoding = encodeFrame({ kind: "data", threadId, ...envelope }, payload, stream.codec);
    encoding.catch(() => {}); // write reports it, in its turn
    const writing = (envelope.fin ? allReplied : allWritten).then(() => write(encoding, envelope.fin));
    const reply = writing
      .then(
        (written) => written.reply,
        (error) => failed(`not sent: ${messageOf(error)}`),
      )
      .then(record);
    // After a payload that could not be encoded, the next frame waits until that failure is recorded.
    allWritten = writing.catch(() => reply);
    allReplied = Promise.all([allReplied, reply]).then(() => {});
    return reply;
  }

  return {
    threadId,
    send: (payload, options) => submit(payload, { ...options, fin: false }),
    finish: (payload, options) => submit(payload, { ...options, fin: true }),
  };
}

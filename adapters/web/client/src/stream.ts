import { isSilent } from "./call";
import { deferred } from "./deferred";
import { diagnose } from "./diagnose";
import { frame, jsonCodec, rawCodec, type Codec, type Frame } from "./frames";
import { Link } from "./link";
import { notify } from "./listeners";
import { describeOutage } from "./outage";
import { inPage } from "./page";
import type { ServerOptions } from "./server";
import { tabId } from "./tab";

export type Reply = {
  ok: boolean;
  threadId?: string;
  closed?: boolean;
  /** Set if a prompt went out, is queued or is pending. */
  promptId?: string;
  /** The prompt waits in the server for its turn. */
  status?: "queued";
  /** The thread closed with nothing to send. */
  sent?: false;
  error?: string;
  fatal?: boolean;
  /** The server has kept the thread whole: call finish again. */
  retry?: boolean;
  /** The prompt is partly written, and arrives when the host reads again. */
  pending?: boolean;
  /** The connection ended before the reply: the prompt may have been delivered. */
  unknown?: boolean;
};

export type StreamOptions<Payload> = {
  /** By default text-concat. */
  format?: string;
  /** By default, screenshots and attachments use rawCodec, and the payloads of any other format are sent as JSON. */
  codec?: Codec<Payload>;
  /** The hello's meta: `{tab?: {url, title}, source?: {root}}`. */
  meta?: object;
  /** Ask the model to answer each prompt, through onPush. */
  replies?: boolean;
  /** With `replies`, onPush also gets each step of the work, as it starts and as it ends. */
  work?: boolean;
  onPush?: (push: { kind: string; [field: string]: any }) => void;
};

/** While a reply is awaited, the server is checked this often, in case it has been suspended. */
const REPLY_CHECK_MS = 60_000;
/** The server may spend ten minutes on a prompt's recordings before it replies. */
const MOST_REPLY_CHECKS = 11;

/** A /ws connection. It says hello on each new socket, and pairs frames with their replies, which come in order. */
export class Stream {
  readonly link: Link;
  readonly codec: Codec<any>;
  /** Names the run of the server that answered the last hello. */
  instance: string | undefined;
  #firstGreeting = deferred<Reply>();
  /** A function for each frame that has no reply yet, oldest first. */
  #awaitingReply: ((reply: Reply | undefined) => void)[] = [];
  #replyTimer: ReturnType<typeof setTimeout> | undefined;
  #server: ServerOptions;

  /** With `activity`, the pushes also tell what Claude is doing. */
  constructor(
    options: ServerOptions & StreamOptions<any> & { activity?: boolean },
    onLost?: (closeCode?: number) => void,
  ) {
    const { format = "text-concat", meta, replies, activity, work, onPush } = options;
    this.#server = options;
    this.codec = options.codec ?? (format === "screenshots" || format === "attachments" ? rawCodec : jsonCodec);
    this.link = new Link(options, "/ws", {
      opened: () =>
        this.#greet({ format, meta: inPage() ? { ...meta, tabId: tabId() } : meta, replies, activity, work }),
      received: (message) => {
        if ("kind" in message) return notify([onPush], message);
        this.#awaitingReply.shift()?.(message);
        this.#restartReplyTimer();
      },
      lost: (closeCode) => {
        for (const resolve of this.#awaitingReply.splice(0)) resolve(undefined);
        this.#restartReplyTimer();
        // If the server refused the hello just before it closed, the delay lets that refusal be the one reported.
        setTimeout(() => this.#firstGreeting.resolve({ ok: false }));
        onLost?.(closeCode);
      },
    });
    if (this.link.state === "closed") this.#firstGreeting.resolve({ ok: false });
  }

  /** The outcome of the first attempt to connect. A failure has an error only if the server refused the hello. */
  get firstGreeting(): Promise<Reply> {
    return this.#firstGreeting.promise;
  }

  async whyNotConnected(): Promise<string> {
    const { outage } = this.link;
    return outage ? describeOutage(outage) : diagnose(this.#server);
  }

  async #greet(hello: object) {
    const greeting: (Reply & { instance?: string }) | undefined = await this.exchange(
      frame({ kind: "hello", ...hello }),
    );
    if (!greeting) return;
    this.instance = greeting.instance;
    if (greeting.ok) this.link.ready();
    this.#firstGreeting.resolve(greeting);
  }

  /** Sends a frame on the open socket. It resolves with the reply, or with nothing if the connection ends first. */
  exchange(message: Frame): Promise<Reply | undefined> {
    return new Promise((resolve) => {
      this.link.socket?.send(message);
      this.#awaitingReply.push(resolve);
      if (this.#awaitingReply.length === 1) this.#restartReplyTimer();
    });
  }

  #restartReplyTimer(checks = 1) {
    clearTimeout(this.#replyTimer);
    this.#replyTimer = undefined;
    if (this.#awaitingReply.length === 0) return;
    const timer = setTimeout(async () => {
      const givenUp = checks === MOST_REPLY_CHECKS || (await isSilent(this.#server));
      if (this.#replyTimer !== timer) return;
      if (givenUp) this.link.drop("unresponsive");
      else this.#restartReplyTimer(checks + 1);
    }, REPLY_CHECK_MS);
    this.#replyTimer = timer;
  }
}

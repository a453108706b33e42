// The client of aiui-claude-channel, for browsers and Node. It is one file with
// no imports, so that a page can load it straight from the server.

// ---------------------------------------------------------------- Connections

/** @typedef {"connecting" | "open" | "reconnecting" | "closed"} ConnectionState */

/**
 * @typedef {object} ServerOptions
 * @property {string | URL} [url] The server. By default, the one that served this module.
 * @property {new (url: string) => any} [WebSocket] For a Node that has no global WebSocket.
 */

/**
 * @typedef {object} Connected
 * @property {ConnectionState} state
 * @property {(listener: (state: ConnectionState) => void) => () => void} onState
 *   Calls the listener now and at each change, and returns a function that stops this.
 * @property {() => void} close Disconnects for good.
 */

const CONNECT_TIMEOUT_MS = 10_000;
const REPLY_TIMEOUT_MS = 60_000;
const GOING_AWAY = 1001;

/** @type {(options: ServerOptions, path: string, scheme: "http" | "ws") => string} */
function address(options, path, scheme) {
  const served = /^https?:\/\/[^/]+(?=\/client\.js(\?|$))/.exec(import.meta.url ?? "")?.[0];
  const server = options.url ?? served;
  if (!server) throw new TypeError('give the server\'s address, such as { url: "http://127.0.0.1:24817" }');
  const { protocol, host, pathname } = new URL(server);
  if (!/^(http|ws)s?:$/.test(protocol)) throw new TypeError(`${server} must begin with http:// or ws://`);
  return `${scheme}${/^(https|wss)/.test(protocol) ? "s" : ""}://${host}${pathname.replace(/\/(ws|tools|session)?$/, "")}${path}`;
}

/** @type {(options: ServerOptions, path: string) => () => WebSocket} */
function dialer(options, path) {
  const url = address(options, path, "ws");
  const Socket = options.WebSocket ?? globalThis.WebSocket;
  if (!Socket) throw new TypeError("there is no global WebSocket; pass one as { WebSocket }");
  return () => {
    const socket = new Socket(url);
    socket.addEventListener("error", () => {}); // a close event follows, and Node's ws would otherwise throw
    return socket;
  };
}

/**
 * A listener that throws must not break the connection that called it.
 * @template {unknown[]} Args
 * @param {Iterable<((...args: Args) => void) | undefined>} listeners
 * @param {Args} args
 */
function notify(listeners, ...args) {
  for (const listener of [...listeners]) {
    try {
      listener?.(...args);
    } catch (error) {
      console.error(error);
    }
  }
}

/**
 * @template Listener
 * @param {Set<Listener>} listeners
 * @param {Listener} listener
 */
function listen(listeners, listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** A socket that reconnects until it is closed. It is "open" once its owner calls ready(). */
class Link {
  /** @type {ConnectionState} */
  state = "connecting";
  /** @type {WebSocket | undefined} */
  socket;
  /** @type {Set<(state: ConnectionState) => void>} */
  #listeners = new Set();
  #failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #dial;
  #owner;

  /**
   * @param {() => WebSocket} dial
   * @param {{opened(): void, received(message: any): void, lost(code?: number): void}} owner
   */
  constructor(dial, owner) {
    this.#dial = dial;
    this.#owner = owner;
    this.#connect();
  }

  #connect() {
    const socket = (this.socket = this.#dial());
    const current = () => this.socket === socket;
    this.#timer = setTimeout(() => this.drop(), CONNECT_TIMEOUT_MS);
    socket.addEventListener("open", () => current() && this.#owner.opened());
    socket.addEventListener("message", (event) => current() && this.#owner.received(JSON.parse(event.data)));
    socket.addEventListener("close", (event) => current() && this.drop(event.code));
    // Node's own WebSocket can report a failed connection with no close event.
    socket.addEventListener("error", () => current() && this.state !== "open" && this.drop());
  }

  ready() {
    clearTimeout(this.#timer);
    this.#failures = 0;
    this.#enter("open");
  }

  /** @param {object} message */
  say(message) {
    if (this.socket?.readyState === 1) this.socket.send(JSON.stringify({ v: 1, ...message }));
  }

  /** @param {number} [code] */
  drop(code) {
    const delay = Math.min(100 * 2 ** this.#failures++, 3000) * (0.75 + Math.random() / 2);
    this.#end(this.state === "connecting" ? "connecting" : "reconnecting", code);
    if (this.state !== "closed") this.#timer = setTimeout(() => this.#connect(), delay);
  }

  close() {
    this.#end("closed");
  }

  /** @type {(next: ConnectionState, code?: number) => void} */
  #end(next, code) {
    const socket = this.socket;
    this.socket = undefined;
    clearTimeout(this.#timer);
    socket?.close(1000);
    this.#enter(next);
    if (socket) this.#owner.lost(code);
  }

  /** @param {ConnectionState} state */
  #enter(state) {
    if (state === this.state || this.state === "closed") return;
    this.state = state;
    notify(this.#listeners, state);
  }

  /**
   * Resolves with false if the link is closed, or does not open in time.
   * @returns {Promise<boolean>}
   */
  whenOpen() {
    if (this.state === "open" || this.state === "closed") return Promise.resolve(this.state === "open");
    return new Promise((resolve) => {
      const settle = () => {
        stop();
        clearTimeout(timer);
        resolve(this.state === "open");
      };
      const timer = setTimeout(settle, CONNECT_TIMEOUT_MS);
      const stop = listen(this.#listeners, (state) => (state === "open" || state === "closed") && settle());
    });
  }

  /**
   * Returns api with the members of {@link Connected} added.
   * @template {object} Api
   * @param {Api} api
   * @returns {Api & Connected}
   */
  expose(api) {
    /** @type {Omit<Connected, "state">} */
    const common = {
      onState: (listener) => {
        notify([listener], this.state);
        return listen(this.#listeners, listener);
      },
      close: () => this.close(),
    };
    const exposed = Object.defineProperty({ ...common, ...api }, "state", { enumerable: true, get: () => this.state });
    return /** @type {Api & Connected} */ (exposed);
  }
}

const inPage = () => typeof document !== "undefined";
const thisTab = () => (inPage() ? { url: location.href, title: document.title } : undefined);
const messageOf = (/** @type {unknown} */ error) => (error instanceof Error ? error.message : String(error));

/** crypto.randomUUID exists only in secure contexts. */
function randomId() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// -------------------------------------------------------------------- Streams

/**
 * @template Payload
 * @typedef {object} Codec
 * @property {(payload: Payload) => Uint8Array | Promise<Uint8Array>} encode
 * @property {(bytes: Uint8Array) => Payload} decode
 */

/**
 * Payloads as JSON. No value is an empty payload.
 * @type {Codec<any>}
 */
export const jsonCodec = {
  encode: (payload) => new TextEncoder().encode(JSON.stringify(payload) ?? ""),
  decode: (bytes) => (bytes.length > 0 ? JSON.parse(new TextDecoder().decode(bytes)) : undefined),
};

/**
 * Payloads as they are. A string goes as UTF-8.
 * @type {Codec<ArrayBufferView | ArrayBuffer | Blob | string>}
 */
export const rawCodec = {
  encode(payload) {
    if (typeof payload === "string") return new TextEncoder().encode(payload);
    if (ArrayBuffer.isView(payload)) return new Uint8Array(payload.buffer, payload.byteOffset, payload.byteLength);
    if (payload instanceof ArrayBuffer) return new Uint8Array(payload);
    if (payload instanceof Blob) return payload.arrayBuffer().then((bytes) => new Uint8Array(bytes));
    throw new TypeError("a raw payload is bytes, a Blob or a string");
  },
  decode: (bytes) => bytes,
};

/**
 * @typedef {object} Reply
 * @property {boolean} ok
 * @property {string} [threadId]
 * @property {boolean} [closed]
 * @property {string} [promptId] Set if a prompt went out, or is pending.
 * @property {false} [sent] The thread closed with nothing to send.
 * @property {string} [error]
 * @property {boolean} [fatal]
 * @property {boolean} [retry] The server has kept the thread whole: call finish again.
 * @property {boolean} [pending] The prompt is partly written, and arrives when the host reads again.
 * @property {boolean} [unknown] The connection ended before the reply: the prompt may have been delivered.
 */

/** @typedef {{kind: "attachment", id: string, mime?: string, name?: string} | Record<string, unknown>} Chunk */

/**
 * Frames go out in the order of the calls, which need not be awaited. Neither method rejects.
 * @template Payload
 * @typedef {object} Thread
 * @property {string} threadId
 * @property {(payload: Payload, options?: {chunk?: Chunk}) => Promise<Reply>} send
 * @property {(payload?: Payload, options?: {chunk?: Chunk, idempotencyKey?: string}) => Promise<Reply>} finish
 *   Waits until the earlier frames are accepted, and sends nothing if one was not.
 */

/**
 * @template Payload
 * @typedef {Connected & {openThread(id?: string): Thread<Payload>}} ChannelClient
 */

/**
 * @template Payload
 * @typedef {object} StreamOptions
 * @property {string} [format] By default text-concat.
 * @property {Codec<Payload>} [codec] By default rawCodec for screenshots and attachments, and otherwise jsonCodec.
 * @property {object} [meta] The hello's meta: `{tab?: {url, title}, source?: {root}}`.
 * @property {boolean} [replies] Ask the model to answer each prompt, through onPush.
 * @property {(push: {kind: string, [field: string]: any}) => void} [onPush]
 */

/**
 * Opens a /ws connection, which reconnects whenever it drops. It rejects if the first attempt fails.
 * @template [Payload=any]
 * @param {ServerOptions & StreamOptions<Payload>} [options]
 * @returns {Promise<ChannelClient<Payload>>}
 */
export async function connectChannelClient(options = {}) {
  const stream = new Stream(options);
  const greeting = await stream.firstGreeting;
  if (!greeting.ok) {
    stream.link.close();
    throw new ChannelError("not-sent", greeting.error ?? "the server refused the hello");
  }
  return stream.link.expose({ openThread: (/** @type {string=} */ id) => stream.openThread(id) });
}

/** @type {(envelope: object, payload?: Uint8Array) => Uint8Array<ArrayBuffer>} */
function frame(envelope, payload = new Uint8Array()) {
  const header = new TextEncoder().encode(JSON.stringify({ v: 1, ...envelope }));
  const message = new Uint8Array(4 + header.length + payload.length);
  new DataView(message.buffer).setUint32(0, header.length);
  message.set(header, 4);
  message.set(payload, 4 + header.length);
  return message;
}

/** Pairs frames with their replies, on a link. */
class Stream {
  /** Names the run of the server that answered the last hello. */
  instance = "";
  /** @type {((reply: Reply | undefined) => void)[]} */
  #waiting = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #watchdog;
  /** @type {Codec<any>} */
  #codec;

  /**
   * @param {ServerOptions & StreamOptions<any>} options
   * @param {(code?: number) => void} [onLost]
   */
  constructor(options, onLost) {
    const { format = "text-concat", meta, replies, onPush } = options;
    this.#codec = options.codec ?? (format === "screenshots" || format === "attachments" ? rawCodec : jsonCodec);
    /** @type {(greeting: Reply) => void} */
    let greeted;
    /** @type {Promise<Reply>} */
    this.firstGreeting = new Promise((resolve) => (greeted = resolve));
    /** @type {Link} */
    this.link = new Link(dialer(options, "/ws"), {
      opened: async () => {
        /** @type {(Reply & {instance?: string}) | undefined} */
        const greeting = await this.#exchange(frame({ kind: "hello", format, meta, replies }));
        if (!greeting) return;
        this.instance = greeting.instance ?? randomId();
        if (greeting.ok) this.link.ready();
        greeted(greeting);
      },
      received: (message) => {
        if ("kind" in message) return notify([onPush], message);
        this.#waiting.shift()?.(message);
        this.#watch();
      },
      lost: (code) => {
        for (const settle of this.#waiting.splice(0)) settle(undefined);
        this.#watch();
        // A refusal of the hello that came just before the close has its say first.
        setTimeout(() => greeted({ ok: false, error: unreachable(options) }));
        onLost?.(code);
      },
    });
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} message
   * @returns {Promise<Reply | undefined>} Nothing if the connection ends first.
   */
  #exchange(message) {
    return new Promise((resolve) => {
      this.link.socket?.send(message);
      if (this.#waiting.push(resolve) === 1) this.#watch();
    });
  }

  #watch() {
    clearTimeout(this.#watchdog);
    if (this.#waiting.length > 0) this.#watchdog = setTimeout(() => this.link.drop(), REPLY_TIMEOUT_MS);
  }

  /** @returns {Thread<any>} */
  openThread(threadId = randomId()) {
    /** The thread lives on the socket that took its first frame. @type {WebSocket | undefined} */
    let socket;
    /** @type {Promise<unknown>} */
    let written = Promise.resolve();
    /** @type {Promise<unknown>} */
    let answered = written;
    let failure = "";
    let pending = false;
    /** @type {(error: string) => Reply} */
    const notSent = (error) => (pending ? { ok: false, threadId, error, unknown: true } : { ok: false, threadId, error });

    /** @type {(message: Promise<Uint8Array<ArrayBuffer>>, fin: boolean) => Promise<{reply: Reply | Promise<Reply>}>} */
    const write = async (message, fin) => {
      const bytes = await message;
      if (failure) return { reply: notSent(`not sent, since an earlier frame failed: ${failure}`) };
      if (!socket && (await this.link.whenOpen())) socket = this.link.socket;
      if (!socket) return { reply: notSent("not sent: there is no connection to the server") };
      if (socket !== this.link.socket || socket.readyState !== 1) return { reply: notSent("not sent: the thread's connection has ended") };
      const unknown = { ok: false, threadId, unknown: true, error: "the connection ended, and it is not known whether the prompt was delivered" };
      return { reply: this.#exchange(bytes).then((reply) => reply ?? (fin ? unknown : notSent("the connection ended"))) };
    };

    /** @type {(payload: unknown, envelope: {fin: boolean}) => Promise<Reply>} */
    const submit = (payload, envelope) => {
      const message = this.#encode(payload, { kind: "data", threadId, ...envelope });
      message.catch(() => {}); // write reports it, in its turn
      const turn = (envelope.fin ? answered : written).then(() => write(message, envelope.fin));
      const reply = turn.then(({ reply }) => reply, (error) => notSent(`not sent: ${messageOf(error)}`)).then((reply) => {
        pending = !reply.ok && (reply.pending ?? pending);
        if (!reply.ok && !reply.retry) failure ||= reply.error ?? "it was refused";
        return reply;
      });
      written = turn.catch(() => reply);
      answered = Promise.all([answered, reply]).then(() => {});
      return reply;
    };

    return {
      threadId,
      send: (payload, options) => submit(payload, { ...options, fin: false }),
      finish: (payload, options) => submit(payload, { ...options, fin: true }),
    };
  }

  /**
   * Copies a payload before it returns, unless the codec is asynchronous, so the caller may reuse it.
   * @type {(payload: unknown, envelope: object) => Promise<Uint8Array<ArrayBuffer>>}
   */
  async #encode(payload, envelope) {
    const bytes = payload === undefined ? undefined : this.#codec.encode(payload);
    return frame(envelope, bytes instanceof Promise ? await bytes : bytes);
  }
}

/** A browser hides why a socket failed. @param {ServerOptions} options */
function unreachable(options) {
  return `no connection to ${address(options, "", "http")}: the server is not running, or needs --allow-origin for this page`;
}

// --------------------------------------------------------------------- Asking

/** @typedef {"pending" | "written" | "seen" | "answered"} Status */

/** Why there is no answer, and what is known of the prompt. */
export class ChannelError extends Error {
  name = "ChannelError";

  /**
   * @param {"not-sent" | "unknown" | "unanswered"} outcome
   *   "not-sent": it is safe to ask again. "unknown": the prompt may have been delivered. "unanswered": it was.
   * @param {string} message
   * @param {{promptId?: string, status?: Status}} [prompt]
   */
  constructor(outcome, message, prompt) {
    super(message);
    this.outcome = outcome;
    this.promptId = prompt?.promptId;
    this.status = prompt?.status;
  }
}

/**
 * @typedef {object} AskOptions
 * @property {Iterable<Blob | MediaRecorder>} [files]
 *   A recorder is streamed as it records, and the prompt goes out when it stops. Pass it before
 *   it has given any data; it is started if it has not been.
 * @property {(progress: {promptId: string, status: Status, text?: string}) => void} [onProgress]
 *   Gets each status, and the text of each progress note.
 * @property {AbortSignal} [signal] Ends the wait. It cannot recall a prompt that has gone out.
 * @property {object} [meta] Replaces the page's URL, title and selection: `{tab?, source?, selection?}`.
 * @property {number} [timeoutMs] How long to wait for the answer. By default 10 minutes.
 */

/**
 * Sends a prompt, and resolves with the model's answer. It rejects with a {@link ChannelError}, or the signal's reason.
 * @param {string} text
 * @param {ServerOptions & AskOptions} [options]
 * @returns {Promise<string>}
 */
export async function ask(text, options = {}) {
  const { signal, onProgress, timeoutMs = 600_000 } = options;
  signal?.throwIfAborted();
  if (typeof text !== "string") throw new TypeError("the prompt's text must be a string");
  const done = new AbortController();
  const files = [...(options.files ?? [])].map((file) => attachment(file, done.signal));

  /** @type {{promptId?: string, status?: Status}} */
  const prompt = {};
  /** @type {(ending: {text?: string, error?: string}) => void} */
  let end;
  /** @type {Promise<{text?: string, error?: string}>} */
  const ending = new Promise((resolve) => (end = resolve));
  const stream = new Stream({
    ...options,
    format: "attachments",
    replies: true,
    meta: options.meta ?? pageContext(),
    onPush({ kind, promptId, status = prompt.status, text, final, error }) {
      Object.assign(prompt, { promptId, status });
      if (kind === "unanswered" || final) end({ text, error });
      else notify([onProgress], { promptId, status, ...(text && { text }) });
    },
  }, (code) => prompt.promptId && end(code === GOING_AWAY ? { error: "the server stopped before the answer came" } : {}));

  const converse = async () => {
    prompt.promptId = await deliver(stream, text, files, options, prompt);
    const deadline = Date.now() + timeoutMs;
    const timer = setTimeout(() => end({}), Math.min(timeoutMs, 2 ** 31 - 1));
    if (stream.link.state !== "open") end({});
    const pushed = await ending.finally(() => clearTimeout(timer));
    done.signal.throwIfAborted();
    const { text: answer, error } = pushed.text || pushed.error ? pushed : await fetchAnswer(options, prompt.promptId, deadline, done.signal);
    if (answer === undefined) throw new ChannelError("unanswered", error ?? "no answer came", prompt);
    return answer;
  };
  /** @type {Promise<never>} */
  const aborted = new Promise((_, reject) => signal?.addEventListener("abort", () => reject(signal.reason), { signal: done.signal }));
  try {
    return await Promise.race([converse(), aborted]);
  } finally {
    done.abort();
    stream.link.close();
  }
}

function pageContext() {
  const selected = inPage() ? String(getSelection() ?? "") : "";
  const tab = thisTab();
  // An envelope holds 64 KiB, and context must never cost the prompt.
  return { tab: tab && { url: tab.url.slice(0, 2000), title: tab.title.slice(0, 500) }, selection: { text: selected.slice(0, 8000) } };
}

/** @typedef {{name?: string, type: () => string, pieces: () => AsyncIterable<Blob> | Iterable<Blob>, repeatable: boolean}} Attachment */

/** @type {(source: Blob | MediaRecorder, done: AbortSignal) => Attachment} */
function attachment(source, done) {
  if (source instanceof Blob) {
    const step = 4 << 20;
    const pieces = () => Array.from({ length: Math.ceil(source.size / step) || 1 }, (_, i) => source.slice(i * step, (i + 1) * step));
    return { name: /** @type {File} */ (source).name, type: () => source.type, pieces, repeatable: true };
  }
  if (typeof source?.requestData !== "function") throw new TypeError("a file is a Blob or a MediaRecorder");
  /** @type {Blob[]} */
  const recorded = [];
  let [stopped, failed, type, wake] = [false, false, source.mimeType, () => {}];
  source.addEventListener("dataavailable", ({ data }) => (recorded.push(data), (type = data.type || type), wake()), { signal: done });
  source.addEventListener("stop", () => ((stopped = true), wake()), { signal: done });
  source.addEventListener("error", () => ((failed = true), wake()), { signal: done });
  if (source.state === "inactive") source.start(500);
  async function* pieces() {
    while (!stopped || recorded.length > 0) {
      if (failed) throw new ChannelError("not-sent", "the recording failed");
      if (recorded.length > 0) yield* recorded.splice(0);
      else await new Promise((resolve) => (wake = () => resolve(undefined)));
    }
  }
  return { type: () => type, pieces, repeatable: false };
}

/**
 * Returns the prompt's id. After a lost reply it tries once more, but only on
 * the same run of the server, where the key keeps the prompt from going twice.
 * @type {(stream: Stream, text: string, files: Attachment[], options: ServerOptions, pushed: {promptId?: string}) => Promise<string>}
 */
async function deliver(stream, text, files, options, pushed) {
  if (!(await stream.link.whenOpen())) throw new ChannelError("not-sent", unreachable(options));
  const { instance } = stream;
  const idempotencyKey = randomId();
  const attempt = async () => {
    const thread = stream.openThread();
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

/**
 * Waits over HTTP, once the socket has dropped or the time is up. The server words the likely cause.
 * @type {(options: ServerOptions, promptId: string, deadline: number, done: AbortSignal) => Promise<{text?: string, error?: string}>}
 */
async function fetchAnswer(options, promptId, deadline, done) {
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

// ----------------------------------------------------------------- Page tools

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} description
 * @property {object} [inputSchema] A JSON Schema of type "object".
 * @property {(args: any, call: {signal: AbortSignal}) => unknown} run
 *   Returns, or resolves with, a JSON value or an image Blob.
 */

/**
 * @typedef {object} ToolkitMethods
 * @property {(tool: Tool) => () => void} registerTool Replaces a tool of the same name. Returns a function that withdraws this one.
 * @property {(name: string) => void} unregisterTool
 * @property {(name: string, report: () => unknown) => () => void} registerReporter
 *   Adds a value to the result of the automatic tool `report`. Returns a function that removes it.
 * @property {() => Promise<boolean>} bridgeWebMCP
 *   Also offers the tools of `document.modelContext`, now and as they change. Resolves with false in a browser that has none.
 */

/** @typedef {Connected & ToolkitMethods} Toolkit */

/** @type {Map<string, Toolkit>} */
const toolkits = new Map();

/**
 * Offers tools to the model under a namespace. In a page, the same namespace
 * gives the same toolkit, so a module that is hot-reloaded replaces its tools.
 * @param {string} ns
 * @param {ServerOptions & {source?: {root: string}, onError?: (message: string) => void}} [options]
 *   onError gets the server's refusals, which by default go to console.warn.
 * @returns {Toolkit}
 */
export function agentToolkit(ns, options = {}) {
  if (typeof ns !== "string" || !ns) throw new TypeError("a toolkit needs a namespace");
  const key = `${address(options, "/tools", "ws")} ${ns}`;
  const existing = toolkits.get(key);
  if (existing && existing.state !== "closed") return existing;

  /** @type {Map<string, Tool>} */
  const tools = new Map();
  /** @type {Map<string, () => unknown>} */
  const reporters = new Map();
  /** @type {Map<string, AbortController>} */
  const running = new Map();
  /** @type {Tool[]} */
  let bridged = [];
  const closed = new AbortController();
  const warn = options.onError ?? ((message) => console.warn(`aiui: ${message}`));

  const offered = () => new Map([...bridged, ...(reporters.size > 0 ? [reportTool(reporters)] : []), ...tools.values()].map((tool) => [tool.name, tool]));
  const declare = () => link.say({
    type: "register", ns, url: thisTab()?.url, tab: thisTab(), source: options.source,
    tools: [...offered().values()].map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  });
  let due = false;
  const changed = () => {
    if (!due) queueMicrotask(() => ((due = false), declare()));
    due = true;
  };
  const reportFocus = () => inPage() && document.hasFocus() && link.say({ type: "focus" });

  /** @type {(call: {callId: string, name: string, args?: unknown}) => Promise<void>} */
  const answer = async ({ callId, name, args }) => {
    const call = new AbortController();
    running.set(callId, call);
    /** @param {object} result */
    const respond = (result) => call.signal.aborted || link.say({ type: "result", callId, ...result });
    try {
      const tool = offered().get(name);
      if (!tool) throw new Error(`the page no longer has the tool ${name}`);
      respond({ ok: true, ...(await resultOf(await tool.run(args ?? {}, { signal: call.signal }))) });
    } catch (error) {
      respond({ ok: false, error: describeError(error) });
    }
    running.delete(callId);
  };

  /** @type {Link} */
  const link = new Link(dialer(options, "/tools"), {
    opened() {
      declare();
      reportFocus();
    },
    received(message) {
      if (message.type === "call") void answer(message);
      else if (message.type === "cancel") running.get(message.callId)?.abort();
      else link.ready();
      if (message.type === "error") notify([warn], message.error);
    },
    lost: () => running.forEach((call) => call.abort()),
  });

  /** @type {<Value>(map: Map<string, Value>, name: string, value: Value) => () => void} */
  const add = (map, name, value) => {
    map.set(name, value);
    changed();
    return () => void (map.get(name) === value && map.delete(name) && changed());
  };
  /** @type {Toolkit} */
  const toolkit = link.expose({
    registerTool(/** @type {Tool} */ tool) {
      if (typeof tool?.name !== "string" || !tool.name || typeof tool.run !== "function") throw new TypeError("a tool needs a name and a run function");
      JSON.stringify(tool.inputSchema); // a circular schema throws here, at its author
      return add(tools, tool.name, tool);
    },
    unregisterTool: (/** @type {string} */ name) => void (tools.delete(name) && changed()),
    registerReporter: (/** @type {string} */ name, /** @type {() => unknown} */ report) => add(reporters, name, report),
    bridgeWebMCP: () => watchWebMCP(closed.signal, (found) => ((bridged = found), changed())),
    close: () => (closed.abort(), link.close()),
  });
  if (inPage()) {
    addEventListener("focus", reportFocus, { signal: closed.signal });
    toolkits.set(key, toolkit);
  }
  return toolkit;
}

/** @type {(reporters: Map<string, () => unknown>) => Tool} */
function reportTool(reporters) {
  /** @type {(entry: [string, () => unknown]) => Promise<[string, unknown]>} */
  const consult = async ([name, report]) => {
    try {
      return [name, (await report()) ?? null];
    } catch (error) {
      return [name, { error: messageOf(error) }];
    }
  };
  return {
    name: "report",
    description: `Report the page's current state: ${[...reporters.keys()].join(", ")}.`,
    run: async () => Object.fromEntries(await Promise.all([...reporters].map(consult))),
  };
}

/** Marks a result that is MCP content already. */
class Content {
  /** @param {unknown[]} blocks */
  constructor(blocks) {
    this.blocks = blocks;
  }
}

/** @param {unknown} value */
async function resultOf(value) {
  if (value instanceof Content) return { content: value.blocks };
  if (!(value instanceof Blob)) return { value };
  if (!value.type.startsWith("image/")) throw new TypeError(`a tool can return a Blob only of an image, not of "${value.type}"`);
  const bytes = new Uint8Array(await value.arrayBuffer());
  let binary = "";
  for (let at = 0; at < bytes.length; at += 0x8000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x8000));
  return { content: [{ type: "image", data: btoa(binary), mimeType: value.type }] };
}

/** An error keeps its own fields, if they can be sent. @param {unknown} error */
function describeError(error) {
  try {
    return JSON.parse(JSON.stringify(error instanceof Error ? { ...error, name: error.name, message: error.message } : error));
  } catch {
    return messageOf(error);
  }
}

/** @type {(closed: AbortSignal, found: (tools: Tool[]) => void) => Promise<boolean>} */
async function watchWebMCP(closed, found) {
  const context = inPage() ? /** @type {any} */ (document).modelContext : undefined;
  if (typeof context?.getTools !== "function") return false;
  /** @type {(declared: any) => Tool} */
  const bridge = (declared) => ({
    name: declared.name,
    description: declared.description,
    inputSchema: parsed(declared.inputSchema) || undefined,
    async run(args, { signal }) {
      const result = parsed(await context.executeTool(declared, args, { signal }));
      if (result?.isError) throw result.content;
      return Array.isArray(result?.content) ? new Content(result.content) : result;
    },
  });
  const refresh = async () => found((await context.getTools()).map(bridge));
  context.addEventListener("toolchange", refresh, { signal: closed });
  await refresh();
  return true;
}

/** WebMCP hands objects over as JSON text, and strings as they are. @type {(value: any) => any} */
function parsed(value) {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

// -------------------------------------------------------------------- The bus

/** @typedef {{clientId: string, role?: string, label?: string, url?: string, tab?: {url?: string, title?: string}}} Peer */

/**
 * Each `on…` method returns a function that removes its listener.
 * @typedef {object} SessionMethods
 * @property {(slot: string, value: unknown) => void} set Takes effect here at once, and elsewhere when connected.
 * @property {(slot: string) => any} get
 * @property {(slot: string, listener: (value: any) => void) => () => void} on Called whenever `get(slot)` changes, whoever changed it.
 * @property {() => Record<string, any>} slots
 * @property {(listener: (slots: Record<string, any>) => void) => () => void} onSlots
 * @property {(topic: string, payload?: unknown) => Promise<boolean>} publish
 *   Sends to the other views. Resolves with false if there was no connection to send on.
 * @property {(topic: string, listener: (payload: any, from: string) => void) => () => void} onPublish
 * @property {() => Peer[]} peers Every view, this one included.
 * @property {(listener: (peers: Peer[]) => void) => () => void} onPeers
 * @property {() => string | undefined} clientId This view's id among the peers.
 */

/** @typedef {Connected & SessionMethods} Session */

/**
 * Joins the bus. Views that write a slot at once all end with the hub's value.
 * @param {ServerOptions & {role?: string, label?: string, onError?: (message: string) => void}} [options]
 *   onError gets the server's refusals, which by default go to console.warn. A refused write is undone.
 * @returns {Session}
 */
export function connectSession(options = {}) {
  /** Values as JSON, as the hub last reported them. @type {Map<string, string>} */
  const confirmed = new Map();
  /** This view's writes that the hub has yet to echo, oldest first. @type {Map<string, string[]>} */
  const unconfirmed = new Map();
  /** @type {Map<string, Set<(...args: any[]) => void>>} */
  const listeners = new Map();
  /** @type {Peer[]} */
  let peers = [];
  /** Set while this view is on the bus. @type {string | undefined} */
  let clientId;
  const warn = options.onError ?? ((message) => console.warn(`aiui: ${message}`));

  /** @type {(event: string, listener: (...args: any[]) => void) => () => void} */
  const on = (event, listener) => {
    const set = listeners.get(event) ?? new Set();
    listeners.set(event, set);
    return listen(set, listener);
  };
  /** @type {(event: string, ...args: unknown[]) => void} */
  const emit = (event, ...args) => notify(listeners.get(event) ?? [], ...args);
  const visible = (/** @type {string} */ slot) => unconfirmed.get(slot)?.at(-1) ?? confirmed.get(slot);
  const get = (/** @type {string} */ slot) => (visible(slot) === undefined ? undefined : JSON.parse(visible(slot) ?? ""));
  const slots = () => Object.fromEntries([...confirmed.keys(), ...unconfirmed.keys()].map((slot) => [slot, get(slot)]));
  /** @type {(slot: string, change: () => unknown) => void} */
  const update = (slot, change) => {
    const before = visible(slot);
    change();
    if (unconfirmed.get(slot)?.length === 0) unconfirmed.delete(slot);
    if (visible(slot) === before) return;
    emit(`slot ${slot}`, get(slot));
    if (listeners.get("slots")?.size) emit("slots", slots());
  };
  /** @type {(slot: string, json: string, ifAbsent?: true) => void} */
  const write = (slot, json, ifAbsent) => link.say({ type: "set", slot, ifAbsent, value: JSON.parse(json) });
  const setPeers = (/** @type {Peer[]} */ list) => emit("peers", (peers = list));

  /** @param {{clientId: string, state: Record<string, unknown>, peers: Peer[]}} snapshot */
  const join = (snapshot) => {
    clientId = snapshot.clientId;
    // A restarted hub gets its slots back, unless another view writes them first.
    for (const [slot, json] of confirmed) if (!Object.hasOwn(snapshot.state, slot) && !unconfirmed.has(slot)) write(slot, json, true);
    for (const [slot, writes] of unconfirmed) {
      writes.splice(0, writes.length - 1);
      write(slot, writes[0]);
    }
    peers = snapshot.peers;
    for (const [slot, value] of Object.entries(snapshot.state)) update(slot, () => confirmed.set(slot, JSON.stringify(value)));
    setPeers(snapshot.peers);
    link.ready();
  };

  /** @type {Link} */
  const link = new Link(dialer(options, "/session"), {
    opened: () => link.say({ type: "hello", echo: true, role: options.role, label: options.label, url: thisTab()?.url, tab: thisTab() }),
    received(message) {
      const { type, slot, from } = message;
      if (type === "snapshot") join(message);
      else if (type === "peers") setPeers(message.peers);
      else if (type === "publish") emit(`topic ${message.topic}`, message.payload, from);
      else if (type === "set") {
        const json = JSON.stringify(message.value);
        update(slot, () => {
          confirmed.set(slot, json);
          if (from === clientId && unconfirmed.get(slot)?.[0] === json) unconfirmed.get(slot)?.shift();
        });
      } else if (type === "error") {
        if (slot) update(slot, () => unconfirmed.get(slot)?.shift());
        notify([warn], message.error);
      }
    },
    lost() {
      clientId = undefined;
      if (peers.length > 0) setPeers([]);
    },
  });

  /** @type {SessionMethods} */
  const methods = {
    set(slot, value) {
      // The hub names a refused slot only if the name lies near the start of the message.
      if (typeof slot !== "string" || !slot || slot.length > 512) throw new TypeError("a slot's name is a string of 1 to 512 characters");
      const json = JSON.stringify(value) ?? "null";
      if (clientId) write(slot, json);
      const earlier = (clientId && unconfirmed.get(slot)) || [];
      update(slot, () => unconfirmed.set(slot, [...earlier, json]));
    },
    get,
    slots,
    async publish(topic, payload) {
      if (!clientId) await link.whenOpen();
      if (clientId) link.say({ type: "publish", topic, payload });
      return clientId !== undefined;
    },
    peers: () => peers,
    clientId: () => clientId,
    on: (slot, listener) => on(`slot ${slot}`, listener),
    onSlots: (listener) => on("slots", listener),
    onPublish: (topic, listener) => on(`topic ${topic}`, listener),
    onPeers: (listener) => on("peers", listener),
  };
  return link.expose(methods);
}

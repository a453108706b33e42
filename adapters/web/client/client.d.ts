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
export function connectChannelClient<Payload = any>(options?: ServerOptions & StreamOptions<Payload>): Promise<ChannelClient<Payload>>;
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
export function ask(text: string, options?: ServerOptions & AskOptions): Promise<string>;
/**
 * Offers tools to the model under a namespace. In a page, the same namespace
 * gives the same toolkit, so a module that is hot-reloaded replaces its tools.
 * @param {string} ns
 * @param {ServerOptions & {source?: {root: string}, onError?: (message: string) => void}} [options]
 *   onError gets the server's refusals, which by default go to console.warn.
 * @returns {Toolkit}
 */
export function agentToolkit(ns: string, options?: ServerOptions & {
    source?: {
        root: string;
    };
    onError?: (message: string) => void;
}): Toolkit;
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
export function connectSession(options?: ServerOptions & {
    role?: string;
    label?: string;
    onError?: (message: string) => void;
}): Session;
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
export const jsonCodec: Codec<any>;
/**
 * Payloads as they are. A string goes as UTF-8.
 * @type {Codec<ArrayBufferView | ArrayBuffer | Blob | string>}
 */
export const rawCodec: Codec<ArrayBufferView | ArrayBuffer | Blob | string>;
/** @typedef {"pending" | "written" | "seen" | "answered"} Status */
/** Why there is no answer, and what is known of the prompt. */
export class ChannelError extends Error {
    /**
     * @param {"not-sent" | "unknown" | "unanswered"} outcome
     *   "not-sent": it is safe to ask again. "unknown": the prompt may have been delivered. "unanswered": it was.
     * @param {string} message
     * @param {{promptId?: string, status?: Status}} [prompt]
     */
    constructor(outcome: "not-sent" | "unknown" | "unanswered", message: string, prompt?: {
        promptId?: string;
        status?: Status;
    });
    outcome: "unknown" | "not-sent" | "unanswered";
    promptId: string | undefined;
    status: Status | undefined;
}
export type Reply = {
    ok: boolean;
    threadId?: string | undefined;
    closed?: boolean | undefined;
    /**
     * Set if a prompt went out, or is pending.
     */
    promptId?: string | undefined;
    /**
     * The thread closed with nothing to send.
     */
    sent?: false | undefined;
    error?: string | undefined;
    fatal?: boolean | undefined;
    /**
     * The server has kept the thread whole: call finish again.
     */
    retry?: boolean | undefined;
    /**
     * The prompt is partly written, and arrives when the host reads again.
     */
    pending?: boolean | undefined;
    /**
     * The connection ended before the reply: the prompt may have been delivered.
     */
    unknown?: boolean | undefined;
};
export type Chunk = {
    kind: "attachment";
    id: string;
    mime?: string;
    name?: string;
} | Record<string, unknown>;
/**
 * Frames go out in the order of the calls, which need not be awaited. Neither method rejects.
 */
export type Thread<Payload> = {
    threadId: string;
    send: (payload: Payload, options?: {
        chunk?: Chunk;
    }) => Promise<Reply>;
    /**
     *   Waits until the earlier frames are accepted, and sends nothing if one was not.
     */
    finish: (payload?: Payload, options?: {
        chunk?: Chunk;
        idempotencyKey?: string;
    }) => Promise<Reply>;
};
export type ChannelClient<Payload> = Connected & {
    openThread(id?: string): Thread<Payload>;
};
export type StreamOptions<Payload> = {
    /**
     * By default text-concat.
     */
    format?: string | undefined;
    /**
     * By default rawCodec for screenshots and attachments, and otherwise jsonCodec.
     */
    codec?: Codec<Payload> | undefined;
    /**
     * The hello's meta: `{tab?: {url, title}, source?: {root}}`.
     */
    meta?: object | undefined;
    /**
     * Ask the model to answer each prompt, through onPush.
     */
    replies?: boolean | undefined;
    onPush?: ((push: {
        kind: string;
        [field: string]: any;
    }) => void) | undefined;
};
export type AskOptions = {
    /**
     * A recorder is streamed as it records, and the prompt goes out when it stops. Pass it before
     * it has given any data; it is started if it has not been.
     */
    files?: Iterable<Blob | MediaRecorder> | undefined;
    /**
     * Gets each status, and the text of each progress note.
     */
    onProgress?: ((progress: {
        promptId: string;
        status: Status;
        text?: string;
    }) => void) | undefined;
    /**
     * Ends the wait. It cannot recall a prompt that has gone out.
     */
    signal?: AbortSignal | undefined;
    /**
     * Replaces the page's URL, title and selection: `{tab?, source?, selection?}`.
     */
    meta?: object | undefined;
    /**
     * How long to wait for the answer. By default 10 minutes.
     */
    timeoutMs?: number | undefined;
};
export type Attachment = {
    name?: string;
    type: () => string;
    pieces: () => AsyncIterable<Blob> | Iterable<Blob>;
    repeatable: boolean;
};
export type Peer = {
    clientId: string;
    role?: string;
    label?: string;
    url?: string;
    tab?: {
        url?: string;
        title?: string;
    };
};
/**
 * Each `on…` method returns a function that removes its listener.
 */
export type SessionMethods = {
    /**
     * Takes effect here at once, and elsewhere when connected.
     */
    set: (slot: string, value: unknown) => void;
    get: (slot: string) => any;
    /**
     * Called whenever `get(slot)` changes, whoever changed it.
     */
    on: (slot: string, listener: (value: any) => void) => () => void;
    slots: () => Record<string, any>;
    onSlots: (listener: (slots: Record<string, any>) => void) => () => void;
    /**
     *   Sends to the other views. Resolves with false if there was no connection to send on.
     */
    publish: (topic: string, payload?: unknown) => Promise<boolean>;
    onPublish: (topic: string, listener: (payload: any, from: string) => void) => () => void;
    /**
     * Every view, this one included.
     */
    peers: () => Peer[];
    onPeers: (listener: (peers: Peer[]) => void) => () => void;
    /**
     * This view's id among the peers.
     */
    clientId: () => string | undefined;
};
export type Session = Connected & SessionMethods;
export type ConnectionState = "connecting" | "open" | "reconnecting" | "closed";
export type ServerOptions = {
    /**
     * The server. By default, the one that served this module.
     */
    url?: string | URL | undefined;
    /**
     * For a Node that has no global WebSocket.
     */
    WebSocket?: (new (url: string) => any) | undefined;
};
export type Connected = {
    state: ConnectionState;
    /**
     *   Calls the listener now and at each change, and returns a function that stops this.
     */
    onState: (listener: (state: ConnectionState) => void) => () => void;
    /**
     * Disconnects for good.
     */
    close: () => void;
};
export type Codec<Payload> = {
    encode: (payload: Payload) => Uint8Array | Promise<Uint8Array>;
    decode: (bytes: Uint8Array) => Payload;
};
export type Status = "pending" | "written" | "seen" | "answered";
export type Tool = {
    name: string;
    description: string;
    /**
     * A JSON Schema of type "object".
     */
    inputSchema?: object | undefined;
    /**
     *   Returns, or resolves with, a JSON value or an image Blob.
     */
    run: (args: any, call: {
        signal: AbortSignal;
    }) => unknown;
};
export type ToolkitMethods = {
    /**
     * Replaces a tool of the same name. Returns a function that withdraws this one.
     */
    registerTool: (tool: Tool) => () => void;
    unregisterTool: (name: string) => void;
    /**
     *   Adds a value to the result of the automatic tool `report`. Returns a function that removes it.
     */
    registerReporter: (name: string, report: () => unknown) => () => void;
    /**
     *   Also offers the tools of `document.modelContext`, now and as they change. Resolves with false in a browser that has none.
     */
    bridgeWebMCP: () => Promise<boolean>;
};
export type Toolkit = Connected & ToolkitMethods;

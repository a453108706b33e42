import { findOutage } from "./diagnose";
import { warnInConsole } from "./errors";
import { listen, notify } from "./listeners";
import { describeOutage, needsUser, SUSPENDED, type Outage } from "./outage";
import { inPage } from "./page";
import { watchPairing } from "./pairing";
import { untilReload } from "./reload";
import { dialer, type Dial, type ServerOptions } from "./server";

export type ConnectionState = "connecting" | "open" | "reconnecting" | "closed";

/**
 * How a socket ended. "unreachable": it was refused or closed. "unresponsive": the server took it and then said
 * nothing, as when suspended.
 */
export type Fault = "unreachable" | "unresponsive";

export type Connected = {
  state: ConnectionState;
  /** Calls the listener now and at each change, and returns a function that stops this. */
  onState: (listener: (state: ConnectionState) => void) => () => void;
  /** Disconnects for good. */
  close: () => void;
};

export type OfflineOptions = {
  /** Gets the cause of an outage, and again if that changes. By default it goes to console.warn. */
  onOffline?: (reason: string) => void;
};

export const reportOutage = ({ onOffline = warnInConsole }: OfflineOptions, outage: Outage) =>
  notify([onOffline], describeOutage(outage));

/** The protocol that runs on a link. It gets no events from a socket that the link has given up. */
type LinkOwner = {
  /** A socket has opened. The owner greets the server, and calls ready() once it is answered. */
  opened(): void;
  received(message: any): void;
  /** A socket has ended, or an attempt to open one has failed. */
  lost(closeCode?: number): void;
  /** It is known why there is no connection, or the cause has changed. */
  diagnosed?(outage: Outage): void;
};

export const CONNECT_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 3000;
/**
 * A page that is not paired tries seldom, since each attempt logs a refusal, and can succeed only if the server has
 * restarted without --private.
 */
const UNPAIRED_RETRY_MS = 60_000;
const NORMAL_CLOSURE = 1000;
const SOCKET_OPEN = 1;

export const isOpen = (socket: WebSocket | undefined): socket is WebSocket => socket?.readyState === SOCKET_OPEN;

/** A socket that reconnects until it is closed. It is "open" once its owner calls ready(). */
export class Link {
  state: ConnectionState = "connecting";
  socket: WebSocket | undefined;
  /** How the last socket ended. It is unset while the link is open. */
  fault: Fault | undefined;
  /** Why the last attempt failed, once that is known. It is unset while the link is open. */
  outage: Outage | undefined;
  #listeners = new Set<(state: ConnectionState) => void>();
  /** Are called at each change of the state or the outage. */
  #waiters = new Set<() => void>();
  #failures = 0;
  /** Times out the attempt that is under way, or starts the next one. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Identifies the present attempt or socket, so that the late result of an earlier one is ignored. */
  #attempt: object | undefined;
  /** Stops listening for a pairing. A page that is not paired listens from one attempt to the next. */
  #watch: AbortController | undefined;
  /** The page may have been paired after the present attempt began. If that attempt fails, the next is not delayed. */
  #mayBePaired = true;
  #paused = false;
  #wasUnclear = false;
  #dial: Dial | undefined;

  /** Where there can be no server, the link is closed from the start. */
  constructor(
    private server: ServerOptions,
    path: string,
    private owner: LinkOwner,
  ) {
    this.#dial = dialer(server, path);
    if (this.#dial) this.#connect();
    else this.state = "closed";
  }

  #connect() {
    clearTimeout(this.#timer);
    this.#watchForPairing(this.outage?.kind === "unpaired" && inPage());
    const dialled = this.#dial!();
    const attempt = {};
    this.#attempt = attempt;
    this.#timer = setTimeout(() => this.drop("unresponsive"), CONNECT_TIMEOUT_MS);
    if (!(dialled instanceof Promise)) return this.#use(dialled);
    dialled.then(
      (socket) => {
        if (this.#attempt === attempt) this.#use(socket);
        else socket.close(NORMAL_CLOSURE);
      },
      () => {
        if (this.#attempt === attempt) this.drop("unreachable");
      },
    );
  }

  #use(socket: WebSocket) {
    this.socket = socket;
    const on = <Type extends keyof WebSocketEventMap>(type: Type, handle: (event: WebSocketEventMap[Type]) => void) => {
      socket.addEventListener(type, (event) => {
        if (this.socket === socket) handle(event);
      });
    };
    on("open", () => this.owner.opened());
    on("message", (event) => this.owner.received(JSON.parse(event.data)));
    on("close", (event) => this.drop("unreachable", event.code));
    on("error", () => {
      // Node's own WebSocket can report a failed connection with no close event.
      if (this.state !== "open") this.drop("unreachable");
    });
  }

  ready() {
    clearTimeout(this.#timer);
    this.#watchForPairing(false);
    this.#failures = 0;
    this.#wasUnclear = false;
    this.fault = undefined;
    this.outage = undefined;
    this.#setState("open");
  }

  /** Sends a JSON message. With no open socket it is dropped, so an owner restates what matters in opened(). */
  send(message: object) {
    if (isOpen(this.socket)) this.socket.send(JSON.stringify({ v: 1, ...message }));
  }

  /** Gives up the socket, and tries again. Each failed attempt is looked into, since the cause may change. */
  drop(fault: Fault, closeCode?: number) {
    const wasOpen = this.state === "open";
    this.fault = fault;
    this.#disconnect(this.state === "connecting" ? "connecting" : "reconnecting", closeCode);
    if (wasOpen) this.#retry(fault === "unresponsive" ? SUSPENDED : undefined);
    else if (this.state !== "closed") void findOutage(this.server).then((outage) => this.#retry(outage));
  }

  /** The delay grows with each failure. */
  #retry(outage: Outage | undefined) {
    if (this.state === "closed") return;
    const jitter = 0.75 + Math.random() / 2;
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS) * jitter;
    this.#paused = outage?.kind === "unpaired" && !this.#mayBePaired;
    this.#timer = setTimeout(() => this.#connect(), this.#paused ? UNPAIRED_RETRY_MS : delay);
    if (outage) this.#setOutage(outage);
  }

  #setOutage(outage: Outage) {
    // If the server has come up since the attempt failed, the cause looks unclear. So an unclear cause is reported only
    // when it is found twice in a row.
    const doubtful = outage.kind === "unclear" && !this.#wasUnclear;
    this.#wasUnclear = outage.kind === "unclear";
    if (doubtful || (this.outage && describeOutage(this.outage) === describeOutage(outage))) return;
    this.outage = outage;
    notify(this.#waiters);
    this.owner.diagnosed?.(outage);
  }

  #watchForPairing(wanted: boolean) {
    this.#watch?.abort();
    this.#paused = false;
    this.#mayBePaired = !wanted;
    if (!wanted) return;
    this.#watch = new AbortController();
    watchPairing(() => {
      if (this.#paused) this.#connect();
      else this.#mayBePaired = true;
    }, this.#watch.signal);
  }

  close() {
    this.#watchForPairing(false);
    this.#disconnect("closed");
  }

  #disconnect(next: ConnectionState, closeCode?: number) {
    const socket = this.socket;
    const wasInUse = this.#attempt !== undefined;
    this.socket = undefined;
    this.#attempt = undefined;
    clearTimeout(this.#timer);
    socket?.close(NORMAL_CLOSURE);
    this.#setState(next);
    if (wasInUse) this.owner.lost(closeCode);
  }

  #setState(state: ConnectionState) {
    if (state === this.state || this.state === "closed") return;
    this.state = state;
    notify(this.#waiters);
    notify(this.#listeners, state);
  }

  /** Resolves with false if the link is closed, does not open in time, or cannot until the user acts. */
  whenOpen(): Promise<boolean> {
    const decided = () => this.state === "open" || this.state === "closed" || needsUser(this.outage);
    if (decided()) return Promise.resolve(this.state === "open");
    return new Promise((resolve) => {
      const finish = () => {
        stopListening();
        clearTimeout(timer);
        resolve(this.state === "open");
      };
      const timer = setTimeout(finish, CONNECT_TIMEOUT_MS);
      const stopListening = listen(this.#waiters, () => {
        if (decided()) finish();
      });
    });
  }

  /** Calls the listener now and at each change, and returns a function that stops this. */
  onState(listener: (state: ConnectionState) => void): () => void {
    const stop = listen(this.#listeners, listener);
    notify([listener], this.state);
    return stop;
  }

  /** Returns api with the members of {@link Connected} added. A close of its own takes the place of the link's. */
  expose<Api extends object>(api: Api): Api & Connected {
    const common: Omit<Connected, "state"> = {
      onState: (listener) => untilReload("listener", () => this.onState(listener)),
      close: () => this.close(),
    };
    return Object.defineProperty({ ...common, ...api }, "state", { enumerable: true, get: () => this.state }) as Api &
      Connected;
  }
}

import { warnInConsole } from "./errors";
import { Link, reportOutage, type Connected, type OfflineOptions } from "./link";
import { listen, notify } from "./listeners";
import { thisTab } from "./page";
import { endEarlierRun, untilReload } from "./reload";
import type { ServerOptions } from "./server";
import { Slots, type SlotWrite } from "./slots";

export type Session = Connected & SessionMethods;

/** Connections from before a module's hot update stay open here for a moment, for its new run to take over. */
const spare = new Set<Bus>();

/**
 * Joins the bus. Views that write a slot at once all end with the hub's value. Each call gives a session of its own.
 * But when a hot update runs a module again, its calls take over the connections of the run before, with their slots,
 * and whatever still holds an earlier session goes on working.
 */
export function connectSession(options: SessionOptions = {}): Session {
  let bus!: Bus;
  let released = false;
  endEarlierRun("listener");
  const release = untilReload("session", () => {
    bus = [...spare].find((each) => each.takeOver(options)) ?? joinBus(options);
    spare.delete(bus);
    return () => {
      released = true;
      spare.add(bus);
      setTimeout(() => closeIfSpare(bus));
    };
  });
  function close() {
    if (released) return; // the connection may be a later run's
    release();
    closeIfSpare(bus);
  }
  return bus.link.expose({ ...bus.methods, close });
}

function closeIfSpare(bus: Bus) {
  if (spare.delete(bus)) bus.link.close();
}

export type Peer = {
  clientId: string;
  role?: string;
  label?: string;
  url?: string;
  tab?: { url?: string; title?: string };
};

/** Each `on…` method returns a function that removes its listener. */
type SessionMethods = {
  /**
   * Takes effect here at once, and elsewhere when connected. `onSettled` is called once the hub has taken the
   * write, or with the reason once it has refused it. With no connection, that is after the next one has opened.
   */
  set: (slot: string, value: unknown, options?: { onSettled?: (refusal?: string) => void }) => void;
  get: (slot: string) => any;
  /** Called with the slot's value, if it has one, and then whenever `get(slot)` changes, whoever changed it. */
  on: (slot: string, listener: (value: any) => void) => () => void;
  slots: () => Record<string, any>;
  onSlots: (listener: (slots: Record<string, any>) => void) => () => void;
  /** Sends to the other views. Resolves with false if there was no connection to send on. */
  publish: (topic: string, payload?: unknown) => Promise<boolean>;
  onPublish: (topic: string, listener: (payload: any, from: string) => void) => () => void;
  /** Every view, this one included. */
  peers: () => Peer[];
  onPeers: (listener: (peers: Peer[]) => void) => () => void;
  /** This view's id among the peers. */
  clientId: () => string | undefined;
};

type SessionOptions = ServerOptions &
  OfflineOptions & {
    role?: string;
    label?: string;
    /** Gets the server's refusals, which by default go to console.warn. A refused write is undone. */
    onError?: (message: string) => void;
  };

/** One connection to /session. */
type Bus = {
  link: Link;
  methods: SessionMethods;
  /** Gives the connection to a new caller if its options name the same server. It reports whether they do. */
  takeOver(options: SessionOptions): boolean;
};

type Listener = (...args: any[]) => void;

/** Names are limited, since the hub can name a refused slot only if the name lies near the start of the message. */
const MAX_SLOT_NAME = 512;

function joinBus(options: SessionOptions): Bus {
  const listeners = new Map<string, Set<Listener>>();
  let peers: Peer[] = [];
  /** Set while this view is on the bus. */
  let clientId: string | undefined;

  const slots: Slots = new Slots((slot) => {
    emit(`slot ${slot}`, slots.get(slot));
    if (listeners.get("slots")?.size) emit("slots", slots.all());
  });

  const link: Link = new Link(options, "/session", {
    opened: sayHello,
    received(message) {
      const { type, slot, from } = message;
      if (type === "snapshot") join(message);
      else if (type === "peers") setPeers(message.peers);
      else if (type === "publish") emit(`topic ${message.topic}`, message.payload, from);
      else if (type === "set") slots.confirm(slot, JSON.stringify(message.value), from === clientId);
      else if (type === "error") {
        if (slot) slots.undo(slot, message.error);
        notify([options.onError ?? warnInConsole], message.error);
      }
    },
    lost() {
      clientId = undefined;
      if (peers.length > 0) setPeers([]);
    },
    diagnosed: (outage) => reportOutage(options, outage),
  });

  function sayHello() {
    const tab = thisTab();
    link.send({ type: "hello", echo: true, role: options.role, label: options.label, url: tab?.url, tab });
  }

  /**
   * A listener that comes late is told the present value, if there is one. That waits until the caller has the function
   * that removes the listener, and is not needed if a change has come first.
   */
  function on(event: string, listener: Listener, present?: () => unknown): () => void {
    const forEvent = listeners.get(event) ?? new Set();
    listeners.set(event, forEvent);
    let told = false;
    const tell: Listener = (...args) => {
      told = true;
      listener(...args);
    };
    queueMicrotask(() => {
      const value = told || !forEvent.has(tell) ? undefined : present?.();
      if (value !== undefined) notify([tell], value);
    });
    return untilReload("listener", () => listen(forEvent, tell));
  }

  function emit(event: string, ...args: unknown[]) {
    notify(listeners.get(event) ?? [], ...args);
  }

  function setPeers(list: Peer[]) {
    peers = list;
    emit("peers", peers);
  }

  function sendWrite({ slot, json, ifAbsent }: SlotWrite) {
    link.send({ type: "set", slot, ifAbsent, value: JSON.parse(json) });
  }

  function join(snapshot: { clientId: string; state: Record<string, unknown>; peers: Peer[] }) {
    clientId = snapshot.clientId;
    peers = snapshot.peers; // the slots' listeners may ask for them
    slots.rejoin(snapshot.state).forEach(sendWrite);
    for (const [slot, value] of Object.entries(snapshot.state)) slots.confirm(slot, JSON.stringify(value), false);
    emit("peers", peers);
    link.ready();
  }

  function takeOver(next: SessionOptions): boolean {
    if (String(next.url) !== String(options.url) || next.key !== options.key) return false;
    const relabelled = next.role !== options.role || next.label !== options.label;
    options = next;
    if (relabelled) sayHello();
    setTimeout(() => link.outage && reportOutage(options, link.outage));
    return true;
  }

  const methods: SessionMethods = {
    set(slot, value, writeOptions) {
      if (typeof slot !== "string" || !slot || slot.length > MAX_SLOT_NAME) {
        throw new TypeError(`a slot's name is a string of 1 to ${MAX_SLOT_NAME} characters`);
      }
      const json = JSON.stringify(value) ?? "null";
      const joined = clientId !== undefined;
      if (joined) sendWrite({ slot, json });
      slots.write(slot, json, joined, writeOptions?.onSettled);
    },
    get: (slot) => slots.get(slot),
    slots: () => slots.all(),
    async publish(topic, payload) {
      if (!clientId) await link.whenOpen();
      if (clientId) link.send({ type: "publish", topic, payload });
      return clientId !== undefined;
    },
    peers: () => peers,
    clientId: () => clientId,
    on: (slot, listener) => on(`slot ${slot}`, listener, () => slots.get(slot)),
    onSlots: (listener) => on("slots", listener, () => (slots.isEmpty ? undefined : slots.all())),
    onPublish: (topic, listener) => on(`topic ${topic}`, listener),
    onPeers: (listener) => on("peers", listener, () => (clientId ? peers : undefined)),
  };
  return { link, methods, takeOver };
}

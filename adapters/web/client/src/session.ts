import { joinBus, type Bus } from "./bus";
import type { Connected, OfflineOptions } from "./link";
import { endEarlierRuns, untilReload } from "./reload";
import type { ServerOptions } from "./server";

export type Peer = { clientId: string; role?: string; label?: string; url?: string; tab?: { url?: string; title?: string } };

/** Each `on…` method returns a function that removes its listener. */
export type SessionMethods = {
  /**
   * Takes effect here at once, and elsewhere when connected. `onSettled` is called once the hub has taken the
   * write, or with the reason once it has refused it. With no connection, that is after the next one has opened.
   */
  set: (slot: string, value: unknown, options?: { onSettled?: (refusal?: string) => void }) => void;
  get: (slot: string) => any;
  /** Called whenever `get(slot)` changes, whoever changed it. */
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

export type Session = Connected & SessionMethods;

export type SessionOptions = ServerOptions & OfflineOptions & {
  role?: string;
  label?: string;
  /** Gets the server's refusals, which by default go to console.warn. A refused write is undone. */
  onError?: (message: string) => void;
};

/** The connections of a module's earlier run, until its new run has had the time to take them over. */
const spare = new Set<Bus>();

/**
 * Joins the bus. Views that write a slot at once all end with the hub's value. Each call gives a session of its own.
 * But when a hot update runs a module again, its calls take over the connections of the run before, with their slots,
 * and whatever still holds an earlier session goes on working.
 */
export function connectSession(options: SessionOptions = {}): Session {
  let bus!: Bus;
  let released = false;
  endEarlierRuns("listener");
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

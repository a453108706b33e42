import { joinBus, type Bus, type SessionMethods, type SessionOptions } from "./bus";
import type { Connected } from "./link";
import { endEarlierRuns, untilReload } from "./reload";

export type Session = Connected & SessionMethods;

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

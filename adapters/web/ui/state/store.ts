import { useLayoutEffect, useState } from "preact/hooks";
import { listen, notify } from "../../client/src/internal";

/** State that views follow. A snapshot never changes: each change makes a new one. */
export class Store<Snapshot extends object> {
  #listeners = new Set<(snapshot: Snapshot) => void>();

  constructor(public snapshot: Snapshot) {}

  subscribe(listener: (snapshot: Snapshot) => void): () => void {
    return listen(this.#listeners, listener);
  }

  protected update(change: Partial<Snapshot>) {
    this.snapshot = { ...this.snapshot, ...change };
    notify(this.#listeners, this.snapshot);
  }
}

/** Returns a store's snapshot, and draws the component again when that changes. */
export function useStore<Snapshot>(store: {
  snapshot: Snapshot;
  subscribe(listener: (snapshot: Snapshot) => void): () => void;
}): Snapshot {
  const [, setSnapshot] = useState(store.snapshot);
  useLayoutEffect(() => {
    setSnapshot(store.snapshot);
    return store.subscribe(setSnapshot);
  }, [store]);
  return store.snapshot;
}

/** Calls each listener. One that throws is reported, and stops neither the others nor the connection that called it. */
export function notify<Args extends unknown[]>(
  listeners: Iterable<((...args: Args) => void) | undefined>,
  ...args: Args
): void {
  for (const listener of [...listeners]) {
    try {
      listener?.(...args);
    } catch (error) {
      console.error(error);
    }
  }
}

/** Adds a listener, and returns a function that removes it. */
export function listen<Listener>(listeners: Set<Listener>, listener: Listener): () => void {
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
  };
}

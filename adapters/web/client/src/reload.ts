// Ends what a module began at its top level, once a hot update has run the module again. Vite's own dispose hook
// will not do: it is called only for the module that accepts the update, and keeps one callback.
//
// What begins at any other time, as in an effect, a handler or a callback, is left to whoever began it. Nothing says
// that an update will begin it again.

/** Names the global symbol that holds a {@link ModuleRun} while a module's top level runs. The Vite plugin sets it. */
export const MODULE_RUN_KEY = "aiui.moduleRun";

/** Each run of a module has an object of its own. */
type ModuleRun = { module: string };

/**
 * Each kind is replaced apart, so a module that keeps its session across updates does not lose it by adding a listener.
 */
type Kind = "session" | "stream" | "tool" | "listener";

/** What the newest run of a module has begun, for each kind. */
const begun = new Map<string, { run: ModuleRun; ends: Set<() => void> }>();

/**
 * If a module's top level is running, this ends whatever of this kind its run before began, and returns what the
 * present run has begun.
 */
export function endEarlierRun(kind: Kind): Set<() => void> | undefined {
  const run: ModuleRun | undefined = (globalThis as any)[Symbol.for(MODULE_RUN_KEY)];
  if (!run) return undefined;
  const key = `${kind} ${run.module}`;
  const earlier = begun.get(key);
  if (earlier?.run === run) return earlier.ends;
  const ends = new Set<() => void>();
  begun.set(key, { run, ends });
  earlier?.ends.forEach((end) => end());
  return ends;
}

/**
 * Ends the earlier run, and then calls begin, which returns how to end what it began. That is
 * called when a later run of the module begins something of this kind, or by the function returned here.
 */
export function untilReload(kind: Kind, begin: () => () => void): () => void {
  const ends = endEarlierRun(kind);
  const end = begin();
  const endNow = () => {
    ends?.delete(endNow);
    end();
  };
  ends?.add(endNow);
  return endNow;
}

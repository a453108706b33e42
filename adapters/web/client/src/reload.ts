// Ends what a module began, once a hot update has run the module again. Vite's own dispose hook
// will not do: it is called only for the module that accepts the update, and keeps one callback.

import { stackFrames } from "./stack";

/** Each kind is replaced apart, so a module that keeps its session across updates does not lose it by adding a listener. */
type Kind = "session" | "stream" | "tool" | "listener";

/** What the newest run of a module has begun, by kind and module. */
const runs = new Map<string, { version: number; ends: Set<() => void> }>();

/** Ends whatever of this kind an earlier run of the calling module began. */
export function endEarlierRuns(kind: Kind): Set<() => void> | undefined {
  const frames = stackFrames(new Error());
  const caller = frames.find(({ url }) => url !== frames[0].url);
  if (!caller) return undefined;
  // Vite imports an updated module under its old URL, with the time of the update as the parameter t.
  const url = new URL(caller.url);
  const version = Number(url.searchParams.get("t")) || 0;
  url.searchParams.delete("t");
  const key = `${kind} ${url}`;
  const earlier = runs.get(key);
  if (earlier && earlier.version >= version) return earlier.ends;
  const ends = new Set<() => void>();
  runs.set(key, { version, ends });
  earlier?.ends.forEach((end) => end());
  return ends;
}

/**
 * Ends the earlier runs, and then calls begin, which returns how to end what it began. That is
 * called when a later run of the module begins something of this kind, or by the function returned here.
 */
export function untilReload(kind: Kind, begin: () => () => void): () => void {
  const ends = endEarlierRuns(kind);
  const end = begin();
  ends?.add(end);
  return () => {
    ends?.delete(end);
    end();
  };
}

// Ends what a module began, once a hot update has run the module again. Vite's own dispose hook
// will not do: it is called only for the module that accepts the update, and keeps one callback.

import { stackFrames } from "./stack";

/**
 * Each kind is replaced apart, so a module that keeps its session across updates does not lose it by adding a listener.
 */
type Kind = "session" | "stream" | "tool" | "listener";

/** What the newest run of a module has begun, for each kind and place of call. */
const runs = new Map<string, { version: number; ends: Set<() => void> }>();

/** At a hot update React either skips an effect or calls its cleanup. So what one begins is not ours to end. */
const IN_REACT_EFFECT = /commitHookEffect/;
const DEEPEST_STACK = 50;

/** Returns the modules that the present call came through, innermost first, each with its outermost function's name. */
function callers(): Map<string, string> {
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, "stackTraceLimit", DEEPEST_STACK); // a page may have frozen Error
  const { stack = "" } = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  const names = new Map<string, string>();
  for (const line of IN_REACT_EFFECT.test(stack) ? [] : stack.split("\n")) {
    const [frame] = stackFrames({ stack: line });
    if (frame) names.set(frame.url, line.slice(0, line.indexOf(frame.url)).replace(/\b(at|async)\b|\W/g, ""));
  }
  names.delete([...names.keys()][0]); // the client itself
  return names;
}

/**
 * Ends whatever of this kind was begun from the same place by an earlier run of any calling module. The module that was
 * updated may call through a helper, which was not. Returns, for each of them, what its present run has begun.
 */
export function endEarlierRuns(kind: Kind): Set<() => void>[] {
  let direct: string | undefined;
  return [...callers()].map(([script, functionName]) => {
    // Vite imports an updated module under its old URL, with the time of the update as the parameter t.
    const url = new URL(script);
    const version = Number(url.searchParams.get("t")) || 0;
    url.searchParams.delete("t");
    direct ??= url.href;
    const key = `${kind} ${direct} ${url} ${functionName}`;
    const earlier = runs.get(key);
    if (earlier && earlier.version >= version) return earlier.ends;
    const ends = new Set<() => void>();
    runs.set(key, { version, ends });
    earlier?.ends.forEach((end) => end());
    return ends;
  });
}

/**
 * Ends the earlier runs, and then calls begin, which returns how to end what it began. That is
 * called when a later run of the module begins something of this kind, or by the function returned here.
 */
export function untilReload(kind: Kind, begin: () => () => void): () => void {
  const owners = endEarlierRuns(kind);
  const end = begin();
  const endNow = () => {
    for (const ends of owners) ends.delete(endNow);
    end();
  };
  for (const ends of owners) ends.add(endNow);
  return endNow;
}

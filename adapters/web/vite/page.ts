// What the plugin adds to Vite's own client. It runs in the browser, from its text, so it may use nothing else here.

import type { ErrorPayload } from "vite";
import type { Fault } from "../overlay/src/faults";

type Hot = { on(event: string, listener: (payload: any) => void): void };

/** Tells the overlay of Vite's error for as long as Vite itself would show it. */
export function reportErrors(hot: Hot, faultsKey: string, root: string) {
  let faults: Fault[] = [];
  ((globalThis as any)[Symbol.for(faultsKey)] ??= []).push(() => faults);
  function report(standing: Fault[]) {
    faults = standing;
    dispatchEvent(new Event(faultsKey));
  }
  hot.on("vite:beforeUpdate", () => report([]));
  hot.on("vite:error", ({ err }: ErrorPayload) => {
    const coloured = [err.message, err.frame].filter(Boolean).join("\n");
    // eslint-disable-next-line no-control-regex -- some compilers colour their messages
    const text = coloured.replace(/\x1b\[[\d;]*m/g, "");
    const file = (err.loc?.file ?? err.id)?.split("?")[0].replace(`${root}/`, "");
    // Oxc gives the place only in its message.
    const line = err.loc?.line ?? (file && /^:(\d+):\d/.exec(text.split(file)[1])?.[1]);
    // Astro sends what a page throws this way too, and no plugin is named then.
    const kind = err.plugin ? "compile" : "exception";
    report([{ kind, site: line ? `${file}:${line}` : file, text }]);
  });
}

/** Vite waits for this listener before it reloads the page, except in its oldest versions. */
export function spareTyping(hot: Hot, pauseKey: string) {
  hot.on("vite:beforeFullReload", () => (globalThis as any)[Symbol.for(pauseKey)]?.());
}

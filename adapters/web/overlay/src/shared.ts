// The overlay is two bundles: a loader that comes with the page, and a panel that is loaded on first use.
// This is what they share.

import type { Host } from "./loader/host";
import type { Launcher } from "./loader/launcher";
import type { Problems } from "./loader/problems";
import type { Secrets } from "./loader/secrets";
import type { Steps } from "./loader/steps";

export type Overlay = {
  host: Host;
  /** Not set under the Vite plugin, where the client finds the server at each connect. */
  url?: string;
  /** The folder that source paths start from, if it is known. */
  sourceRoot?: string;
  shortcut: string;
  problems: Problems;
  secrets: Secrets;
  steps: Steps;
  launcher: Launcher;
  /** An attempt to connect has failed, and none has succeeded since. */
  isOffline(): boolean;
};

/** What a tab keeps across a reload. While "view" is set, the loader brings the panel back. */
type Remembered = "view" | "side" | "writing" | "reload" | "posted" | "steps";

export function recall(name: Remembered): string | undefined {
  try {
    return sessionStorage.getItem(`aiui-overlay-${name}`) || undefined;
  } catch {
    return undefined; // a sandboxed frame has no storage
  }
}

export function remember(name: Remembered, value: string) {
  try {
    sessionStorage.setItem(`aiui-overlay-${name}`, value);
  } catch {
    // The overlay then starts closed after a reload.
  }
}

/** Marks the options of a fetch that is made for the overlay, so that its failure is not listed as the page's. */
export const OWN_REQUEST = Symbol.for("aiui.ownRequest");

export const clip = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

/** Returns the browser's record of the document's load, unless a script has since moved the page to another path. */
export function standingLoad({ performance, location }: Window = window): PerformanceNavigationTiming | undefined {
  const [loaded] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return loaded && URL.canParse(loaded.name) && new URL(loaded.name).pathname === location.pathname
    ? loaded
    : undefined;
}

// What the client knows of the page that it runs in. In Node there is none.

import { warnInConsole } from "./errors";

export type PageContext = {
  tab?: { url?: string; title?: string };
  source?: { root?: string };
  selection?: { text?: string; sourceLoc?: string };
};

const CONTEXT_KEYS = ["tab", "source", "selection"] as const;
/** The page is polled, since a change of title fires no event, and in an older browser neither does pushState. */
const TAB_CHECK_MS = 1000;

export const inPage = () => typeof document !== "undefined";

export const thisTab = () => (inPage() ? { url: location.href, title: document.title } : undefined);

/**
 * Returns the page's URL, title and selection. They are cut short, since an envelope that is too large would get the
 * prompt refused.
 */
function pageContext(): PageContext {
  const selected = inPage() ? String(getSelection() ?? "") : "";
  const tab = thisTab();
  return {
    tab: tab && { url: tab.url.slice(0, 2000), title: tab.title.slice(0, 500) },
    selection: { text: selected.slice(0, 8000) },
  };
}

/** Returns a prompt's context: `meta`, or else the page's own, with `context` laid over it. */
export function promptContext({ meta, context }: { meta?: object; context?: PageContext }): PageContext {
  const unknown = Object.keys({ ...meta, ...context }).filter((key) => !CONTEXT_KEYS.some((known) => known === key));
  if (unknown.length > 0)
    warnInConsole(`the model will not get ${unknown.join(", ")}: a page's context has only ${CONTEXT_KEYS.join(", ")}`);
  const base: PageContext = meta ?? pageContext();
  return Object.fromEntries(CONTEXT_KEYS.map((key) => [key, { ...base[key], ...context?.[key] }]));
}

/** Calls the listener whenever the page's URL or title has changed, until the signal is aborted. */
export function watchTab(listener: () => void, signal?: AbortSignal) {
  let known = JSON.stringify(thisTab());
  const check = () => {
    const now = JSON.stringify(thisTab());
    if (now !== known) listener();
    known = now;
  };
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("currententrychange", check, { signal });
  const timer = setInterval(check, TAB_CHECK_MS);
  signal?.addEventListener("abort", () => clearInterval(timer));
}

const FOCUS_KEY = "aiui-focused-at";
let focusedAt: number | undefined;

/**
 * Returns when this tab last had the focus, if it ever had. The time is stored, since a restart or a reload usually
 * comes while the user is in the terminal and no tab has the focus.
 */
export function lastFocus(): number | undefined {
  if (!inPage()) return undefined;
  if (document.hasFocus()) focusedAt = Date.now();
  try {
    if (focusedAt) sessionStorage.setItem(FOCUS_KEY, String(focusedAt));
    return Number(sessionStorage.getItem(FOCUS_KEY)) || undefined;
  } catch {
    return focusedAt; // a sandboxed frame has no storage
  }
}

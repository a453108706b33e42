// When this tab last had the focus. A restart or a reload mostly comes while the user is in the terminal, and no tab
// has it.

import { inPage } from "./page";

const STORAGE_KEY = "aiui-focused-at";

let focusedAt: number | undefined;

/** Returns nothing if the tab has never had the focus. */
export function lastFocus(): number | undefined {
  if (!inPage()) return undefined;
  if (document.hasFocus()) focusedAt = Date.now();
  try {
    if (focusedAt) sessionStorage.setItem(STORAGE_KEY, String(focusedAt));
    return Number(sessionStorage.getItem(STORAGE_KEY)) || undefined;
  } catch {
    return focusedAt; // a sandboxed frame has no storage
  }
}

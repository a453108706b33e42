// Names this browser tab, so that the model's calls can go to the tab that sent the prompt.

import { randomId } from "./ids";
import { inPage } from "./page";

const KEY = "aiui-tab-id";

/** Returns the outermost window of this origin around this one. */
export const outermostWindow = (view: Window = window): Window =>
  view.frameElement ? outermostWindow(view.parent) : view;

/**
 * The id is the same for each copy of the client in a page and its frames, and for the tab's next page. It is stored
 * only between two pages, since a tab that is duplicated or opened from this one gets a copy of the storage.
 */
export function tabId(): string | undefined {
  if (!inPage()) return undefined;
  const page = outermostWindow() as Window & Record<symbol, string>;
  const key = Symbol.for(KEY);
  if (page[key]) return page[key];
  page[key] = randomId();
  try {
    page[key] = sessionStorage.getItem(KEY) ?? page[key];
    sessionStorage.removeItem(KEY);
    page.addEventListener("pagehide", () => sessionStorage.setItem(KEY, page[key]));
    page.addEventListener("pageshow", () => sessionStorage.removeItem(KEY));
  } catch {
    // With no storage, the id lasts until a reload.
  }
  return page[key];
}

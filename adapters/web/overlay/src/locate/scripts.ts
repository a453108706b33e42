// Reads the page's own scripts.

import { request } from "../../../client/src/internal";
import { pageScripts, viteUrl } from "./paths";

/** A sweep of the mouse asks for one script many times. */
const KEEP_MS = 1000;
const FETCH_TIMEOUT_MS = 3000;

const recent = new Map<string, Promise<unknown>>();

export const forgetScripts = () => recent.clear();

/** Returns what was just read from a URL, or else reads it. A failure gives nothing. */
export function readOnce<T>(url: string, read: (url: string) => Promise<T>): Promise<T | undefined> {
  if (!recent.has(url)) {
    const reading = read(url).catch(() => undefined);
    recent.set(url, reading);
    void reading.then(() => setTimeout(() => recent.delete(url), KEEP_MS));
  }
  return recent.get(url) as Promise<T | undefined>;
}

export async function fetchText(url: string): Promise<string> {
  const response = await request(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  return response.text();
}

/** Vite serves each file as a module of its own. Other tools put it in one of the page's bundles. */
export function scriptsThatMayHold(file: string): string[] {
  const vite = viteUrl();
  if (!vite)
    return pageScripts()
      .map((script) => script.src)
      .filter((url) => url.startsWith(`${location.origin}/`));
  const path = /^(\/|[A-Za-z]:)/.test(file) ? `@fs/${file.replace(/^\//, "")}` : file;
  return [vite.href + encodeURI(path)];
}

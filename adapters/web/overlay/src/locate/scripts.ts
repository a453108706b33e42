// Reads the page's own scripts and their source maps.

import { AnyMap, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import { request } from "../../../client/src/request";
import { pathOf, sameFile, viteBase } from "./paths";

export type Script = { code: string; map: TraceMap };

/** A sweep of the mouse asks for one script many times. */
const KEEP_MS = 1000;
const FETCH_TIMEOUT_MS = 3000;

const recent = new Map<string, Promise<Script | undefined>>();

export const forgetScripts = () => recent.clear();

/** Leaves out those that cannot be read, or have no source map. */
export async function readScripts(urls: string[]): Promise<Script[]> {
  const scripts = await Promise.all(urls.map(readScript));
  return scripts.filter((script) => script !== undefined);
}

function readScript(url: string): Promise<Script | undefined> {
  if (!recent.has(url)) {
    const reading = fetchScript(url).catch(() => undefined);
    recent.set(url, reading);
    void reading.then(() => setTimeout(() => recent.delete(url), KEEP_MS));
  }
  return recent.get(url)!;
}

async function fetchScript(url: string): Promise<Script | undefined> {
  const code = await fetchText(url);
  const link = [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!link) return undefined;
  // An inline map is decoded here, since a page's content security policy may forbid fetching it.
  const inline = /^data:[^,]*;base64,(.*)/.exec(link)?.[1];
  if (inline) return { code, map: new AnyMap(new TextDecoder().decode(Uint8Array.from(atob(inline), (byte) => byte.charCodeAt(0))), url) };
  const mapUrl = new URL(link, url).href;
  return { code, map: new AnyMap(await fetchText(mapUrl), mapUrl) };
}

async function fetchText(url: string): Promise<string> {
  const response = await request(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  return response.text();
}

/** Vite serves each file as a module of its own. Other tools put it in one of the page's bundles. */
export function scriptsThatMayHold(file: string): string[] {
  const base = viteBase();
  if (base === undefined) return [...document.scripts].map((script) => script.src).filter((url) => url.startsWith(`${location.origin}/`));
  const path = /^(\/|[A-Za-z]:)/.test(file) ? `@fs/${file.replace(/^\//, "")}` : file;
  return [location.origin + base + encodeURI(path)];
}

/** Returns a file as it was written, if the script was made from it. */
export function sourceText({ map }: Script, file: string): string | undefined {
  const index = map.resolvedSources.findIndex((source) => sameFile(pathOf(source), file));
  return map.sourcesContent?.[index] ?? undefined;
}

/** Maps a place in a script, with its line from 1 and its column from 0, to the source. */
export function originalOf({ map }: Script, line: number, column: number): { file: string; line: number; text: string } | undefined {
  const found = originalPositionFor(map, { line, column });
  if (found.source === null) return undefined;
  const text = map.sourcesContent?.[map.resolvedSources.indexOf(found.source)] ?? "";
  return { file: pathOf(found.source), line: found.line, text };
}

// Reads the source maps of scripts.

import { AnyMap, originalPositionFor, type TraceMap } from "@jridgewell/trace-mapping";
import { pathOf, sameFile } from "./paths";
import { fetchText, readOnce } from "./scripts";

export type Script = { code: string; map: TraceMap };

/** A place in a source, with its line from 1 and its column from 0, and the whole source's text. */
export type Original = { file: string; line: number; column: number; text: string };

/** Leaves out those that cannot be read, or have no source map. */
export async function readScripts(urls: string[]): Promise<Script[]> {
  const scripts = await Promise.all(urls.map((url) => readOnce(url, fetchScript)));
  return scripts.filter((script) => script !== undefined);
}

/** Next's development server gives the map of a script that it runs, and not the code. */
export function readServerScript(file: string): Promise<Script | undefined> {
  const url = `/__nextjs_source-map?filename=${encodeURIComponent(file)}`;
  return readOnce(url, async () => ({ code: "", map: new AnyMap(await fetchText(url)) }));
}

async function fetchScript(url: string): Promise<Script | undefined> {
  const code = await fetchText(url);
  const link = [...code.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!link) return undefined;
  // An inline map is decoded here, since a page's content security policy may forbid fetching it.
  const inline = /^data:[^,]*;base64,(.*)/.exec(link)?.[1];
  if (inline)
    return {
      code,
      map: new AnyMap(new TextDecoder().decode(Uint8Array.from(atob(inline), (byte) => byte.charCodeAt(0))), url),
    };
  const mapUrl = new URL(link, url).href;
  return { code, map: new AnyMap(await fetchText(mapUrl), mapUrl) };
}

/** Returns a file as it was written, if the script was made from it. */
export function sourceText({ map }: Script, file: string): string | undefined {
  const index = map.resolvedSources.findIndex((source) => sameFile(pathOf(source), file));
  return map.sourcesContent?.[index] ?? undefined;
}

/** Maps a place in a script, with its line from 1 and its column from 0, to the source. */
export function originalOf({ map }: Script, line: number, column: number): Original | undefined {
  const found = originalPositionFor(map, { line, column });
  if (found.source === null) return undefined;
  const text = map.sourcesContent?.[map.resolvedSources.indexOf(found.source)] ?? "";
  return { file: pathOf(found.source), line: found.line, column: found.column, text };
}

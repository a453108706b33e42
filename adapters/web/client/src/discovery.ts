// Under the Vite plugin no address is written anywhere: the development server is asked for it at each connect.

import type { Outage } from "./outage";
import { request } from "./request";

/**
 * Names the global symbol under which the plugin puts the URL to ask, or false where there is none to ask, as in a
 * production build.
 */
export const DISCOVERY_KEY = "aiui.discovery";

export type Discovered = { url: string } | { error: string; unresponsive?: true };

type Addressed = { url?: string | URL };

const DISCOVERY_TIMEOUT_MS = 5000;

/** Returns nothing if the address is not to be discovered. */
export function discoveryOf(options: Addressed): string | false | undefined {
  return options.url === undefined ? (globalThis as any)[Symbol.for(DISCOVERY_KEY)] : undefined;
}

/** Returns the options with the server's present address. It rejects with why there is none, and a `kind` of outage. */
export async function discover<Options extends Addressed>(options: Options): Promise<Options> {
  const discovery = discoveryOf(options);
  if (discovery === undefined) return options;
  if (discovery === false)
    throw new Error("only a page on the development server finds its session by itself: give { url }");
  const found: Discovered | undefined = await request(discovery, { signal: AbortSignal.timeout(DISCOVERY_TIMEOUT_MS) })
    .then((response) => response.json())
    .catch(() => undefined);
  if (!found) throw failure("unclear", "the development server, which finds the session, does not answer");
  if ("error" in found) throw failure(found.unresponsive ? "suspended" : "stopped", found.error);
  return { ...options, url: found.url };
}

const failure = (kind: Outage["kind"], cause: string) => Object.assign(new Error(cause), { kind });

// Finds out why there is no connection, since a browser gives the same error for every cause.

import { discover } from "./discovery";
import { messageOf, warnInConsole } from "./errors";
import type { Link } from "./link";
import { notify } from "./listeners";
import { inPage } from "./page";
import { refusalOfCode, setToken, tokenFor } from "./pairing";
import { request } from "./request";
import { address, call, type ServerOptions } from "./server";

export type OfflineOptions = {
  /** Gets the cause, once in each outage. By default it goes to console.warn. */
  onOffline?: (reason: string) => void;
};

type Probe = "answered" | "refused" | "silent" | "failed" | "forbidden by the page";

const PROBE_TIMEOUT_MS = 2000;

export function reportOutages(link: Link, options: ServerOptions & OfflineOptions) {
  link.onOutage(async () => {
    const reason = await diagnose(options);
    if (link.state === "connecting" || link.state === "reconnecting") notify([options.onOffline ?? warnInConsole], reason);
  });
}

/** It never rejects. */
export async function diagnose(options: ServerOptions): Promise<string> {
  try {
    const found = await discover(options);
    return `no connection to ${address(found, "", "http")}: ${await causeAt(found)}`;
  } catch (error) {
    return messageOf(error);
  }
}

async function causeAt(found: ServerOptions): Promise<string> {
  const url = address(found, "/health", "http");
  // A request without CORS has no Origin, so it is answered even if this page is refused.
  const plain = await probe(url, "no-cors");
  if (plain === "forbidden by the page") return "this page's content security policy forbids it; add the server to connect-src, as http and as ws";
  if (plain === "silent" || plain === "failed") {
    const stopped = plain === "silent" ? "the server is not responding, as when Claude Code is suspended" : "the server is not running";
    return (await browserBlock(stopped)) ?? stopped;
  }
  if (inPage() && (await probe(url, "cors")) !== "answered") return `the server refuses this page; start it with --allow-origin ${location.origin}`;
  return (await whyKeptOut(found)) ?? "the server answers, but its socket did not open";
}

/** Says how to get in, if the server is private and does not know the caller. A browser hides a socket's 401, so /health is asked. */
export async function whyKeptOut(found: ServerOptions): Promise<string | undefined> {
  const server = address(found, "", "http");
  const limit = () => ({ signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  const read = (response: Promise<Response>) => response.then((answer) => answer.json()).catch(() => undefined);
  const health = await read(request(`${server}/health`, limit()));
  // A server of the first release takes no socket that offers a token.
  if (health?.instance && !health.approvals && tokenFor(server)) setToken(server, undefined);
  if (!health?.private) return undefined;
  const own = await read(call(found, "/health", limit()));
  if (!own || own.instance) return undefined;
  if (found.key) return "the server is private, and does not accept this key";
  if (!inPage()) return 'the server is private; give { key }, which is in the file keys/send of the cache folder that "aiui-claude-channel config" shows';
  return howToPair(server);
}

export function howToPair(server: string): string {
  const { origin, hostname } = location;
  const argument = origin !== server ? ` ${origin}` : hostname === "127.0.0.1" ? "" : ` --host ${origin}`;
  const refusal = refusalOfCode(server)?.split(";")[0]; // the rest is advice, which knows less than ours
  const cause = refusal ?? (tokenFor(server) ? "the server has restarted since this page was paired" : "this page is not paired");
  return `${cause}; to pair it, run "aiui-claude-channel open${argument}" in the project's folder`;
}

async function probe(url: string, mode: RequestMode): Promise<Probe> {
  const done = new AbortController();
  let forbidden = false;
  globalThis.addEventListener?.("securitypolicyviolation", ({ blockedURI, disposition }) => {
    forbidden ||= disposition === "enforce" && url.startsWith(blockedURI);
  }, { signal: done.signal });
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const response = await request(url, { mode, signal }).catch(() => undefined);
  await new Promise((resolve) => setTimeout(resolve)); // a violation is reported in a task of its own
  done.abort();
  if (response) return response.status === 403 ? "refused" : "answered";
  if (forbidden) return "forbidden by the page";
  return signal.aborted ? "silent" : "failed";
}

/** A browser may keep a page of another machine from loopback. `otherwise` is the cause if it does not. */
async function browserBlock(otherwise: string): Promise<string | undefined> {
  if (!inPage() || /(^|\.)localhost$|^127\.[\d.]+$|^\[::1\]$|^$/.test(location.hostname)) return undefined;
  if (!isSecureContext) return `${otherwise}, or the browser keeps this http page from reaching your machine, as it would not an https one`;
  const permission = await navigator.permissions.query({ name: "loopback-network" as PermissionName }).catch(() => undefined);
  if (permission?.state === "denied") return "the browser denies this site access to your machine; allow local network access in the site's settings";
  if (permission?.state === "prompt") return `the browser has not yet been told to allow this site local network access, or else ${otherwise}`;
  return undefined;
}

// Finds out why there is no connection, since a browser gives the same error for every cause.

import { discover } from "./discovery";
import { messageOf } from "./errors";
import { describeOutage, SUSPENDED, type Outage } from "./outage";
import { inPage } from "./page";
import { hasLapsed, refusalOfCode, tokenFor } from "./pairing";
import { request } from "./request";
import { address, call, type ServerOptions } from "./server";

type Probe = "answered" | "refused" | "silent" | "failed" | "forbidden by the page";

const PROBE_TIMEOUT_MS = 2000;
const STOPPED: Outage = { kind: "stopped", cause: "the server is not running" };

const refused = (cause: string): Outage => ({ kind: "refused", cause });

/** Says in words why there is no connection. It never rejects. */
export const diagnose = (options: ServerOptions) => findOutage(options).then(describeOutage);

/** Finds out why there is no connection. It never rejects. */
export async function findOutage(options: ServerOptions): Promise<Outage> {
  try {
    const found = await discover(options);
    return { server: address(found, "", "http"), ...(await outageAt(found)) };
  } catch (error) {
    return { kind: (error as Partial<Outage>).kind ?? "unclear", cause: messageOf(error) };
  }
}

async function outageAt(found: ServerOptions): Promise<Outage> {
  const url = address(found, "/health", "http");
  // A request without CORS has no Origin, so it is answered even if this page is refused.
  const plain = await probe(url, "no-cors");
  if (plain === "forbidden by the page") {
    return refused("this page's content security policy forbids it; add the server to connect-src, as http and as ws");
  }
  if (plain === "silent" || plain === "failed") return orBrowserBlock(plain === "silent" ? SUSPENDED : STOPPED, url);
  if (inPage() && (await probe(url, "cors")) !== "answered") return refused(howToAllow());
  const keptOut = await whyKeptOut(found);
  if (keptOut) return { kind: "unpaired", cause: keptOut };
  return { kind: "unclear", cause: "the server answers, but its socket did not open" };
}

/** Every file and every sandboxed frame has the origin "null", which the server cannot be told to allow. */
function howToAllow(): string {
  if (location.protocol === "file:") {
    return (
      'the server takes no page from a file; run "python3 -m http.server -b 127.0.0.1" in its folder, ' +
      "and open it at http://localhost:8000"
    );
  }
  if (self.origin === "null") return "the server takes no sandboxed frame; open this page in a tab of its own";
  return `the server refuses this page; start it with --allow-origin ${location.origin}`;
}

/**
 * Says how to get in, if the server is private and does not know the caller. A browser hides a socket's 401, so /health
 * is asked.
 */
async function whyKeptOut(found: ServerOptions): Promise<string | undefined> {
  const server = address(found, "", "http");
  const limit = () => ({ signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  const read = (response: Promise<Response>) => response.then((answer) => answer.json()).catch(() => undefined);
  const health = await read(request(`${server}/health`, limit()));
  if (!health?.private) return undefined;
  const own = await read(call(found, "/health", limit()));
  if (!own || own.instance) return undefined;
  if (found.key) return "the server is private, and does not accept this key";
  if (!inPage())
    return 'the server is private; give { key }, which is in the file keys/send of the cache folder that "aiui-claude-channel config" shows';
  return howToPair(server);
}

export function howToPair(server: string): string {
  const { origin, hostname } = location;
  const argument = origin !== server ? ` ${origin}` : hostname === "127.0.0.1" ? "" : ` --host ${origin}`;
  const refusal = refusalOfCode(server)?.split(";")[0]; // the rest is advice, which knows less than ours
  const wasPaired = tokenFor(server) || hasLapsed(server);
  const cause = wasPaired ? "the server has restarted since this page was paired" : "this page is not paired";
  return `${refusal ?? cause}; to pair it, run "aiui-claude-channel open${argument}" in the project's folder`;
}

async function probe(url: string, mode: RequestMode): Promise<Probe> {
  const done = new AbortController();
  let forbidden = false;
  globalThis.addEventListener?.(
    "securitypolicyviolation",
    ({ blockedURI, disposition }) => {
      forbidden ||= disposition === "enforce" && url.startsWith(blockedURI);
    },
    { signal: done.signal },
  );
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const response = await request(url, { mode, signal }).catch(() => undefined);
  await new Promise((resolve) => setTimeout(resolve)); // a violation is reported in a task of its own
  done.abort();
  if (response) return response.status === 403 ? "refused" : "answered";
  if (forbidden) return "forbidden by the page";
  return signal.aborted ? "silent" : "failed";
}

/** A browser may keep a page from loopback, which looks the same as a server that does not answer. */
async function orBrowserBlock(outage: Outage, url: string): Promise<Outage> {
  if (!inPage()) return outage;
  const orElse = (block: string) => ({ ...outage, cause: `${block}, or else ${outage.cause}` });
  // Every browser with WebKit names this vendor. See bugs.webkit.org/171934.
  if (navigator.vendor?.startsWith("Apple") && location.protocol === "https:" && url.startsWith("http:")) {
    return orElse("Safari probably keeps this https page from reaching your machine (use http, or another browser)");
  }
  if (/(^|\.)localhost$|^127\.[\d.]+$|^\[::1\]$|^$/.test(location.hostname)) return outage;
  if (!isSecureContext) {
    const block = "the browser keeps this http page from reaching your machine, as it would not an https one";
    return { ...outage, cause: `${outage.cause}, or ${block}` };
  }
  const name = "loopback-network" as PermissionName;
  const state = await navigator.permissions.query({ name }).then(
    ({ state }) => state,
    () => undefined,
  );
  if (state === "prompt") return orElse("the browser has not yet been told to allow this site local network access");
  if (state !== "denied") return outage;
  const advice = "allow local network access in the site's settings";
  return refused(`the browser denies this site access to your machine; ${advice}`);
}

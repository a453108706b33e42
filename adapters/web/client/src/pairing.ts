// A browser holds no key. `aiui-claude-channel open` puts a one-time code in a page's URL, which buys a token for that
// origin and that run of the server.

import { request } from "./request";

/** What the copies of the client in one page share, since only one of them can use the code. */
type Shared = {
  code?: string;
  /** The servers that the page has called, each with its exchange of the code, once that has begun. */
  servers: Map<string, Promise<void> | undefined>;
  /** Why a server refused the code. */
  refusals: Map<string, string>;
  /** Tokens that the page's storage would not take. */
  unstored: Map<string, string>;
};

const SHARED = Symbol.for("aiui.pairing");
/** A router that lives in the fragment may have put a slash before it. */
const CODE_IN_FRAGMENT = /(^#\/?|&)aiui-pair=(\w+)$/;
const PAIR_TIMEOUT_MS = 5000;
const TOKEN_PREFIX = "aiui-token ";

/** The servers whose token this page has given up. */
const lapsed = new Set<string>();

const nameOf = (server: string) => `${TOKEN_PREFIX}${server.replace("//localhost", "//127.0.0.1")}`;

/** The page's address, as it is once a pairing code has been taken out. */
export const addressWithoutCode = () => location.href.split("#")[0] + location.hash.replace(CODE_IN_FRAGMENT, "");

function shared(): Shared {
  const page = globalThis as { [SHARED]?: Shared };
  if (page[SHARED]) return page[SHARED];
  const state: Shared = { servers: new Map(), refusals: new Map(), unstored: new Map() };
  page[SHARED] = state;
  takeCode(state);
  globalThis.addEventListener?.("hashchange", () => {
    if (takeCode(state)) for (const server of state.servers.keys()) void pair(server);
  });
  return state;
}

/** Takes a code out of the URL, so that it gets into no prompt or bookmark. It reports whether there was one. */
function takeCode(state: Shared): boolean {
  const code = CODE_IN_FRAGMENT.exec(globalThis.location?.hash ?? "")?.[2];
  if (!code) return false;
  history.replaceState(history.state, "", addressWithoutCode());
  state.code = code;
  for (const server of state.servers.keys()) state.servers.set(server, undefined);
  return true;
}

/** Takes any code out of the URL, now and from now on. It reports whether the page has one to trade. */
export const watchForCode = () => shared().code !== undefined;

/** If the page has a code, trades it with a server, and returns a promise of when that is over. It never rejects. */
export function pair(server: string): Promise<void> | undefined {
  const { code, servers } = shared();
  servers.set(server, code ? (servers.get(server) ?? exchange(server, code)) : undefined);
  return servers.get(server);
}

async function exchange(server: string, code: string) {
  const state = shared();
  const response = await request(`${server}/pair`, {
    method: "POST",
    body: JSON.stringify({ code }),
    signal: AbortSignal.timeout(PAIR_TIMEOUT_MS),
  }).catch(() => undefined);
  const { token, error } = (await response?.json().catch(() => undefined)) ?? {};
  if (token) {
    setToken(server, token);
    state.refusals.delete(nameOf(server));
    if (state.code === code) state.code = undefined;
  } else if (!response) {
    state.servers.set(server, undefined); // the next call tries again
  } else if (response.status === 401) {
    state.refusals.set(nameOf(server), error);
  }
}

export const refusalOfCode = (server: string) => shared().refusals.get(nameOf(server));

/** The page had a token, which a restart has ended, and has got no new one. */
export const hasLapsed = (server: string) => lapsed.has(nameOf(server)) && !tokenFor(server);

/** Calls the listener when the page may have been paired: by a link in this tab or another, or while it was left. */
export function watchPairing(listener: () => void, signal: AbortSignal) {
  addEventListener("storage", ({ key }) => key?.startsWith(TOKEN_PREFIX) && listener(), { signal });
  for (const type of ["hashchange", "focus"]) addEventListener(type, listener, { signal });
}

export function tokenFor(server: string): string | undefined {
  const unstored = shared().unstored.get(nameOf(server));
  try {
    return unstored ?? (globalThis.document && localStorage.getItem(nameOf(server))) ?? undefined;
  } catch {
    return undefined; // the page may not use storage
  }
}

/** With no token, it forgets the one that is kept. */
export function setToken(server: string, token: string | undefined) {
  const name = nameOf(server);
  shared().unstored.delete(name);
  if (!token) lapsed.add(name);
  try {
    if (token) localStorage.setItem(name, token);
    else localStorage.removeItem(name);
  } catch {
    if (token) shared().unstored.set(name, token);
  }
}

// Where the server is, and how to reach it.

import { discover, discoveryOf } from "./discovery";
import { pair, tokenFor, watchForCode } from "./pairing";
import { request, unwrappedWebSocket } from "./request";

export type ServerOptions = {
  /**
   * The server. By default, this project's session under the Vite plugin, and otherwise the one that served this
   * module.
   */
  url?: string | URL;
  /**
   * For a server under --private: a key, or a token. Leave it out in a page, which `aiui-claude-channel open` pairs.
   */
  key?: string;
  /** For a Node that has no global WebSocket. */
  WebSocket?: new (url: string, protocols?: string[]) => any;
};

/** Returns the URL of one of the server's routes. The options may name the server by any of its sockets. */
export function address(options: ServerOptions, path: string, scheme: "http" | "ws"): string {
  const servedFrom = /^https?:\/\/[^/]+(?=\/client\.js(\?|$))/.exec(import.meta.url ?? "")?.[0];
  const server = options.url ?? servedFrom;
  if (!server) throw new TypeError('give the server\'s address, such as { url: "http://127.0.0.1:24817" }');
  const { protocol, host, pathname } = new URL(server);
  if (!/^(http|ws)s?:$/.test(protocol)) throw new TypeError(`${server} must begin with http:// or ws://`);
  const secure = /^(https|wss)/.test(protocol);
  const prefix = pathname.replace(/\/(ws|tools|session)?$/, "");
  return `${scheme}${secure ? "s" : ""}://${host}${prefix}${path}`;
}

/** Returns the key that was given, or else the page's token. The options must have been through discovery. */
export function credentialOf(options: ServerOptions): string | undefined {
  return checkedKey(options) ?? tokenFor(address(options, "", "http"));
}

/** A key that is read from its file ends in a line break. The platform's own error for a bad one would quote it. */
function checkedKey({ key }: ServerOptions): string | undefined {
  const trimmed = String(key ?? "").trim();
  if (!/^[\w.~+-]*$/.test(trimmed))
    throw new TypeError("this is no key: give the text in the file keys/send, and not its path");
  return trimmed || undefined;
}

/** Makes a request of one of the server's routes, with the key or the page's token. */
export async function call(
  options: ServerOptions,
  path: string,
  init?: Omit<RequestInit, "headers">,
): Promise<Response> {
  const found = await discover(options);
  await pair(address(found, "", "http"));
  const credential = credentialOf(found);
  return request(address(found, path, "http"), {
    ...init,
    headers: credential ? { Authorization: `Bearer ${credential}` } : {},
  });
}

/** Opens a new socket. If the server has first to be found or paired with, it resolves with one, or rejects. */
export type Dial = () => WebSocket | Promise<WebSocket>;

/**
 * Checks the options now, and returns how to dial a route. It returns nothing where there can be no server, as in a
 * production build.
 */
export function dialer(options: ServerOptions, path: string): Dial | undefined {
  const discovery = discoveryOf(options);
  if (discovery === false) return undefined;
  if (!discovery) address(options, path, "ws");
  checkedKey(options);
  watchForCode(); // before discovery, which takes time and may fail
  const Socket = options.WebSocket ?? unwrappedWebSocket();
  if (!Socket) throw new TypeError("there is no global WebSocket; pass one as { WebSocket }");

  function open(found: ServerOptions): WebSocket {
    const url = address(found, path, "ws");
    const credential = credentialOf(found);
    const socket = credential ? new Socket(url, ["aiui", `aiui.key.${credential}`]) : new Socket(url);
    socket.addEventListener("error", () => {}); // a close event follows, and Node's ws would otherwise throw
    return socket;
  }
  const openPaired = (found: ServerOptions) => pair(address(found, "", "http"))?.then(() => open(found)) ?? open(found);
  return () => (discovery ? discover(options).then(openPaired) : openPaired(options));
}

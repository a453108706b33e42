// Where the server is, and how to open a socket to it.

import { inPage } from "./page";

export type ServerOptions = {
  /** The server. By default, the one that served this module. */
  url?: string | URL;
  /** For a Node that has no global WebSocket. */
  WebSocket?: new (url: string) => any;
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

/** Checks the options now, and returns a function that opens a new socket to a route. */
export function dialer(options: ServerOptions, path: string): () => WebSocket {
  const url = address(options, path, "ws");
  const Socket = options.WebSocket ?? globalThis.WebSocket;
  if (!Socket) throw new TypeError("there is no global WebSocket; pass one as { WebSocket }");
  return () => {
    const socket = new Socket(url);
    socket.addEventListener("error", () => {}); // a close event follows, and Node's ws would otherwise throw
    return socket;
  };
}

/** Names the likely causes of a failed connection, since a browser hides the true one. */
export function unreachable(options: ServerOptions): string {
  const server = address(options, "", "http");
  const otherOrigin = inPage() && location.origin !== new URL(server).origin;
  return `no connection to ${server}: the server is not running${otherOrigin ? ", or needs --allow-origin for this page" : ""}`;
}

export function unresponsive(options: ServerOptions): string {
  return `no connection to ${address(options, "", "http")}: the server is not responding, as when Claude Code is suspended`;
}

// Where the server is, and how to open a socket to it.

import { discover, discoveryOf } from "./discovery";

export type ServerOptions = {
  /** The server. By default, this project's session under the Vite plugin, and otherwise the one that served this module. */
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

/** Opens a new socket. If the server has first to be found, it resolves with one, or rejects. */
export type Dial = () => WebSocket | Promise<WebSocket>;

/** Checks the options now, and returns how to dial a route. It returns nothing where there can be no server, as in a production build. */
export function dialer(options: ServerOptions, path: string): Dial | undefined {
  const discovery = discoveryOf(options);
  if (discovery === false) return undefined;
  const fixedUrl = discovery ? undefined : address(options, path, "ws");
  const Socket = options.WebSocket ?? globalThis.WebSocket;
  if (!Socket) throw new TypeError("there is no global WebSocket; pass one as { WebSocket }");
  const open = (url: string) => {
    const socket = new Socket(url);
    socket.addEventListener("error", () => {}); // a close event follows, and Node's ws would otherwise throw
    return socket;
  };
  return fixedUrl ? () => open(fixedUrl) : async () => open(address(await discover(options), path, "ws"));
}

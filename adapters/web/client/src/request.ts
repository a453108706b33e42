// Our requests must stay out of the app's own plumbing. A tracer's wrapper around fetch adds headers that the
// server's preflight refuses, and a mock reports each request that it has no answer for.

/** No page can get past its service worker. Mock Service Worker lets this through, and it needs no preflight. */
const ACCEPT = "*/*, msw/passthrough";

let browserFetch: typeof fetch | undefined;

export function request(url: string, options?: RequestInit & { headers?: Record<string, string> }): Promise<Response> {
  browserFetch ??= unwrappedFetch();
  return (browserFetch ?? fetch)(url, { ...options, headers: { ...options?.headers, Accept: ACCEPT } });
}

/** A new frame has a fetch that nobody has wrapped. Bound to this window, it outlives the frame. */
function unwrappedFetch(): typeof fetch | undefined {
  const frame = globalThis.document?.createElement("iframe");
  if (!frame) return undefined;
  try {
    return document.documentElement.appendChild(frame).contentWindow?.fetch.bind(window);
  } catch {
    return undefined; // a sandboxed page may not look into its frames
  } finally {
    frame.remove();
  }
}

/** Mock Service Worker puts a Proxy in the class's place, and reports each socket. The prototype leads past a Proxy. */
export function unwrappedWebSocket(): typeof WebSocket {
  const original = globalThis.WebSocket?.prototype?.constructor;
  return original && "OPEN" in original ? (original as typeof WebSocket) : globalThis.WebSocket;
}

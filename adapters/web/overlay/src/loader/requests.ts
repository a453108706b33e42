// Watches the page's requests for failures.

import { OWN_REQUEST } from "../shared";
import type { View } from "../windows";

/** The start of what the page's own server said with a 5xx status. */
export type Reply = { text: string; isHTML: boolean };

type OnFailure = (method: string, url: string, outcome: number | string, reply?: Promise<Reply | undefined>) => void;

export const FIRST_ERROR_STATUS = 400;
const FIRST_SERVER_ERROR_STATUS = 500;
const NO_RESPONSE = "no response";
/** An error page's text comes after its styles, and in Rails after some 60 kB of folded frames. */
const LONGEST_REPLY = 256_000;
const REPLY_TIMEOUT_MS = 2000;

export function watchRequests(view: View, failed: OnFailure) {
  watchFetch(view, failed);
  watchXHR(view, failed);
  watchResources(view, failed);
}

function watchFetch(view: View, failed: OnFailure) {
  const { fetch: pageFetch, Request, TypeError } = view; // a frame that has been removed no longer gives these
  view.fetch = (...args) => {
    const [input, options] = args;
    const fetching = pageFetch(...args);
    if ((options as any)?.[OWN_REQUEST]) return fetching;
    const request = input instanceof Request ? input : { method: "GET", url: String(input) };
    const method = String(options?.method ?? request.method);
    return fetching.then(
      (response) => {
        const { status, url, headers } = response;
        if (status >= FIRST_ERROR_STATUS) {
          failed(
            method,
            request.url,
            status,
            readReply(status, url, headers.get("content-type"), () => response.clone()),
          );
        }
        return response;
      },
      (error) => {
        // Anything else is the page's own abort.
        if (error instanceof TypeError) failed(method, request.url, NO_RESPONSE);
        throw error;
      },
    );
  };
}

function watchXHR({ XMLHttpRequest }: View, failed: OnFailure) {
  const open = XMLHttpRequest.prototype.open;
  /** A request can be opened again, for another URL. */
  const watches = new WeakMap<XMLHttpRequest, AbortController>();
  XMLHttpRequest.prototype.open = function (this: XMLHttpRequest, ...args: any[]) {
    open.apply(this, args as Parameters<typeof open>);
    const [method, url] = args.map(String);
    const watch = new AbortController();
    watches.get(this)?.abort();
    watches.set(this, watch);
    for (const type of ["load", "error", "timeout"]) {
      this.addEventListener(
        type,
        () => {
          const { status, responseURL, responseType } = this;
          if (type === "load" && status < FIRST_ERROR_STATUS) return;
          const copy = () => new Response(responseType === "json" ? JSON.stringify(this.response) : this.response);
          failed(
            method,
            url,
            status || NO_RESPONSE,
            readReply(status, responseURL, this.getResponseHeader("content-type"), copy),
          );
        },
        { signal: watch.signal },
      );
    }
  };
}

/** Covers images, scripts and styles, and what failed before the overlay was loaded. */
function watchResources(view: View, failed: OnFailure) {
  for (const entry of view.performance.getEntriesByType("resource") as PerformanceResourceTiming[]) {
    // The browser keeps no method.
    const method = /^(fetch|xmlhttprequest|beacon)$/.test(entry.initiatorType) ? "request" : "GET";
    if (entry.responseStatus >= FIRST_ERROR_STATUS) failed(method, entry.name, entry.responseStatus);
  }
  view.addEventListener(
    "error",
    ({ target }) => {
      const { currentSrc, src, href } = target as HTMLImageElement & HTMLLinkElement;
      const url = currentSrc || src || href;
      if (typeof url === "string" && /^https?:/.test(url)) failed("GET", url, "did not load");
    },
    true,
  );
}

/**
 * Resolves with nothing for any other status or origin, and for what is not text. The page's own reading is not
 * affected.
 */
async function readReply(
  status: number,
  url: string,
  type: string | null,
  copy: () => Response,
): Promise<Reply | undefined> {
  const wanted = status >= FIRST_SERVER_ERROR_STATUS && url.startsWith(`${location.origin}/`);
  if (!wanted || !/text|json|xml/.test(type ?? "text")) return undefined;
  let text = "";
  try {
    const reader = copy().body!.pipeThrough(new TextDecoderStream()).getReader();
    const stop = () => void reader.cancel().catch(() => {});
    setTimeout(stop, REPLY_TIMEOUT_MS);
    while (text.length < LONGEST_REPLY) {
      const { done, value } = await reader.read();
      if (done) break;
      text += value;
    }
    stop();
  } catch {
    // It has no body, or the page has aborted it. What has come is kept.
  }
  return { text: text.slice(0, LONGEST_REPLY), isHTML: /html/.test(type ?? "") };
}

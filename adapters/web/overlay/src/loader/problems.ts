// Keeps the page's recent console errors and failed requests. Of a request it keeps the method, the URL and the status, and nothing else.

import { listen, notify } from "../../../client/src/listeners";
import { OWN_REQUEST } from "../../../client/src/request";
import { clip } from "../shared";
import type { Secrets } from "./secrets";

export type Problem = { kind: "error" | "request"; text: string; count: number; lastAt: number };

const KEPT_OF_EACH_KIND = 10;
const LONGEST_TEXT = 800;
/** Masking comes before the final cut, which could leave half a password. This bounds its work. */
const LONGEST_MASKED = 5000;
const STACK_LINES = 4;

export class Problems {
  /** Oldest first. */
  list: Problem[] = [];
  #listeners = new Set<() => void>();

  constructor(private secrets: Secrets) {}

  onChange = (listener: () => void) => listen(this.#listeners, listener);

  /** It never throws, since it runs inside the page's own calls. */
  add(kind: Problem["kind"], describe: () => string) {
    let text: string;
    try {
      text = clip(this.secrets.mask(describe().slice(0, LONGEST_MASKED)), LONGEST_TEXT);
    } catch {
      text = "(a value that cannot be shown)";
    }
    const earlier = this.list.find((problem) => problem.kind === kind && problem.text === text);
    const others = this.list.filter((problem) => problem !== earlier);
    const dropped = others.filter((problem) => problem.kind === kind).at(-KEPT_OF_EACH_KIND);
    this.list = [...others.filter((problem) => problem !== dropped), { kind, text, count: (earlier?.count ?? 0) + 1, lastAt: Date.now() }];
    notify(this.#listeners);
  }
}

export function watchProblems(secrets: Secrets): Problems {
  const problems = new Problems(secrets);
  const failed = (method: string, url: string, outcome: number | string) => {
    problems.add("request", () => `${method.toUpperCase()} ${new URL(url, document.baseURI)} → ${outcome}`);
  };
  watchErrors(problems);
  watchFetch(failed);
  watchXHR(failed);
  watchResources(failed);
  return problems;
}

function watchErrors(problems: Problems) {
  const logError = console.error;
  console.error = (...values) => {
    problems.add("error", () => formatLog(values));
    logError.apply(console, values);
  };
  addEventListener("error", (event) => {
    if (event instanceof ErrorEvent) problems.add("error", () => `Uncaught ${show(event.error ?? event.message)}`);
  });
  addEventListener("unhandledrejection", (event) => problems.add("error", () => `Unhandled rejection: ${show(event.reason)}`));
}

/** Fills in the console's %s and its kind, which React's warnings use. */
function formatLog([first, ...rest]: unknown[]): string {
  const start = typeof first !== "string" ? show(first) : first.replace(/%[sdifoOc]/g, (mark) => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : show(value);
  });
  return [start, ...rest.map(show)].join(" ");
}

function show(value: unknown): string {
  if (value instanceof Error) {
    const frames = (value.stack ?? "").split("\n").filter((line) => /:\d+:\d+\)?$/.test(line) && !line.includes("/overlay.js"));
    return [`${value.name}: ${value.message}`, ...frames.slice(0, STACK_LINES)].join("\n");
  }
  if (typeof value !== "object" || value === null) return String(value);
  // Only the top level is read. Deeper down, an HTTP library's objects hold headers and bodies.
  const fields = Object.entries(value).map(([name, field]) => {
    const shown = (typeof field !== "object" && typeof field !== "function" && !/^(body|data|headers)$/.test(name)) || field === null;
    return `${name}: ${shown ? JSON.stringify(typeof field === "bigint" ? String(field) : field) : "…"}`;
  });
  return `{${fields.join(", ")}}`;
}

type OnFailure = (method: string, url: string, outcome: number | string) => void;

const FIRST_ERROR_STATUS = 400;
const NO_RESPONSE = "no response";

function watchFetch(failed: OnFailure) {
  const pageFetch = fetch;
  globalThis.fetch = (...args) => {
    const [input, options] = args;
    const fetching = pageFetch(...args);
    if ((options as any)?.[OWN_REQUEST]) return fetching;
    const request = input instanceof Request ? input : { method: "GET", url: String(input) };
    const method = String(options?.method ?? request.method);
    return fetching.then((response) => {
      if (response.status >= FIRST_ERROR_STATUS) failed(method, request.url, response.status);
      return response;
    }, (error) => {
      if (error instanceof TypeError) failed(method, request.url, NO_RESPONSE); // anything else is the page's own abort
      throw error;
    });
  };
}

function watchXHR(failed: OnFailure) {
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
      this.addEventListener(type, () => {
        if (type !== "load" || this.status >= FIRST_ERROR_STATUS) failed(method, url, this.status || NO_RESPONSE);
      }, { signal: watch.signal });
    }
  };
}

/** Covers images, scripts and styles, and what failed before the overlay was loaded. */
function watchResources(failed: OnFailure) {
  for (const entry of performance.getEntriesByType("resource") as PerformanceResourceTiming[]) {
    const method = /^(fetch|xmlhttprequest|beacon)$/.test(entry.initiatorType) ? "request" : "GET"; // the browser keeps no method
    if (entry.responseStatus >= FIRST_ERROR_STATUS) failed(method, entry.name, entry.responseStatus);
  }
  addEventListener("error", ({ target }) => {
    const { currentSrc, src, href } = target as HTMLImageElement & HTMLLinkElement;
    const url = currentSrc || src || href;
    if (typeof url === "string" && /^https?:/.test(url)) failed("GET", url, "did not load");
  }, true);
}

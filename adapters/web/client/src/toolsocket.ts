// A connection to /tools, which declares tools and runs the model's calls of them.

import { warnInConsole } from "./errors";
import { Link, reportOutage, type OfflineOptions } from "./link";
import { notify } from "./listeners";
import { inPage, lastFocus, thisTab, watchTab } from "./page";
import type { ServerOptions } from "./server";
import { tabId } from "./tab";
import { encodeError, encodeResult, Handover, type Tool } from "./tools";

export type ToolkitOptions = ServerOptions &
  OfflineOptions & {
    source?: { root: string };
    /** Gets the server's refusals, which by default go to console.warn. */
    onError?: (message: string) => void;
  };

/** `offered` returns the tools as they are now. `closed` is aborted by the caller when it closes the link. */
export function connectTools(ns: string, options: ToolkitOptions, offered: () => Tool[], closed?: AbortSignal) {
  const runningCalls = new Map<string, AbortController>();
  let declarationQueued = false;

  const link: Link = new Link(options, "/tools", {
    opened() {
      declare();
      reportFocus();
    },
    received(message) {
      if (message.type === "call") void runCall(message);
      else if (message.type === "cancel") runningCalls.get(message.callId)?.abort();
      else link.ready(); // any other message answers a declaration
      if (message.type === "error") notify([options.onError ?? warnInConsole], message.error);
    },
    lost: () => runningCalls.forEach((call) => call.abort()),
    diagnosed: (outage) => reportOutage(options, outage),
  });

  function declare() {
    const tools = offered().map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    const tab = thisTab();
    link.send({ type: "register", ns, url: tab?.url, tab, tabId: tabId(), source: options.source, tools });
  }

  /** Changes that are made together go out as one declaration. */
  function declareSoon() {
    if (declarationQueued) return;
    declarationQueued = true;
    queueMicrotask(() => {
      declarationQueued = false;
      declare();
    });
  }

  function reportFocus() {
    const at = lastFocus();
    if (at) link.send({ type: "focus", at });
  }

  async function runCall({ callId, name, args }: { callId: string; name: string; args?: unknown }) {
    const call = new AbortController();
    runningCalls.set(callId, call);
    const respond = (result: object) => {
      if (!call.signal.aborted) link.send({ type: "result", callId, ...result });
    };
    try {
      const tool = offered().find((each) => each.name === name);
      if (!tool) throw new Error(`the page no longer has the tool ${name}`);
      const value = await tool.run(args ?? {}, { signal: call.signal });
      if (value instanceof Handover) {
        link.send({ type: "handover", callId });
        value.leave(callId);
      } else {
        respond({ ok: true, ...(await encodeResult(value)) });
      }
    } catch (error) {
      respond({ ok: false, error: encodeError(error) });
    }
    runningCalls.delete(callId);
  }

  if (inPage() && link.state !== "closed") {
    addEventListener("focus", reportFocus, { signal: closed });
    watchTab(declareSoon, closed);
  }
  return { link, declareSoon };
}

import { discoveryOf } from "./discovery";
import { warnInConsole } from "./errors";
import { Link, reportOutage, type Connected, type OfflineOptions } from "./link";
import { notify } from "./listeners";
import { inPage, lastFocus, thisTab, watchTab } from "./page";
import { endEarlierRun, untilReload } from "./reload";
import { address, type ServerOptions } from "./server";
import { encodeError, encodeResult, Handover, reportTool, type Reporter, type Tool } from "./tools";
import { watchWebMCP } from "./webmcp";

type ToolkitMethods = {
  /** Replaces a tool of the same name. Returns a function that withdraws this one. */
  registerTool: (tool: Tool) => () => void;
  /** Adds a value to the result of the automatic tool `report`. Returns a function that removes it. */
  registerReporter: (name: string, report: () => unknown) => () => void;
  /**
   * Also offers the tools of `document.modelContext`, now and as they change. Resolves with false in a browser that has
   * none.
   */
  bridgeWebMCP: () => Promise<boolean>;
};

export type Toolkit = Connected & ToolkitMethods;

type ToolkitOptions = ServerOptions &
  OfflineOptions & {
    source?: { root: string };
    /** Gets the server's refusals, which by default go to console.warn. */
    onError?: (message: string) => void;
  };

/** This page's toolkits, by server and namespace. */
const toolkits = new Map<string, Toolkit>();

/**
 * Offers tools to the model under a namespace. In a page, the same namespace gives the same toolkit.
 * When a hot update runs a module again, the tools and reporters of the run before are withdrawn.
 */
export function agentToolkit(ns: string, options: ToolkitOptions = {}): Toolkit {
  if (typeof ns !== "string" || !ns) throw new TypeError("a toolkit needs a namespace");
  endEarlierRun("tool");
  const key = `${discoveryOf(options) ?? address(options, "/tools", "ws")} ${ns}`;
  const existing = toolkits.get(key);
  if (existing && existing.state !== "closed") return existing;
  const toolkit = connectToolkit(ns, options);
  if (inPage()) toolkits.set(key, toolkit);
  return toolkit;
}

function connectToolkit(ns: string, options: ToolkitOptions): Toolkit {
  const tools = new Map<string, Tool>();
  const reporters = new Map<string, Reporter>();
  let bridged: Tool[] = [];
  const runningCalls = new Map<string, AbortController>();
  const closed = new AbortController();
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

  /** If names clash, the page's own tool wins over `report`, and `report` wins over a tool from WebMCP. */
  function offered(): Map<string, Tool> {
    const automatic = reporters.size > 0 ? [reportTool(reporters)] : [];
    return new Map([...bridged, ...automatic, ...tools.values()].map((tool) => [tool.name, tool]));
  }

  function declare() {
    const declared = [...offered().values()].map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }));
    link.send({ type: "register", ns, url: thisTab()?.url, tab: thisTab(), source: options.source, tools: declared });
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
      const tool = offered().get(name);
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

  /** Returns a function that removes the value, unless another has taken its name since. */
  function register<Value>(registry: Map<string, Value>, name: string, value: Value): () => void {
    return untilReload("tool", () => {
      registry.set(name, value);
      declareSoon();
      return () => {
        if (registry.get(name) !== value) return;
        registry.delete(name);
        declareSoon();
      };
    });
  }

  if (inPage() && link.state !== "closed") {
    addEventListener("focus", reportFocus, { signal: closed.signal });
    watchTab(declareSoon, closed.signal);
  }
  return link.expose<ToolkitMethods & Pick<Connected, "close">>({
    registerTool(tool) {
      if (typeof tool?.name !== "string" || !tool.name || typeof tool.run !== "function")
        throw new TypeError("a tool needs a name and a run function");
      JSON.stringify(tool.inputSchema); // a circular schema throws here, at its author
      return register(tools, tool.name, tool);
    },
    registerReporter: (name, report) => register(reporters, name, report),
    bridgeWebMCP: () =>
      watchWebMCP(closed.signal, (found) => {
        bridged = found;
        declareSoon();
      }),
    close() {
      closed.abort();
      link.close();
    },
  });
}

import { discoveryOf } from "./discovery";
import type { Connected } from "./link";
import { inPage } from "./page";
import { endEarlierRun, untilReload } from "./reload";
import { address } from "./server";
import { reportTool, type Reporter, type Tool } from "./tools";
import { connectTools, type ToolkitOptions } from "./toolsocket";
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
  const closed = new AbortController();
  const { link, declareSoon } = connectTools(ns, options, offered, closed.signal);

  /** If names clash, the page's own tool wins over `report`, and `report` wins over a tool from WebMCP. */
  function offered(): Tool[] {
    const automatic = reporters.size > 0 ? [reportTool(reporters)] : [];
    return [...new Map([...bridged, ...automatic, ...tools.values()].map((tool) => [tool.name, tool])).values()];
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

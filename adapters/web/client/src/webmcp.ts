import { inPage } from "./page";
import { Content, type Tool } from "./tools";

/** Passes the tools of `document.modelContext` to onTools, now and as they change. Resolves with false in a browser that has none. */
export async function watchWebMCP(closed: AbortSignal, onTools: (tools: Tool[]) => void): Promise<boolean> {
  const context = inPage() ? (document as any).modelContext : undefined;
  if (typeof context?.getTools !== "function") return false;
  const toTool = (declared: any): Tool => ({
    name: declared.name,
    description: declared.description,
    inputSchema: parseIfJSON(declared.inputSchema) || undefined,
    async run(args, { signal }) {
      const result = parseIfJSON(await context.executeTool(declared, args, { signal }));
      if (result?.isError) throw result.content;
      return Array.isArray(result?.content) ? new Content(result.content) : result;
    },
  });
  const refresh = async () => onTools((await context.getTools()).map(toTool));
  context.addEventListener("toolchange", refresh, { signal: closed });
  await refresh();
  return true;
}

/** WebMCP hands objects over as JSON text, and strings as they are. */
function parseIfJSON(value: any): any {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

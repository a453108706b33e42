import { inPage } from "./page";
import { Content, type Tool } from "./tools";

const MCP_RESULT_KEYS = ["content", "isError", "structuredContent", "_meta"];

/**
 * Passes the tools of `document.modelContext` to onTools, now and as they change. Resolves with false in a browser that
 * has none.
 */
export async function watchWebMCP(closed: AbortSignal, onTools: (tools: Tool[]) => void): Promise<boolean> {
  const context = inPage() ? (document as any).modelContext : undefined;
  if (typeof context?.getTools !== "function") return false;
  const toTool = (declared: any): Tool => ({
    name: declared.name,
    description: declared.description,
    inputSchema: parseIfJSON(declared.inputSchema) || undefined,
    run: async (args, { signal }) => resultOf(await context.executeTool(declared, args, { signal })),
  });
  const refresh = async () => onTools((await context.getTools()).map(toTool));
  context.addEventListener("toolchange", refresh, { signal: closed });
  await refresh();
  return true;
}

function resultOf(given: unknown): unknown {
  const parsed = parseIfJSON(given);
  if (isMCPResult(parsed)) {
    if (parsed.isError) throw parsed.content;
    return new Content(parsed.content);
  }
  // JSON goes on as the text that it is, since parsing rounds long numbers.
  return parsed === given ? given : new Content([{ type: "text", text: given }]);
}

/** A page's own data may have a field named content too, so the whole shape must fit. */
function isMCPResult(value: any): value is { content: unknown[]; isError?: boolean } {
  const isBlock = (block: any) =>
    (block?.type === "text" && typeof block.text === "string") ||
    (block?.type === "image" && block.data && block.mimeType);
  if (!Array.isArray(value?.content) || !Object.keys(value).every((key) => MCP_RESULT_KEYS.includes(key))) return false;
  return value.isError === true || (value.content.length > 0 && value.content.every(isBlock));
}

/** WebMCP hands objects over as JSON text, and strings as they are. */
function parseIfJSON(value: any): any {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

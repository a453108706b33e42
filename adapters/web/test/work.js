// Plays Claude's use of tools, as Claude Code's hooks report it.
import { join } from "node:path";

let lastUse = 0;

/** Starts a tool. Resolves with the hook's output, and with the functions that end the tool. */
export async function begin(host, tool, input) {
  const use = { tool_name: tool, tool_use_id: `toolu_${++lastUse}`, tool_input: input };
  const { result } = await host.hook("PreToolUse", use);
  return {
    output: JSON.parse(result.content?.[0]?.text || "{}"),
    end: (response = {}) => host.hook("PostToolUse", { ...use, tool_response: response }),
    fail: () => host.hook("PostToolUseFailure", { ...use, error: "Exit code 1" }),
  };
}

export const beginCommand = (host, description) => begin(host, "Bash", { command: "npm test", description });
export const read = async (host, path) => (await begin(host, "Read", { file_path: join(host.dir, path) })).end();

/** Each hunk is its first line's number, and then its lines with their signs. */
export async function edit(host, path, ...hunks) {
  const filePath = join(host.dir, path);
  const structuredPatch = hunks.map(([start, ...lines]) => {
    const without = (sign) => lines.filter((line) => line[0] !== sign).length;
    return { oldStart: start, oldLines: without("+"), newStart: start, newLines: without("-"), lines };
  });
  await (await begin(host, "Edit", { file_path: filePath })).end({ filePath, structuredPatch });
}

export async function create(host, path, content) {
  const filePath = join(host.dir, path);
  const use = await begin(host, "Write", { file_path: filePath, content });
  await use.end({ type: "create", filePath, content, structuredPatch: [] });
}

export const endTurn = (host, answer = "Done.", turn = "turn") =>
  host.hook("Stop", { last_assistant_message: answer, prompt_id: turn });

/** Returns the next prompt, with its turn begun. */
export async function takeUp(host, turn) {
  const prompt = await host.prompt();
  await host.beginTurn(prompt, turn);
  return prompt;
}

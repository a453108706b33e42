// Plays Claude's use of tools, as Claude Code's hooks report it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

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

/** Writes a file as the user does, outside any step. */
export function save(host, path, content) {
  mkdirSync(dirname(join(host.dir, path)), { recursive: true });
  writeFileSync(join(host.dir, path), content);
}

export const contentOf = (host, path) => readFileSync(join(host.dir, path), "utf8");

/** Replaces text in a file. A file that is not there first gets that text as its only line. */
export async function edit(host, path, from, to) {
  if (!existsSync(join(host.dir, path))) save(host, path, `${from}\n`);
  const use = await begin(host, "Edit", { file_path: join(host.dir, path), old_string: from, new_string: to });
  save(host, path, contentOf(host, path).replace(from, to));
  await use.end();
}

export async function create(host, path, content) {
  const use = await begin(host, "Write", { file_path: join(host.dir, path), content });
  save(host, path, content);
  await use.end();
}

/** Makes the project a git worktree, so that the server sees what commands change. */
export const initGit = (dir) => execFileSync("git", ["init", "--quiet"], { cwd: dir });

export const endTurn = (host, answer = "Done.", turn = "turn") =>
  host.hook("Stop", { last_assistant_message: answer, prompt_id: turn });

/** Returns the next prompt, with its turn begun. */
export async function takeUp(host, turn) {
  const prompt = await host.prompt();
  await host.beginTurn(prompt, turn);
  return prompt;
}

/** Asks as the tool AskUserQuestion does. `decision` resolves with a page's answer, and `end` gives the terminal's. */
export async function askQuestions(host, questions) {
  const use = await begin(host, "AskUserQuestion", { questions });
  const dialog = host.hook("PermissionRequest", {
    tool_name: "AskUserQuestion",
    tool_input: JSON.stringify({ questions }),
  });
  const decision = dialog.then(
    ({ result }) => JSON.parse(result.content?.[0]?.text || "{}").hookSpecificOutput?.decision,
  );
  return { decision, end: (answers) => use.end({ answers }) };
}

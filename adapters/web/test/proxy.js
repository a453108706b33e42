// Runs the proxy command.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root } from "./host.js";

/** Starts a proxy in a session's folder, and returns the URL to open. */
export async function startProxy(t, host, target, flags = []) {
  const options = { cwd: host.dir, env: { AIUI_CACHE: host.cache, ...host.env }, stdio: ["ignore", "pipe", "ignore"] };
  const proxy = spawn(join(root, "bin", "aiui-claude-channel"), ["proxy", "--port", "0", ...flags, target], options);
  t.after(() => proxy.kill());
  for await (const line of createInterface({ input: proxy.stdout })) {
    return `http://localhost:${JSON.parse(line.replace("AIUI_CHANNEL_PROXY", "")).port}/`;
  }
  throw new Error("the proxy did not start");
}

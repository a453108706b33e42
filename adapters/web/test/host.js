// Runs the built binary with the test in Claude Code's seat.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { freePort } from "./ports.js";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

// It goes only at the end, since a test's own hooks run in order, and a server that starts later still writes there.
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "aiui-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

export const folder = () => mkdtempSync(join(scratch, "aiui-"));

class Host {
  #messages = [];
  #events = new EventEmitter();
  #lastId = 0;
  /** With null, it starts on the folder's usual port if that is free. */
  port;
  flags = [];

  async start() {
    const args = ["mcp", ...(this.port === null ? [] : ["--port", String(this.port)]), ...this.flags];
    this.process = spawn(join(root, "bin", "aiui-claude-channel"), args, {
      cwd: this.dir,
      env: { AIUI_CACHE: this.cache, ...this.env },
      stdio: ["pipe", "pipe", "ignore"],
    });
    const { stdout } = this.process;
    createInterface({ input: stdout }).on("line", (line) => {
      if (stdout.readableEnded) return; // the server ended within this line
      this.#messages.push(JSON.parse(line));
      this.#events.emit("message");
    });
    await this.rpc("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    });
    this.write({ method: "notifications/initialized" });
    this.port = (await this.tool("channel_info")).json().port;
    this.url = `http://127.0.0.1:${this.port}`;
  }

  async stop(signal = "SIGINT") {
    if (this.process.exitCode !== null || this.process.signalCode) return;
    this.process.kill(signal);
    this.process.kill("SIGCONT"); // it may be suspended
    await once(this.process, "exit");
  }

  write = (message) => this.process.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  async next(matches) {
    while (!this.#messages.some(matches)) await once(this.#events, "message", { signal: AbortSignal.timeout(20_000) });
    return this.#messages.splice(this.#messages.findIndex(matches), 1)[0];
  }

  rpc(method, params = {}) {
    const id = ++this.#lastId;
    this.write({ id, method, params });
    return this.next((message) => message.id === id);
  }

  async tool(name, args = {}) {
    const { result } = await this.rpc("tools/call", { name, arguments: args });
    return { ...result, text: result.content[0].text, json: () => JSON.parse(result.content[0].text) };
  }

  prompt = async () => (await this.next((message) => message.method === "notifications/claude/channel")).params;
  reply = (prompt, text, final = true) => this.tool("reply", { prompt_id: prompt.meta.prompt_id, text, final });

  /** Fires one of Claude Code's hooks. */
  hook = (event, fields) =>
    this.rpc("tools/call", {
      name: "hook",
      arguments: { hook_event_name: event, session_id: "session", prompt_id: "turn", ...fields },
    });
  beginTurn = ({ meta, content }, turn = "turn") =>
    this.hook("UserPromptSubmit", {
      prompt_id: turn,
      prompt: `<channel source="aiui" prompt_id="${meta.prompt_id}">${content}</channel>`,
    });

  /** Sends a prompt as a script does, and returns it as it arrives. */
  async post(text) {
    await fetch(`${this.url}/prompt?reply=true`, { method: "POST", body: text });
    return this.prompt();
  }

  /** Has the server write what a SIGKILL would lose, as any listing does. */
  flushHistory = async () => (await fetch(`${this.url}/prompts`)).json();

  /** Waits until the list of tools has, or lacks, a name. */
  async listed(name, wanted = true) {
    while ((await this.rpc("tools/list")).result.tools.some((tool) => tool.name === name) !== wanted) {
      await this.next((message) => message.method === "notifications/tools/list_changed");
    }
  }

  /** Returns the contents of all prompts not yet taken. One of its own marks the end. */
  async remainingPrompts() {
    await fetch(`${this.url}/prompt`, { method: "POST", body: "the end" });
    const contents = [];
    for (let prompt = await this.prompt(); prompt.content !== "the end"; prompt = await this.prompt())
      contents.push(prompt.content);
    return contents;
  }
}

export async function startHost(t, dir, flags = [], env = {}) {
  const host = new Host();
  t.after(() => host.stop());
  Object.assign(host, { dir: dir ?? folder(), cache: folder(), port: await freePort(), flags, env });
  await host.start();
  return host;
}

/** Starts a session that knows from its start that it has hooks, and so has a queue. */
export const startHookedHost = (t, flags) => startHost(t, undefined, flags, { AIUI_HOOKS: "1" });

/** Starts a session as a user does, with no --port. Beside another, it shares that one's folder and cache. */
export async function startUsualHost(t, beside) {
  const host = new Host();
  t.after(() => host.stop());
  Object.assign(host, { dir: beside?.dir ?? folder(), cache: beside?.cache ?? folder(), port: null });
  await host.start();
  return host;
}

/** A forwarder to the host that can swallow what the server says, and cut its connections. */
export async function startForwarder(t, host) {
  const sockets = new Set();
  const forwarder = { swallow: () => false, cut: () => sockets.forEach((socket) => socket.destroy()) };
  const server = createServer((client) => {
    const upstream = connect(host.port, "127.0.0.1");
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => other.destroy());
    }
    client.pipe(upstream);
    upstream.on("data", (bytes) => forwarder.swallow(String(bytes)) || client.write(bytes));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), forwarder.cut()));
  return Object.assign(forwarder, { url: `http://127.0.0.1:${server.address().port}` });
}

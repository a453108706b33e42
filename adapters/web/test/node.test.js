// The client in Node, and its promises under faults.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { agentToolkit, ask, connectChannelClient, connectSession } from "../client/dist/client.js";
import { folder, root, startHost, startForwarder } from "./host.js";

async function connect(t, host, options) {
  const client = await connectChannelClient({ url: `ws://127.0.0.1:${host.port}/ws`, WebSocket, ...options });
  t.after(() => client.close());
  return client;
}

test("a thread with a refused frame is never finished", async (t) => {
  const host = await startHost(t);
  const client = await connect(t, host);
  const circular = {};
  circular.text = circular;
  for (const refused of [{ text: ["NOT "] }, circular]) {
    const thread = client.openThread();
    const replies = await Promise.all([
      thread.send({ text: "do " }),
      thread.send(refused),
      thread.finish({ text: "delete" }),
    ]);
    assert.deepEqual(
      replies.map((reply) => reply.ok),
      [true, false, false],
    );
  }
  assert.deepEqual(await host.remainingPrompts(), []);
});

test("frames that are not awaited keep their order, Blobs among them", async (t) => {
  const host = await startHost(t);
  const thread = (await connect(t, host, { format: "attachments" })).openThread();
  const reused = Buffer.from("two ");
  thread.send(new Blob(["one "]));
  thread.send(reused);
  reused.fill(0);
  await thread.finish("three");
  assert.equal((await host.prompt()).content, "one two three");
});

test("connecting fails with the cause", async (t) => {
  const host = await startHost(t);
  await assert.rejects(connect(t, host, { format: "nope" }), /unknown format "nope".*text-concat/);
  await assert.rejects(connectChannelClient({ WebSocket }), /give the server's address/);
  await host.stop();
  await assert.rejects(connect(t, host), /no connection to http:\/\/127.0.0.1/);
});

test("ask ends with the likely cause, or with its signal", async (t) => {
  const host = await startHost(t);
  const options = { url: host.url, WebSocket };
  await assert.rejects(ask("slow", { ...options, timeoutMs: 1 }), {
    outcome: "unanswered",
    status: "written",
    message: /with no hooks there is no sign/,
  });
  await assert.rejects(ask("", options), { outcome: "not-sent" });
  const caller = new AbortController();
  await assert.rejects(ask("stopped", { ...options, signal: caller.signal, onProgress: () => caller.abort() }), {
    name: "AbortError",
  });
  assert.deepEqual(await host.remainingPrompts(), ["slow", "stopped"]);
});

test("an aborted ask rejects with its signal's reason, and says what became of the prompt", async (t) => {
  const host = await startHost(t);
  const caller = new AbortController();
  const ids = [];
  const onSent = (id) => ids.push(id) === 2 && caller.abort();
  const options = { url: host.url, WebSocket, signal: caller.signal, onSent };
  const errors = await Promise.all(["one", "two"].map((text) => ask(text, options).catch((error) => error)));
  assert.equal(errors[0], caller.signal.reason);
  assert.deepEqual(
    errors.map(({ name, outcome }) => [name, outcome]),
    [
      ["AbortError", "unanswered"],
      ["AbortError", "unanswered"],
    ],
  );
  assert.deepEqual(errors.map(({ promptId }) => promptId).sort(), ids.sort());
  await assert.rejects(ask("three", options), { name: "AbortError", outcome: "not-sent", promptId: undefined });
});

test("a reply that was lost is made up for on the same server, with one prompt", async (t) => {
  const host = await startHost(t);
  const forwarder = await startForwarder(t, host);
  forwarder.swallow = (said) => said.includes("promptId");
  const asked = ask("deploy", { url: forwarder.url, WebSocket });
  const prompt = await host.prompt();
  forwarder.cut();
  forwarder.swallow = () => false;
  await host.reply(prompt, "deployed");
  assert.equal(await asked, "deployed");
  assert.deepEqual(await host.remainingPrompts(), []);
});

test("an answer still arrives after the socket has dropped", async (t) => {
  const host = await startHost(t);
  const forwarder = await startForwarder(t, host);
  const asked = ask("deploy", { url: forwarder.url, WebSocket, onProgress: ({ text }) => text && forwarder.cut() });
  const prompt = await host.prompt();
  await host.reply(prompt, "working", false);
  await host.reply(prompt, "deployed");
  assert.equal(await asked, "deployed");
});

test("across a restart a lost reply is an unknown outcome, and nothing is sent again", async (t) => {
  const host = await startHost(t);
  const forwarder = await startForwarder(t, host);
  forwarder.swallow = (said) => said.includes("promptId");
  const asked = ask("deploy", { url: forwarder.url, WebSocket }).catch((error) => error.outcome);
  const client = await connect(t, host, { url: forwarder.url });
  const finished = client.openThread().finish({ text: "migrate" });
  await host.prompt();
  await host.prompt();
  await host.stop("SIGKILL");
  await host.start();
  assert.deepEqual([await asked, (await finished).unknown], ["unknown", true]);
  assert.deepEqual(await host.remainingPrompts(), []);
});

test("the server's refusals reach onError, and a refused write is undone", async (t) => {
  const host = await startHost(t);
  const refusal = (open) => new Promise((onError) => t.after(open({ url: host.url, WebSocket, onError }).close));
  let session;
  assert.match(
    await refusal((options) => ((session = connectSession(options)).set("big", "x".repeat(5 << 20)), session)),
    /4 MiB/,
  );
  assert.deepEqual(session.slots(), {});
  assert.match(
    await refusal((options) => {
      const toolkit = agentToolkit("app", options);
      toolkit.registerTool({ name: "odd", description: "", inputSchema: { type: "string" }, run() {} });
      return toolkit;
    }),
    /"odd" is not listed/,
  );
});

test("the packed module installs with its types, and uses a global WebSocket", async (t) => {
  const [host, dir] = [await startHost(t), folder()];
  const run = (program, ...args) => execFileSync(program, args, { cwd: dir, encoding: "utf8" }).trim();
  writeFileSync(join(dir, "package.json"), '{"type":"module"}');
  run(
    "npm",
    "install",
    "--offline",
    "--no-audit",
    `./${run("npm", "pack", "--silent", join(root, "adapters/web/client"))}`,
  );
  writeFileSync(
    join(dir, "use.ts"),
    `
    import { connectChannelClient } from "aiui-claude-channel-client";
    const client = await connectChannelClient({ url: "${host.url}" });
    const reply = await client.openThread().finish({ text: "packed" });
    // @ts-expect-error ok is a boolean
    const ok: string = reply.ok;
    client.close();`,
  );
  run(
    process.execPath,
    join(root, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--target",
    "es2022",
    "--module",
    "nodenext",
    "use.ts",
  );
  run(process.execPath, ...(globalThis.WebSocket ? [] : ["--experimental-websocket"]), "use.js");
  assert.equal((await host.prompt()).content, "packed");
});

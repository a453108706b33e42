// Following a prompt by its id, and what a wait tells on the way.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import WebSocket from "ws";
import { ask, follow } from "../client/dist/client.js";
import { app, browserTest } from "./browser.js";
import { startHost, startForwarder } from "./host.js";

/* global aiui */

/** Sends a prompt with ask, and leaves as soon as it has the id. */
async function sendAndLeave(host, text) {
  const leave = new AbortController();
  const asked = ask(text, { url: host.url, WebSocket, signal: leave.signal, onSent: (id) => leave.abort(id) });
  return asked.then(assert.fail, (reason) => reason);
}

/** Stands in for a server that answers every request with these JSON lines. */
async function serveUpdates(t, updates) {
  const server = createServer((_, response) =>
    response.end(updates.map((update) => `${JSON.stringify({ promptId: "p", ...update })}\n`).join("")),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("another caller follows an id, and gets the progress so far", async (t) => {
  const host = await startHost(t);
  const id = await sendAndLeave(host, "deploy");
  const prompt = await host.prompt();
  assert.equal(id, prompt.meta.prompt_id);
  await host.reply(prompt, "building", false);
  const progress = [];
  const onProgress = ({ status, text }) => {
    progress.push(text ?? status);
    if (text) void host.reply(prompt, "deployed");
  };
  assert.equal(await follow(id, { url: host.url, onProgress }), "deployed");
  assert.deepEqual(progress, ["seen", "building", "answered"]);
});

browserTest("a page follows its prompt after a reload", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  await page.evaluate(() =>
    new Promise((resolve) => void aiui.ask("Fix it", { onSent: resolve }).catch(() => {})).then((id) =>
      sessionStorage.setItem("asked", id),
    ),
  );
  await page.reload();
  const followed = page.evaluate(() => aiui.follow(sessionStorage.getItem("asked")));
  await host.reply(await host.prompt(), "Fixed.");
  assert.equal(await followed, "Fixed.");
});

test("a wait that is cut goes on, and tells nothing twice", async (t) => {
  const host = await startHost(t);
  const forwarder = await startForwarder(t, host);
  const progress = [];
  const nextNote = { one: "two", two: "three" };
  const onProgress = async ({ text }) => {
    if (!text) return;
    progress.push(text);
    forwarder.cut(); // first the socket, and then the HTTP wait that took its place
    await (nextNote[text] ? host.reply(prompt, nextNote[text], false) : host.reply(prompt, "done"));
  };
  const asked = ask("deploy", { url: forwarder.url, WebSocket, onProgress });
  const prompt = await host.prompt();
  await host.reply(prompt, "one", false);
  assert.equal(await asked, "done");
  assert.deepEqual(progress, ["one", "two", "three"]);
});

test("a wait that runs out names the whole time", async (t) => {
  const host = await startHost(t);
  await assert.rejects(ask("slow", { url: host.url, WebSocket, timeoutMs: 150 }), {
    outcome: "unanswered",
    message: /^no answer after 150ms\b.*with no hooks there is no sign/s,
  });
});

test("follow ends with the cause, or with its signal", async (t) => {
  const host = await startHost(t);
  const id = await sendAndLeave(host, "deploy");
  await assert.rejects(follow("no/such id", { url: host.url }), { outcome: "unknown", promptId: "no/such id" });
  await assert.rejects(follow(null, { url: host.url }), TypeError);
  const caller = new AbortController();
  await assert.rejects(follow(id, { url: host.url, signal: caller.signal, onProgress: () => caller.abort() }), {
    name: "AbortError",
  });
  await assert.rejects(follow(id, { url: host.url, onProgress: () => host.stop("SIGKILL") }), {
    outcome: "unanswered",
    status: "written",
    message: /not running$/,
  });
});

test("activity and a provisional reply reach their listeners", async (t) => {
  const activity = { state: "waiting", tool: "Bash" };
  const url = await serveUpdates(t, [
    { kind: "status", status: "seen" },
    { kind: "activity", status: "seen", activity },
    { kind: "reply", text: "Started the build.", final: false },
    { kind: "reply", text: "Started the build.", final: true, provisional: true },
  ]);
  const told = [];
  const result = await follow("p", {
    url,
    onActivity: (news) => told.push(news),
    onProgress: ({ text, provisional }) => told.push(text ?? provisional),
  });
  assert.deepEqual([result, told], ["Started the build.", [undefined, activity, "Started the build.", true]]);
});

test("a pending prompt that is lost is safe to ask again", async (t) => {
  const url = await serveUpdates(t, [
    { kind: "status", status: "pending" },
    { kind: "unanswered", status: "not-sent", error: "the host went" },
  ]);
  await assert.rejects(follow("p", { url }), { outcome: "not-sent", message: "the host went" });
});

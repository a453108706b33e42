// The client's share of the queue: waiting through it, joining the running turn, and taking a prompt back.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { ask, connectChannelClient, follow, receipt, sendNow, stop } from "../client/dist/client.js";
import { app, browserTest } from "./browser.js";
import { startForwarder, startHookedHost } from "./host.js";
import { connectRelay } from "./relay.js";
import { endTurn, takeUp } from "./work.js";

/* global aiui */

const BUSY = "Claude is busy, and each prompt gets a turn of its own";

async function busyHost(t) {
  const host = await startHookedHost(t);
  await host.beginTurn(await host.post("Deploy"));
  return { host, server: { url: host.url, WebSocket } };
}

/** Gathers each call of onProgress as a line. `told(line)` waits for one, and resolves with the prompt's id. */
function progressLog() {
  const lines = [];
  const events = new EventEmitter();
  let id;
  function onProgress({ promptId, status, position, waiting }) {
    id = promptId;
    if (status === "queued" && !position) return; // the server may or may not tell this before it tells the place
    lines.push([status, position, waiting].filter(Boolean).join(" "));
    events.emit("line");
  }
  async function told(line) {
    while (!lines.includes(line)) await once(events, "line", { signal: AbortSignal.timeout(20_000) });
    return id;
  }
  return { lines, onProgress, told };
}

/** Asks, and resolves once the prompt has its place. `ended` resolves with the answer or the error. */
async function askQueued(server, position = 1) {
  const log = progressLog();
  const ended = ask("Apples", { ...server, onProgress: log.onProgress }).catch((error) => error);
  return { ...log, ended, id: await log.told(`queued ${position} ${BUSY}`) };
}

test("ask and follow wait through the queue, and tell each place once, though a connection is cut", async (t) => {
  const { host, server } = await busyHost(t);
  const forwarder = await startForwarder(t, host);
  const ahead = await askQueued(server);
  const { id, lines, told, ended } = await askQueued({ ...server, url: forwarder.url }, 2);
  assert.deepEqual(await receipt(id, server), { id, status: "queued", replies: [], position: 2, waiting: BUSY });
  const later = progressLog();
  const followed = follow(id, { ...server, onProgress: later.onProgress });
  await later.told(`queued 2 ${BUSY}`);
  forwarder.cut();
  await stop(ahead.id, server);
  await told(`queued 1 ${BUSY}`);

  await endTurn(host, "Deployed.");
  await takeUp(host, "second");
  assert.deepEqual(await receipt(id, server), { id, status: "seen", replies: [], running: true });
  await endTurn(host, "Picked.", "second");
  assert.deepEqual([await ended, await followed], ["Picked.", "Picked."]);
  const expected = [`queued 2 ${BUSY}`, `queued 1 ${BUSY}`, "written", "seen", "answered"];
  assert.deepEqual([lines, later.lines], [expected, expected]);
});

test("now joins the running turn, from ask and from a thread", async (t) => {
  const { host, server } = await busyHost(t);
  const client = await connectChannelClient(server);
  t.after(client.close);
  const queued = await client.openThread().finish({ text: "Apples" });
  const joined = await client.openThread().finish({ text: "Pears" }, { now: true });
  assert.deepEqual([queued.ok, queued.status, joined.ok, joined.status], [true, "queued", true, undefined]);
  assert.equal((await host.prompt()).content, "Pears");
  const asked = ask("Plums", { ...server, now: true });
  await host.reply(await host.prompt(), "Picked.");
  assert.equal(await asked, "Picked.");
  assert.equal((await receipt(queued.promptId, server)).position, 1);
});

test("sendNow sends a queued prompt, and only that", async (t) => {
  const { host, server } = await busyHost(t);
  const { id, ended } = await askQueued(server);
  assert.equal(await sendNow(id, server), "written");
  await assert.rejects(sendNow(id, server), { status: 409, message: /the prompt is written, and no longer queued/ });
  await assert.rejects(sendNow("no/such id", server), { status: 404 });
  await assert.rejects(sendNow(undefined, server), TypeError);
  await host.reply(await host.prompt(), "Picked.");
  assert.equal(await ended, "Picked.");
});

test("a prompt whose push was dropped is queued again while Claude Code refuses the relay", async (t) => {
  const host = await startHookedHost(t);
  const server = { url: host.url, WebSocket };
  const relay = connectRelay(host);
  const { lines, onProgress, told } = progressLog();
  const asked = ask("Apples", { ...server, onProgress });
  await host.prompt();
  relay.report("idle", { refusing: true });
  const reason =
    "Claude was interrupted in its terminal, and Claude Code takes nothing from the relay until you have typed there";
  const id = await told(`queued 1 ${reason}`);
  assert.deepEqual(lines, ["written", `queued 1 ${reason}`]);
  await assert.rejects(sendNow(id, server), { status: 409, message: new RegExp(reason) });
  const withdrawn = assert.rejects(asked, { outcome: "not-sent", promptId: id });
  assert.equal(await stop(id, server), "withdrawn");
  await withdrawn;
});

test("a wait that ends in the queue does not say that the prompt was delivered", async (t) => {
  const { host, server } = await busyHost(t);
  await assert.rejects(ask("Pears", { ...server, timeoutMs: 1 }), {
    outcome: "unanswered",
    status: "queued",
    message: new RegExp(`still queued: ${BUSY}`),
  });
  const stopped = await askQueued(server, 2);
  await host.stop();
  assert.equal((await stopped.ended).outcome, "not-sent");

  await host.start();
  await host.beginTurn(await host.post("Deploy"));
  const killed = await askQueued(server);
  await host.flushHistory();
  await host.stop("SIGKILL");
  assert.equal((await killed.ended).outcome, "unknown");
  await host.start();
  await assert.rejects(follow(killed.id, server), { outcome: "not-sent", message: /while this was queued/ });
});

browserTest("a page sends its own queued prompt now, and not another origin's", async (t) => {
  const { host } = await busyHost(t);
  const [page, other] = [await app(t, host), await app(t, host)];
  const id = await page.evaluate(() => new Promise((onSent) => aiui.ask("Apples", { onSent }).catch(() => {})));
  assert.equal(await other.evaluate((id) => aiui.sendNow(id).catch(({ status }) => status), id), 403);
  assert.equal(await page.evaluate((id) => aiui.sendNow(id), id), "written");
  assert.equal((await host.prompt()).content, "Apples");
});

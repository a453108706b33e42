// The client's share of a prompt's work: its steps, its receipt and diff, and stopping it.
import assert from "node:assert/strict";
import { test } from "node:test";
import WebSocket from "ws";
import { ask, connectChannelClient, diff, follow, receipt, stop } from "../client/dist/client.js";
import { app, browserTest } from "./browser.js";
import { startHost, startForwarder } from "./host.js";
import { beginCommand, create, edit, endTurn, read, takeUp } from "./work.js";

/* global aiui */

/** Gathers steps. `told(n)` waits until there are that many. */
function stepLog() {
  const steps = [];
  let check = () => {};
  const onStep = ({ index, summary, state }) => {
    steps.push(`${index} ${summary} ${state}`);
    check();
  };
  const told = (count) => new Promise((resolve) => (check = () => steps.length >= count && resolve())());
  return { steps, onStep, told };
}

test("ask tells each step's start and end once, though its connection is cut", async (t) => {
  const host = await startHost(t);
  const forwarder = await startForwarder(t, host);
  const { steps, onStep, told } = stepLog();
  const asked = ask("Test it", { url: forwarder.url, WebSocket, onStep });
  await takeUp(host);
  await read(host, "a.css");
  const tests = await beginCommand(host, "Test");
  await told(3);
  forwarder.cut();
  await tests.fail();
  await told(4);
  await endTurn(host);
  assert.equal(await asked, "Done.");
  assert.deepEqual(steps, ["0 a.css running", "0 a.css done", "1 Test running", "1 Test failed"]);
});

test("follow tells the steps so far, and receipt and diff give the changes", async (t) => {
  const host = await startHost(t);
  const server = { url: host.url };
  const prompt = await host.post("Make it blue");
  const id = prompt.meta.prompt_id;
  assert.equal((await receipt(id, server)).work, undefined);
  await host.beginTurn(prompt);
  await edit(host, "a b+c.css", "red", "blue");
  await create(host, "new.css", "a {}\n");
  await endTurn(host);

  const { steps, onStep } = stepLog();
  assert.equal(await follow(id, { ...server, onStep }), "Done.");
  assert.deepEqual(steps, ["0 a b+c.css done", "1 new.css done"]);
  const { status, work } = await receipt(id, server);
  assert.deepEqual(
    [status, work.files],
    [
      "answered",
      [
        { path: "a b+c.css", added: 1, removed: 1 },
        { path: "new.css", added: 1, removed: 0, created: true },
      ],
    ],
  );
  assert.match(await diff(id, server), /\n-red\n\+blue\n.*\n\+a \{\}\n$/s);
  assert.match(await diff(id, { ...server, file: "a b+c.css" }), /^diff --git .*a b\+c\.css.*\n-red\n\+blue\n$/s);
  await assert.rejects(stop(id, server), { status: 409 });
  for (const call of [stop, diff, receipt]) {
    await assert.rejects(call("no/such id", server), { status: 404 });
    await assert.rejects(call(undefined, server), TypeError);
  }
});

test("a stream that asks for work gets steps", async (t) => {
  const host = await startHost(t);
  const { steps, onStep, told } = stepLog();
  const onPush = (push) => push.kind === "step" && onStep(push.step);
  const client = await connectChannelClient({ url: host.url, WebSocket, replies: true, work: true, onPush });
  t.after(client.close);
  await client.openThread().finish({ text: "Test it" });
  await takeUp(host);
  await beginCommand(host, "Test");
  await told(1);
  assert.deepEqual(steps, ["0 Test running"]);
});

test("ask with a schema gives bare JSON, and sends nothing if the schema is not valid", async (t) => {
  const host = await startHost(t);
  const server = { url: host.url, WebSocket };
  await assert.rejects(ask("Count", { ...server, schema: { type: "dozen" } }), { outcome: "not-sent" });
  const asked = ask("Count again", { ...server, schema: { type: "array" } });
  assert.match((await takeUp(host)).content, /^Count again/);
  await endTurn(host, "```json\n[3]\n```");
  assert.deepEqual(JSON.parse(await asked), [3]);
});

browserTest("a page stops its own prompt, and can neither stop nor read another origin's", async (t) => {
  const host = await startHost(t);
  const [page, other] = [await app(t, host), await app(t, host)];
  const asked = page.evaluate(() => aiui.ask("Make it blue").catch(({ outcome, message }) => `${outcome}: ${message}`));
  const id = (await takeUp(host)).meta.prompt_id;
  await edit(host, "a.css", "red", "blue");
  const refusals = (id) =>
    Promise.all([aiui.stop(id), aiui.diff(id)].map((call) => call.catch(({ status }) => status)));
  assert.deepEqual(await other.evaluate(refusals, id), [403, 403]);
  assert.equal(await page.evaluate((id) => aiui.stop(id), id), "stopping");
  await beginCommand(host, "Deploy");
  assert.match(await asked, /^unanswered: .*stopped/i);
});

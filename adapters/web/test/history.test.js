// The history's reader, against a scripted server that lets the test choose the order of events.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import WebSocket, { WebSocketServer } from "ws";
import { importSource } from "./source.js";

const { History } = await importSource("client/src/history.ts");

const entry = (n, status = "written") => ({
  id: `p${n}`,
  at: new Date(n * 1000).toISOString(),
  text: `${n}`,
  files: [],
  status,
  replies: [],
});
const ids = (entries) => entries.map(({ id }) => id);

async function start(t, count) {
  const script = { entries: Array.from({ length: count }, (_, n) => entry(n)), beforeAnswer: () => {} };
  const server = createServer(async (request, response) => {
    const query = new URL(request.url, "http://server").searchParams;
    const newestFirst = script.entries.toReversed();
    const from = ids(newestFirst).indexOf(query.get("before")) + 1;
    const body = JSON.stringify({ ok: true, prompts: newestFirst.slice(from, from + Number(query.get("limit"))) });
    await script.beforeAnswer();
    response.end(body);
  });
  const feeds = new WebSocketServer({ server }).on("connection", (socket) =>
    socket.send('{"type":"hello","instance":"i","activity":{"state":"idle"},"delivery":{"way":"unknown"}}'),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const history = new History({ url: `http://127.0.0.1:${server.address().port}`, WebSocket });
  t.after(() => {
    history.close();
    server.close();
    server.closeAllConnections();
  });
  return Object.assign(script, {
    history,
    push: (prompt) => feeds.clients.forEach((socket) => socket.send(JSON.stringify({ type: "prompt", prompt }))),
    cut: () => feeds.clients.forEach((socket) => socket.terminate()),
    until: (holds) => new Promise((resolve) => history.subscribe((snapshot) => holds(snapshot) && resolve(snapshot))),
  });
}

test("the feed's word wins over a list that was on its way", async (t) => {
  const script = await start(t, 60);
  script.beforeAnswer = () => {
    [entry(59, "answered"), entry(60), entry(3, "answered")].forEach(script.push);
    return script.until(({ entries }) => entries.length === 3);
  };
  const { entries, hasOlder } = await script.until(({ loaded }) => loaded);
  assert.deepEqual(
    [ids(entries), entries.at(-2).status, hasOlder],
    [[...ids(script.entries.slice(10)), "p60"], "answered", true],
  );
});

test("older pages load until there are none", async (t) => {
  const { history, until, entries } = await start(t, 120);
  await until(({ loaded }) => loaded);
  while (history.snapshot.hasOlder) await history.loadOlder();
  assert.deepEqual(history.snapshot.entries, entries);
});

test("after a cut it catches up with no gap, and keeps what is unchanged", async (t) => {
  const script = await start(t, 3);
  const before = await script.until(({ loaded }) => loaded);
  script.entries = [entry(0), entry(1, "answered"), ...Array.from({ length: 200 }, (_, n) => entry(n + 2))];
  script.cut();
  const lost = await script.until(({ connection }) => connection === "reconnecting");
  assert.deepEqual([lost.fault, lost.activity.state, lost.entries.length], ["unreachable", "unknown", 3]);
  const after = await script.until(({ entries }) => entries.length > 3);
  assert.deepEqual(after.entries, script.entries);
  assert.equal(after.entries[0], before.entries[0]);
});

// The client in a page on another port.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { app, browserTest, visit } from "./browser.js";
import { PNG, folder, root, startHost } from "./host.js";

/* global aiui, session, toolkit, client */

browserTest("text in chunks, and a screenshot, arrive", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const replies = await page.evaluate(async (png) => {
    const client = await aiui.connectChannelClient({ format: "text-concat" });
    const t = client.openThread();
    await t.send({ text: "Summarize " });
    const text = await t.finish({ text: "this repo." });
    const media = await aiui.connectChannelClient({ format: "screenshots", codec: aiui.rawCodec });
    return [text, await media.openThread().finish(new Uint8Array(png))];
  }, [...PNG]);
  const [text, shot] = [await host.prompt(), await host.prompt()];
  assert.equal(text.content, "Summarize this repo.");
  assert.deepEqual(readFileSync(shot.meta.file_path), PNG);
  assert.deepEqual(replies.map((reply) => reply.promptId), [text.meta.prompt_id, shot.meta.prompt_id]);
});

browserTest("a screenshot and a question get an answer", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const screenshot = await page.screenshot();
  const asked = page.evaluate(async (bytes) => {
    getSelection().selectAllChildren(document.querySelector("#total"));
    const progress = [];
    const files = [new File([new Uint8Array(bytes)], 'é "1".png', { type: "image/png" })];
    const answer = await aiui.ask("Why is this misaligned?", { files, onProgress: ({ status, text }) => progress.push(text ?? status) });
    return { answer, progress };
  }, [...screenshot]);
  const prompt = await host.prompt();
  const { page_url, page_title, selection, file_name, reply } = prompt.meta;
  assert.deepEqual([prompt.content, page_url, page_title, selection, file_name, reply], ["Why is this misaligned?", page.url(), "Cart", "Total due", 'é "1".png', "expected"]);
  assert.deepEqual(readFileSync(prompt.meta.file_path), screenshot);
  await host.reply(prompt, "looking", false);
  await host.reply(prompt, "A stray margin.");
  assert.deepEqual(await asked, { answer: "A stray margin.", progress: ["written", "seen", "looking", "answered"] });
});

browserTest("a recorder is streamed as it records", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const asked = page.evaluate(async () => {
    const recorder = new MediaRecorder(await navigator.mediaDevices.getUserMedia({ audio: true }));
    const chunks = [];
    recorder.ondataavailable = ({ data }) => chunks.push(data) === 3 && recorder.stop();
    recorder.start(50);
    await aiui.ask("Transcribe this.", { files: [recorder] });
    return [...new Uint8Array(await new Blob(chunks).arrayBuffer())];
  });
  const prompt = await host.prompt();
  await host.reply(prompt, "A beep.");
  assert.deepEqual(readFileSync(prompt.meta.file_path), Buffer.from(await asked));
  assert.equal(prompt.meta.file_type, "audio/webm");
});

browserTest("a tool call rides out a reload", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host, `
    const loads = Number(sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1);
    window.register = () => aiui.agentToolkit("shop").registerTool({ name: "loads", description: "Count loads", run: () => loads });
    if (loads === 1) register();`);
  await host.listed("shop__loads");
  await page.reload();
  while ((await host.tool("page_tools_list")).json().length > 0);
  const call = host.tool("shop__loads");
  await page.evaluate(() => void window.register());
  assert.equal((await call).json(), 2);
});

browserTest("tools are replaced, withdrawn and cancelled, and report and show images", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host, `
    window.toolkit = aiui.agentToolkit("app");
    const stale = toolkit.registerTool({ name: "version", description: "", run: () => 1 });
    window.withdraw = aiui.agentToolkit("app").registerTool({ name: "version", description: "", run: () => 2 });
    stale();
    toolkit.registerTool({ name: "slow", description: "", run: (_, { signal }) => new Promise(() => (signal.onabort = () => (window.aborted = true))) });
    toolkit.registerTool({ name: "fail", description: "", run() { throw Object.assign(new RangeError("locked"), { cart: 7 }); } });
    toolkit.registerTool({ name: "shot", description: "", run: () => new Blob([new Uint8Array([${[...PNG]}])], { type: "image/png" }) });
    toolkit.registerReporter("items", () => 3);
    toolkit.registerReporter("broken", () => { throw new Error("no data"); });`);
  await host.listed("app__report");
  assert.equal((await host.tool("app__version")).json(), 2);
  assert.deepEqual((await host.tool("app__report")).json(), { items: 3, broken: { error: "no data" } });
  assert.deepEqual((await host.tool("app__shot")).content, [{ type: "image", data: PNG.toString("base64"), mimeType: "image/png" }]);
  assert.match((await host.tool("app__fail")).text, /"cart":7,"name":"RangeError","message":"locked"/);
  assert.ok((await host.tool("page_tools_call", { name: "slow", timeoutMs: 50 })).isError);
  await page.waitForFunction(() => window.aborted);
  await page.evaluate(() => window.withdraw());
  await host.listed("app__version", false);
});

browserTest("the tab that was last in focus takes the call", async (t) => {
  const host = await startHost(t);
  const script = (name) => `window.toolkit = aiui.agentToolkit("app"); toolkit.registerTool({ name: "who", description: "", run: () => "${name}" });`;
  const pages = { first: await app(t, host, script("first")), second: await app(t, host, script("second")) };
  for (const [name, page] of [...Object.entries(pages), ["first", pages.first]]) {
    await page.waitForFunction(() => toolkit.state === "open");
    await page.evaluate((marker) => {
      dispatchEvent(new Event("focus"));
      toolkit.registerTool({ name: marker, description: "", run() {} });
    }, `after_${name}`);
    await host.listed(`app__after_${name}`);
    assert.equal((await host.tool("app__who")).json(), name);
    await page.evaluate((marker) => toolkit.unregisterTool(marker), `after_${name}`);
    await host.listed(`app__after_${name}`, false);
  }
});

browserTest("WebMCP tools are bridged", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const bridged = await page.evaluate(() => aiui.agentToolkit("web").bridgeWebMCP());
  if (!(await page.evaluate(() => "modelContext" in document))) return assert.equal(bridged, false), t.diagnostic("this Chromium has no WebMCP");
  await page.evaluate(async () => {
    const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
    window.registration = new AbortController();
    await document.modelContext.registerTool({ name: "double", description: "Double", inputSchema, execute: ({ n }) => ({ n: 2 * n }) }, window.registration);
    await document.modelContext.registerTool({ name: "greet", description: "Greet", execute: () => ({ content: [{ type: "text", text: "hello" }] }) });
  });
  await host.listed("web__greet");
  assert.deepEqual((await host.tool("web__double", { n: 21 })).json(), { n: 42 });
  assert.equal((await host.tool("web__greet")).text, "hello");
  assert.match((await host.tool("web__double")).text, /inputSchema/);
  await page.evaluate(() => window.registration.abort());
  await host.listed("web__double", false);
});

browserTest("two tabs converge, and a late third agrees", async (t) => {
  const host = await startHost(t);
  const join = (role) => app(t, host, `window.session = aiui.connectSession({ role: "${role}" }); session.onPublish("done", (who) => (window.heard = who));`);
  const tabs = [await join("a"), await join("b")];
  for (const tab of tabs) await tab.waitForFunction(() => session.peers().length === 2);
  await Promise.all(tabs.map((tab, n) => tab.evaluate(async (n) => {
    for (let i = 0; i < 200; i++) session.set("slot", `${n}:${i}`);
    session.set(`finished${n}`, true);
    await session.publish("done", n);
  }, n)));
  const late = await join("c");
  for (const [n, tab] of tabs.entries()) await tab.waitForFunction((other) => window.heard === other, 1 - n);
  await late.waitForFunction(() => session.get("finished0") && session.get("finished1"));
  const value = await late.evaluate(() => session.get("slot"));
  assert.match(value, /^[01]:199$/);
  for (const tab of tabs) await tab.waitForFunction((value) => session.get("slot") === value, value);
  assert.deepEqual(await late.evaluate(() => session.peers().map((peer) => peer.role)), ["a", "b", "c"]);
});

browserTest("pages outlive a restart of the server", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host, `
    window.states = [];
    window.session = aiui.connectSession({ role: "app" });
    session.onState((state) => states.push(state));
    session.set("kept", { n: 1 });
    aiui.agentToolkit("app").registerTool({ name: "ping", description: "", run: () => "pong" });
    window.client = await aiui.connectChannelClient();
    window.half = client.openThread();
    window.sent = await half.send({ text: "do NOT " });`);
  await page.waitForFunction(() => window.sent && session.state === "open");
  const asked = page.evaluate(() => aiui.ask("Still there?").catch(({ outcome, status }) => ({ outcome, status })));
  await host.prompt();
  await host.stop();
  assert.deepEqual(await asked, { outcome: "unanswered", status: "written" });
  await page.evaluate(() => session.set("offline", true));
  await host.start();

  await host.listed("app__ping");
  assert.equal((await host.tool("app__ping")).json(), "pong");
  const late = await app(t, host, "window.session = aiui.connectSession();");
  await late.waitForFunction(() => session.get("kept")?.n === 1 && session.get("offline"));
  assert.deepEqual(await page.evaluate(() => window.states), ["connecting", "open", "reconnecting", "open"]);
  const replies = await page.evaluate(async () => [await client.openThread().finish({ text: "fresh" }), await window.half.finish({ text: "delete" })]);
  assert.deepEqual(replies.map((reply) => reply.ok), [true, false]);
  assert.deepEqual(await host.remainingPrompts(), ["fresh"]);
});

browserTest("the example shop shares its cart, offers a tool and asks", async (t) => {
  const host = await startHost(t);
  const program = join(folder(t), "shop");
  execFileSync("go", ["build", "-o", program, "./examples/shop"], { cwd: root });
  const shop = spawn(program, ["-channel", host.url, "-port", "0"]);
  t.after(() => shop.kill());
  const url = String(await once(shop.stdout, "data")).trim();
  const [first, second] = [await visit(t, url), await visit(t, url)];
  await first.getByRole("button", { name: "Ask" }).click();
  const prompt = await host.prompt();
  await host.listed("shop__add_to_cart");
  assert.deepEqual((await host.tool("shop__add_to_cart", { tea: "sencha", count: 2 })).json(), { total: 16 });
  await host.reply(prompt, "That is €16.");
  await first.getByText("That is €16.").waitFor();
  for (const tab of [first, second]) await tab.getByText("2 × sencha: €16").waitFor();
});

// The client in a page on another port.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { app, browserTest } from "./browser.js";
import { PNG, startHost } from "./host.js";

/* global aiui, session, toolkit, client */

browserTest("text in chunks, and a screenshot, arrive", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const replies = await page.evaluate(
    async (png) => {
      const client = await aiui.connectChannelClient({ format: "text-concat" });
      const t = client.openThread();
      await t.send({ text: "Summarize " });
      const text = await t.finish({ text: "this repo." });
      const media = await aiui.connectChannelClient({ format: "screenshots", codec: aiui.rawCodec });
      return [text, await media.openThread().finish(new Uint8Array(png))];
    },
    [...PNG],
  );
  const [text, shot] = [await host.prompt(), await host.prompt()];
  assert.equal(text.content, "Summarize this repo.");
  assert.deepEqual(readFileSync(shot.meta.file_path), PNG);
  assert.deepEqual(
    replies.map((reply) => reply.promptId),
    [text.meta.prompt_id, shot.meta.prompt_id],
  );
});

browserTest("a screenshot and a question get an answer", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const screenshot = await page.screenshot();
  const asked = page.evaluate(
    async (bytes) => {
      getSelection().selectAllChildren(document.querySelector("#total"));
      const progress = (window.progress = []);
      const files = [new File([new Uint8Array(bytes)], 'é "1".png', { type: "image/png" })];
      const answer = await aiui.ask("Why is this misaligned?", {
        files,
        onProgress: ({ status, text }) => progress.push(text ?? status),
      });
      return { answer, progress };
    },
    [...screenshot],
  );
  const prompt = await host.prompt();
  const { page_url, page_title, selection, file_name, reply } = prompt.meta;
  assert.deepEqual(
    [prompt.content, page_url, page_title, selection, file_name, reply],
    ["Why is this misaligned?", page.url(), "Cart", "Total due", 'é "1".png', "expected"],
  );
  assert.deepEqual(readFileSync(prompt.meta.file_path), screenshot);
  await page.waitForFunction(() => window.progress.length > 0); // or the updates may begin at a later status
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
  const page = await app(
    t,
    host,
    `
    const loads = Number(sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1);
    window.register = () => aiui.agentToolkit("shop").registerTool({ name: "loads", description: "Count loads", run: () => loads });
    if (loads === 1) register();`,
  );
  await host.listed("shop__loads");
  await page.reload();
  while ((await host.tool("page_tools_list")).json().length > 0);
  const call = host.tool("shop__loads");
  await page.evaluate(() => void window.register());
  assert.equal((await call).json(), 2);
});

browserTest("tools are replaced, withdrawn and cancelled, and report and show images", async (t) => {
  const host = await startHost(t);
  const page = await app(
    t,
    host,
    `
    window.toolkit = aiui.agentToolkit("app");
    const stale = toolkit.registerTool({ name: "version", description: "", run: () => 1 });
    window.withdraw = aiui.agentToolkit("app").registerTool({ name: "version", description: "", run: () => 2 });
    stale();
    toolkit.registerTool({ name: "slow", description: "", run: (_, { signal }) => new Promise(() => (signal.onabort = () => (window.aborted = true))) });
    toolkit.registerTool({ name: "fail", description: "", run() { throw Object.assign(new RangeError("locked"), { cart: 7 }); } });
    toolkit.registerTool({ name: "shot", description: "", run: () => new Blob([new Uint8Array([${[...PNG]}])], { type: "image/png" }) });
    toolkit.registerReporter("items", () => 3);
    toolkit.registerReporter("broken", () => { throw new Error("no data"); });
    toolkit.registerReporter("big", () => 1n);
    toolkit.registerReporter("huge", () => "x".repeat(9 << 20));`,
  );
  await host.listed("app__report");
  assert.equal((await host.tool("app__version")).json(), 2);
  const { big, ...report } = (await host.tool("app__report")).json();
  assert.deepEqual(report, { items: 3, broken: { error: "no data" }, huge: { error: "its value is over 8 MiB" } });
  assert.match(big.error, /BigInt/);
  assert.deepEqual((await host.tool("app__shot")).content, [
    { type: "image", data: PNG.toString("base64"), mimeType: "image/png" },
  ]);
  assert.match((await host.tool("app__fail")).text, /"cart":7,"name":"RangeError","message":"locked"/);
  assert.ok((await host.tool("page_tools_call", { name: "slow", timeoutMs: 50 })).isError);
  await page.waitForFunction(() => window.aborted);
  await page.evaluate(() => window.withdraw());
  await host.listed("app__version", false);
});

browserTest("the tab that was last in focus takes the call", async (t) => {
  const host = await startHost(t);
  const script = (name) =>
    `window.toolkit = aiui.agentToolkit("app"); toolkit.registerTool({ name: "who", description: "", run: () => "${name}" });`;
  const pages = { first: await app(t, host, script("first")), second: await app(t, host, script("second")) };
  for (const [name, page] of [...Object.entries(pages), ["first", pages.first]]) {
    await page.waitForFunction(() => toolkit.state === "open");
    await page.evaluate((marker) => {
      dispatchEvent(new Event("focus"));
      window.withdraw = toolkit.registerTool({ name: marker, description: "", run() {} });
    }, `after_${name}`);
    await host.listed(`app__after_${name}`);
    assert.equal((await host.tool("app__who")).json(), name);
    await page.evaluate(() => window.withdraw());
    await host.listed(`app__after_${name}`, false);
  }
});

browserTest("a restart and a reload keep which tab had the focus", async (t) => {
  const host = await startHost(t);
  // The user is in the terminal, so no tab has the focus but for a moment.
  const script = (name) => `
    document.hasFocus = () => window.focused === true;
    window.toolkit = aiui.agentToolkit("app");
    for (const name of ["who", "${name}"]) toolkit.registerTool({ name, description: "", run: () => "${name}" });`;
  const pages = [await app(t, host, script("earlier")), await app(t, host, script("later"))];
  for (const page of pages) {
    await page.evaluate(() => {
      window.focused = true;
      dispatchEvent(new Event("focus"));
      window.focused = false;
    });
  }
  await host.stop();
  await host.start();
  for (const page of pages.toReversed()) {
    await page.reload();
    await page.waitForFunction(() => window.toolkit?.state === "open");
  }
  await host.tool("app__earlier"); // its result follows its focus on one socket
  assert.equal((await host.tool("app__who")).json(), "later");
});

browserTest("WebMCP tools are bridged", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const bridged = await page.evaluate(() => aiui.agentToolkit("web").bridgeWebMCP());
  if (!(await page.evaluate(() => "modelContext" in document)))
    return (assert.equal(bridged, false), t.diagnostic("this Chromium has no WebMCP"));
  await page.evaluate(async () => {
    const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
    window.registration = new AbortController();
    await document.modelContext.registerTool(
      { name: "double", description: "Double", inputSchema, execute: ({ n }) => ({ n: 2 * n }) },
      window.registration,
    );
    await document.modelContext.registerTool({
      name: "order",
      description: "Order",
      execute: () => "12345678901234567890",
    });
    await document.modelContext.registerTool({
      name: "post",
      description: "Post",
      execute: () => ({ content: ["a", "b"], id: 7 }),
    });
    await document.modelContext.registerTool({
      name: "greet",
      description: "Greet",
      execute: () => ({ content: [{ type: "text", text: "hello" }] }),
    });
  });
  await host.listed("web__greet");
  assert.deepEqual((await host.tool("web__double", { n: 21 })).json(), { n: 42 });
  assert.equal((await host.tool("web__greet")).text, "hello");
  assert.equal((await host.tool("web__order")).text, "12345678901234567890");
  assert.deepEqual((await host.tool("web__post")).json(), { content: ["a", "b"], id: 7 });
  assert.match((await host.tool("web__double")).text, /inputSchema/);
  await page.evaluate(() => window.registration.abort());
  await host.listed("web__double", false);
});

browserTest("two tabs converge, and a late third agrees", async (t) => {
  const host = await startHost(t);
  const join = (role) =>
    app(
      t,
      host,
      `window.session = aiui.connectSession({ role: "${role}" }); session.onPublish("done", (who) => (window.heard = who));`,
    );
  const tabs = [await join("a"), await join("b")];
  for (const tab of tabs) await tab.waitForFunction(() => session.peers().length === 2);
  await Promise.all(
    tabs.map((tab, n) =>
      tab.evaluate(async (n) => {
        for (let i = 0; i < 200; i++) session.set("slot", `${n}:${i}`);
        session.set(`finished${n}`, true);
        await session.publish("done", n);
      }, n),
    ),
  );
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
  const page = await app(
    t,
    host,
    `
    window.states = [];
    window.session = aiui.connectSession({ role: "app" });
    session.onState((state) => states.push(state));
    session.set("kept", { n: 1 });
    aiui.agentToolkit("app").registerTool({ name: "ping", description: "", run: () => "pong" });
    window.client = await aiui.connectChannelClient();
    window.half = client.openThread();
    window.sent = await half.send({ text: "do NOT " });`,
  );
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
  const replies = await page.evaluate(async () => [
    await client.openThread().finish({ text: "fresh" }),
    await window.half.finish({ text: "delete" }),
  ]);
  assert.deepEqual(
    replies.map((reply) => reply.ok),
    [true, false],
  );
  assert.deepEqual(await host.remainingPrompts(), ["fresh"]);
});

browserTest("a stopped recorder is refused, and one that ask started ends with it", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const outcomes = await page.evaluate(async () => {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    const next = (recorder, type) => new Promise((resolve) => recorder.addEventListener(type, resolve));
    const used = new MediaRecorder(stream);
    used.start();
    await next(used, "start");
    used.stop();
    await next(used, "stop");
    const refused = await aiui.ask("used", { files: [used] }).catch((error) => error);
    const fresh = new MediaRecorder(stream, { mimeType: "audio/webm;codecs=opus", audioBitsPerSecond: 32_000 });
    const caller = new AbortController();
    const asked = aiui.ask("fresh", { files: [fresh], signal: caller.signal }).catch((error) => error);
    await Promise.race([asked, next(fresh, "dataavailable")]);
    caller.abort();
    const { name, outcome } = await asked;
    return [refused.outcome, /already stopped/.test(refused.message), used.state, name, outcome, fresh.state];
  });
  assert.deepEqual(outcomes, ["not-sent", true, "inactive", "AbortError", "not-sent", "inactive"]);
  assert.deepEqual(await host.remainingPrompts(), []);
});

browserTest("context adds to the page's own, meta replaces it, and an unknown key is named", async (t) => {
  const host = await startHost(t);
  const page = await app(t, host);
  const metaOf = async (options) => {
    await page.evaluate((options) => void aiui.ask("Why?", options).catch(() => {}), options);
    const { page_title, selection, selection_source, source_root } = (await host.prompt()).meta;
    return [page_title, selection, selection_source, source_root];
  };
  await page.evaluate(() => getSelection().selectAllChildren(document.querySelector("#total")));
  assert.deepEqual(await metaOf({ context: { selection: { sourceLoc: "Cart.tsx:9" }, source: { root: "/app" } } }), [
    "Cart",
    "Total due",
    "Cart.tsx:9",
    "/app",
  ]);
  assert.deepEqual(await metaOf({ meta: { selection: { sourceLoc: "Cart.tsx:9" } } }), [
    undefined,
    undefined,
    "Cart.tsx:9",
    undefined,
  ]);
  const warned = page.waitForEvent("console", (message) => message.type() === "warning");
  assert.deepEqual(await metaOf({ meta: { source: { root: "/app" }, ticket: 7 } }), [
    undefined,
    undefined,
    undefined,
    "/app",
  ]);
  assert.match((await warned).text(), /will not get ticket/);
});

browserTest("the tool list follows pushState", async (t) => {
  const host = await startHost(t);
  const page = await app(
    t,
    host,
    `window.toolkit = aiui.agentToolkit("app"); toolkit.registerTool({ name: "ping", description: "", run: () => "pong" });`,
  );
  await host.listed("app__ping");
  await page.evaluate(() => history.pushState(null, "", "/checkout"));
  await host.tool("app__ping"); // its result follows the declaration on one socket
  assert.equal((await host.tool("page_tools_list")).json()[0].url, page.url());
});

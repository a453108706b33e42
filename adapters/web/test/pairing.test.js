// A private server: how the console, an app's page and a Node program get in, and what each says if it cannot.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { ask, connectChannelClient, follow } from "../client/dist/client.js";
import { browserTest, site, visit } from "./browser.js";
import { attach, button, connected, PUT_BACK, send, textFile } from "./console.js";
import { PNG, startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { pairingLink } from "./pairing.js";

/* global aiui */

const privateHost = (t) => startHost(t, undefined, ["--private"]);
const keyOf = (host, name) => readFileSync(join(host.cache, "keys", name), "utf8");
const banner = (page, text) => page.locator(".banner", { hasText: text }).waitFor();

browserTest("a console that is not paired says how, and a link pairs it until the server restarts", async (t) => {
  const host = await privateHost(t);
  const page = await visit(t, host.url);
  await banner(page, `This page is not paired; to pair it, run "aiui-claude-channel open" in the project's folder.`);
  assert.equal(await page.locator(".connection").textContent(), "Not paired");
  await send(page, "too early");
  await page.locator(".exchange").getByText("this page is not paired").waitFor();

  const link = await pairingLink(host);
  await page.goto(link); // only the fragment changes
  await connected(page);
  assert.equal(page.url(), `${host.url}/`);
  await page.reload();
  await connected(page);
  await button(page, PUT_BACK).click();
  await page.keyboard.press("Enter");
  assert.equal((await host.prompt()).content, "too early");
  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  assert.ok(["send", "approve"].every((name) => !kept.includes(keyOf(host, name).trim())));
  assert.deepEqual(await page.context().cookies(), []);

  await banner(await visit(t, link), "The pairing code was used already");
  await host.stop();
  await host.start();
  await banner(page, "The server has restarted since this page was paired");
  await (await page.context().newPage()).goto(await pairingLink(host));
  await connected(page);
});

browserTest("a paired console has its pictures, files, tools and log", async (t) => {
  const host = await privateHost(t);
  const page = await visit(t, await pairingLink(host));
  await attach(
    page,
    { name: "shot.png", mimeType: "image/png", buffer: PNG },
    textFile("page.html", "<!doctype html><script>alert(1)</script>"),
  );
  await send(page, "Look");
  await host.reply(await host.prompt(), "Seen it");
  await page.locator(".answer").waitFor();
  await page.waitForFunction(() => document.querySelector(".exchange img")?.naturalWidth > 0);

  const downloaded = page.waitForEvent("download");
  await button(page, "page.html").click();
  assert.equal(readFileSync(await (await downloaded).path(), "utf8"), "<!doctype html><script>alert(1)</script>");
  // Opened in a tab, it is a download too, and no page of the console's origin.
  const url = await page.getByRole("link", { name: "page.html" }).getAttribute("href");
  const again = page.waitForEvent("download");
  await page.evaluate((href) => location.assign(href), url);
  await again;

  await button(page, "Show log").click();
  await page.getByText("prompt answered").waitFor();
});

browserTest("a console under an allowed host says how to pair it there", async (t) => {
  const host = await startHost(t, undefined, ["--allow-host", "app.test"]);
  const address = `http://app.test:${host.port}`;
  const page = await visit(t, address);
  await banner(page, `run "aiui-claude-channel open --host ${address}"`);
  await page.goto(await pairingLink(host, "--host", address));
  await connected(page);
  await send(page, "From afar");
  await host.reply(await host.prompt(), "Heard");
  await page.locator(".own .answer").waitFor();
});

browserTest("an app's page says how to pair it, and once paired can send and do no more", async (t) => {
  const host = await startHost(t, undefined, ["--private", "--approvals"]);
  const url = await site(
    t,
    `<title>Cart</title><script type="module">import * as aiui from "${host.url}/client.js"; window.aiui = aiui;</script>`,
  );
  const stranger = await visit(t, url);
  const reason = await stranger.evaluate(() => new Promise((onOffline) => aiui.agentToolkit("app", { onOffline })));
  assert.equal(
    reason,
    `no connection to ${host.url}: this page is not paired; to pair it, run "aiui-claude-channel open ${url.slice(0, -1)}" in the project's folder`,
  );

  // The page makes no call at first, and is paired all the same.
  const page = await visit(t, await pairingLink(host, `${url}#/cart`));
  await page.waitForFunction(() => localStorage.length === 1);
  assert.equal(page.url(), `${url}#/cart`);
  await page.reload();
  const answer = page.evaluate(() => aiui.ask("Why?"));
  const prompt = await host.prompt();
  await host.reply(prompt, "Because.");
  assert.deepEqual(
    [await answer, await page.evaluate((id) => aiui.follow(id), prompt.meta.prompt_id)],
    ["Because.", "Because."],
  );
  await page.evaluate(() => aiui.agentToolkit("app").registerTool({ name: "look", description: "Look", run() {} }));
  await host.listed("app__look");
  const status = await page.evaluate(
    async (address) =>
      (await fetch(address, { headers: { Authorization: `Bearer ${localStorage.getItem(localStorage.key(0))}` } }))
        .status,
    `${host.url}/approvals`,
  );
  assert.equal(status, 403);
});

browserTest(
  "the overlay says how to pair it, and once paired only points to the console for a permission",
  async (t) => {
    const host = await startHost(t, undefined, ["--private", "--approvals"]);
    const url = await site(t, `<title>Shop</title><script src="${host.url}/overlay.js"></script>`);
    const page = await visit(t, url);
    await page.locator("aiui-overlay .launcher[data-offline]").waitFor();
    await overlay.justType(page);
    const panel = overlay.panel(page);
    await panel.getByText(`run "aiui-claude-channel open ${url.slice(0, -1)}"`).waitFor();

    await page.goto(await pairingLink(host, url));
    await panel.getByRole("link", { name: "Open the console" }).waitFor();
    const prompt = await overlay.send(page, host, "Fix it.");
    assert.doesNotMatch(JSON.stringify(prompt), /aiui-pair/);
    await host.beginTurn(prompt);
    const hook = host.hook("PermissionRequest", { tool_name: "Bash", tool_input: '{"command":"a secret"}' });
    const line = panel.getByRole("status").filter({ hasText: "Claude is waiting for permission to use Bash" });
    assert.equal(await line.getByRole("link").getAttribute("href"), `${host.url}/`);
    assert.doesNotMatch(await panel.textContent(), /a secret|Allow/);
    await host.hook("Stop", { last_assistant_message: "Done." });
    await hook;
  },
);

test("a Node program gets in with the key as its file has it, and is told what is wrong without it", async (t) => {
  const host = await privateHost(t);
  const server = { url: host.url, WebSocket };
  const key = keyOf(host, "send");
  const answer = ask("Why?", { ...server, key: `${key}\r\n` });
  const prompt = await host.prompt();
  await host.reply(prompt, "Because.");
  assert.deepEqual([await answer, await follow(prompt.meta.prompt_id, { ...server, key })], ["Because.", "Because."]);

  await assert.rejects(connectChannelClient(server), /the server is private; give \{ key \}/);
  await assert.rejects(connectChannelClient({ ...server, key: "wrong" }), /does not accept this key/);
  await assert.rejects(follow(prompt.meta.prompt_id, server), /this server is private/);
  for (const call of [ask, follow])
    await assert.rejects(call("x", { ...server, key: join(host.cache, "keys", "send") }), /this is no key/);
});

// The console: a prompt's way, what is shown of others' prompts, and the panels.
import assert from "node:assert/strict";
import { app, browserTest, site, visit } from "./browser.js";
import { attach, button, connected, exchange, field, hasFocus, openConsole, send } from "./console.js";
import { PNG, startHost } from "./host.js";

const pictureLoaded = (page) => page.waitForFunction(() => document.querySelector(".exchange img")?.naturalWidth > 0);

/** A headless browser never hides a tab. */
const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
const titled = (page, pattern) =>
  page.waitForFunction((source) => new RegExp(source).test(document.title), pattern.source);

browserTest("a prompt typed with the keyboard moves through its statuses, and its log is one click away", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await page.getByText("Ask your Claude Code session").waitFor();
  const other = await host.post("someone else's");
  await page.keyboard.type("first line");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("second line");
  await page.keyboard.press("Enter");
  const prompt = await host.prompt();
  assert.equal(prompt.content, "first line\nsecond line");
  const own = exchange(page, "first line");
  await own.getByText("Sent", { exact: true }).waitFor();
  await host.reply(prompt, "reading", false);
  await own.getByText("Seen").waitFor();
  await host.reply(prompt, "done");
  await own.getByText("Answered").waitFor();
  assert.deepEqual(await own.locator(".markdown").allTextContents(), ["reading", "done"]);

  await button(own, "Show log").click();
  const log = page.getByRole("group", { name: "Log lines" });
  await log.getByText("prompt answered").waitFor();
  assert.ok(!(await log.textContent()).includes(other.meta.prompt_id));
  await host.reply(prompt, "corrected");
  await log.getByText("bytes=9").waitFor();
  await button(page, "Show all").click();
  await log.getByText(other.meta.prompt_id).waitFor();
});

browserTest("scripts' and pages' prompts appear as they come, with their sender and pictures", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await host.post("from a script");
  const shop = await app(
    t,
    host,
    `aiui.ask("from a page", { files: [new File([Uint8Array.of(${[...PNG]})], "shot.png", { type: "image/png" })] }).catch(() => {})`,
  );
  await host.prompt();
  await send(page, "from here");
  await exchange(page, "from here").getByText("Sent", { exact: true }).waitFor();
  assert.deepEqual(await page.locator(".exchange > .byline .sender").allTextContents(), ["Script", "Cart", "You"]);
  assert.equal(await page.locator(".origin").textContent(), new URL(shop.url()).host);
  await pictureLoaded(page);
});

browserTest("after a reload, and after a restart, the prompt is there and gets its notes and answer", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await send(page, "Why?");
  const prompt = await host.prompt();
  await host.reply(prompt, "first note", false);
  await page.getByText("first note").waitFor();
  await page.reload();
  await host.reply(prompt, "second note", false);
  await host.reply(prompt, "Because.");
  const whole = async () => {
    await page.locator(".answer").waitFor();
    assert.deepEqual(await page.locator(".prompt, .markdown").allTextContents(), [
      "Why?",
      "first note",
      "second note",
      "Because.",
    ]);
  };
  await whole();
  await host.stop();
  await host.start();
  await page.reload();
  await whole();
});

browserTest("an answer is shown however late it comes, even from the server's next run", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, "about:blank");
  await page.clock.install();
  await page.goto(host.url);
  await send(page, "slow");
  await send(page, "slower");
  const [slow, slower] = [await host.prompt(), await host.prompt()];
  await page.locator('[data-status="written"]').nth(1).waitFor();
  await page.clock.fastForward("11:00");
  await page.getByRole("timer").getByText("11 min").first().waitFor();
  assert.equal(await page.locator(".exchange .problem").count(), 0);
  await host.reply(slow, "after eleven minutes");
  await page.locator(".answer", { hasText: "after eleven minutes" }).waitFor();

  await host.stop();
  await exchange(page, "slower").getByText("The server stopped before an answer came").waitFor();
  await host.start();
  await host.reply(slower, "after a restart");
  await page.locator(".answer", { hasText: "after a restart" }).waitFor();
  assert.equal(await page.locator(".exchange .problem").count(), 0);
});

browserTest("it says what Claude is doing, and a hidden tab's title says what waits", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  const prompt = await host.post("Run it");
  await host.beginTurn(prompt);
  await page.getByText("Claude is working").waitFor();
  await setHidden(page, true);
  await host.hook("PermissionRequest", { tool_name: "Bash" });
  await page.getByText("Claude is waiting for permission to use Bash").waitFor();
  await titled(page, /^● Permission needed/);
  await host.hook("Stop", { last_assistant_message: "It ran." });
  await page.getByText("Claude is idle").waitFor();
  await titled(page, /^● New answer/);
  await setHidden(page, false);
  await titled(page, /^aiui-\w+ · aiui console$/);
});

browserTest("the panels are closed at first, show what pages offer as text, and give the focus back", async (t) => {
  const host = await startHost(t);
  const markup = (where) => `<img src=x onerror=alert(1)><b>${where}</b>`;
  await app(
    t,
    host,
    `
    document.title = "${markup("title")}";
    aiui.agentToolkit("app").registerTool({ name: "${markup("tool")}", description: "${markup("description")}", run() {} });
    aiui.connectSession({ label: "${markup("tab")}" }).set("${markup("slot")}", "${markup("value")}");
    (await aiui.connectChannelClient()).openThread("${markup("thread")}").finish();
    aiui.ask("${markup("prompt")}").catch(() => {});`,
  );
  const prompt = await host.prompt();
  await host.reply(prompt, markup("note"), false);
  await host.reply(prompt, markup("reply"));
  const page = await openConsole(t, host);
  const showsAsText = async (...places) => {
    for (const where of places) await page.getByText(markup(where)).first().waitFor();
    assert.equal(await page.locator("b, :is(main, aside) img").count(), 0);
  };
  await showsAsText("title", "prompt", "note", "reply");
  assert.equal(await page.locator("aside").count(), 0);
  await button(page, "Pages").click();
  await showsAsText("tool", "description", "tab", "slot", "value");
  await button(page, "Log").click();
  await showsAsText("thread");
  await page.keyboard.press("Escape");
  await page.locator('header button:focus[aria-expanded="false"]', { hasText: "Log" }).waitFor();
});

browserTest("a stored file is never active, and no other page can load it", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  const active = (name, mimeType, content) => ({ name, mimeType, buffer: Buffer.from(content) });
  await attach(
    page,
    { name: "shot.png", mimeType: "image/png", buffer: PNG },
    active("page.html", "text/html", "<!doctype html><script>alert(1)</script>"),
    active("drawing.svg", "image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'),
  );
  await send(page, "Look");
  await page.getByText("Sent", { exact: true }).waitFor();
  const [picture, ...others] = await page
    .locator(".exchange .files a")
    .evaluateAll((links) => links.map(({ href }) => href));
  assert.equal(others.length, 2);
  for (const url of others) {
    const { headers } = await fetch(url);
    assert.deepEqual(
      [headers.get("content-type"), headers.get("content-disposition").split(";")[0]],
      ["application/octet-stream", "attachment"],
    );
    assert.match(headers.get("content-security-policy"), /sandbox/);
  }
  await pictureLoaded(page);

  const other = await visit(t, await site(t, `<img src="${picture}">`));
  assert.equal(await other.locator("img").evaluate(({ naturalWidth }) => naturalWidth), 0);
  assert.equal(await other.evaluate(async (url) => (await fetch(url)).status, picture), 403);
});

browserTest("other pages can neither frame the console nor read its log", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, `${await site(t, `<iframe src="${host.url}"></iframe>`)}framing`);
  assert.equal(await page.frames()[1].locator(".composer").count(), 0);
  const statusOf = (path) => page.evaluate(async (url) => (await fetch(url)).status, host.url + path);
  const paths = ["/health", "/console/log", "/console/log/search?prompt=p", "/console/tools"];
  assert.deepEqual(await Promise.all(paths.map(statusOf)), [200, 403, 403, 403]);
});

browserTest("a console that was open through a restart catches up, and its composer keeps the focus", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await host.reply(await host.post("before"), "one");
  await page.locator(".answer").waitFor();
  await host.stop("SIGKILL");
  await page.getByText("The server has stopped").waitFor();
  await host.start();
  await host.reply(await host.post("after"), "two");
  await connected(page);
  await exchange(page, "after").locator(".answer").waitFor();
  assert.ok(await hasFocus(field(page)));
});

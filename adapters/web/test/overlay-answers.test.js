// The conversation in the page, through reloads and outages.
import assert from "node:assert/strict";
import axe from "axe-core";
import { browserTest, site, visit } from "./browser.js";
import { startHost } from "./host.js";
import { chips, composer, justType, launcher, overlaid, panel, pick, picker, pictureChip, send } from "./overlay.js";
import { pairingLink } from "./pairing.js";
import { speak, speechTest } from "./recogniser.js";

const shows = (page, text) => panel(page).locator(":is(.rows, .dock)").getByText(text).first().waitFor();

browserTest("a draft, its picks and its picture outlive a reload, and are sent once", async (t) => {
  const { host, page } = await overlaid(t, "<p>Total</p>");
  await pick(page, page.getByText("Total"));
  await pictureChip(page).waitFor();
  await page.keyboard.type("Make it");
  await page.evaluate(async () => {
    // A read waits for the write before it, so the picture is stored by the end of this.
    const done = (request) =>
      new Promise((resolve) => Object.assign(request, { onsuccess: () => resolve(request.result) }));
    await done((await done(indexedDB.open("aiui-drafts"))).transaction("files").objectStore("files").count());
  });
  await page.reload();
  await pictureChip(page).waitFor();
  await page.locator("aiui-overlay .mark").waitFor();
  await page.keyboard.type(" bold.");
  await panel(page).getByRole("button", { name: "Send" }).dblclick();
  const { content, meta } = await host.prompt();
  assert.match(content, /^Make it bold\.\n[^]*text: "Total"/);
  assert.equal(meta.file_name, "page.png");
  await shows(page, "Sent");
  assert.deepEqual(await host.remainingPrompts(), []);
  await page.reload();
  await shows(page, "Make it bold.");
  assert.deepEqual(
    [await composer(page).inputValue(), await chips(page).locator("b").allTextContents()],
    ["", ["Page"]],
  );
});

browserTest("status, activity, notes and the answer show, across reloads", async (t) => {
  const { host, page } = await overlaid(t, "<p>Total</p>");
  await justType(page);
  const prompt = await send(page, host, "Fix it.");
  await host.beginTurn(prompt);
  await host.reply(prompt, "Reading the styles.", false);
  await page.reload();
  for (const text of ["Fix it.", "Seen", "Reading the styles.", "Claude is working"]) await shows(page, text);
  await host.hook("PermissionRequest", { tool_name: "Edit" });
  await shows(page, "Claude is waiting for permission to use Edit");
  assert.equal(await panel(page).getByRole("status").getByRole("link").getAttribute("href"), `${host.url}/`);

  // With the panel closed, the button tells.
  await panel(page).getByRole("button", { name: "Close" }).click();
  await page.getByTitle("Claude is waiting for you").waitFor();
  await page.reload();
  await host.hook("Stop", { last_assistant_message: "It is bold now." });
  await page.getByTitle("Claude has finished").click();
  await shows(page, "It is bold now.");

  // Once all is read and closed, a page loads only the small script.
  await panel(page).getByRole("button", { name: "Close" }).click();
  await page.reload();
  await page.locator("aiui-overlay .launcher:not([data-offline])").waitFor();
  assert.deepEqual(
    await page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .filter((name) => name.includes(".js")),
    ),
    [`${host.url}/overlay.js`],
  );
});

browserTest("with the server away it says so, keeps the draft, and heals", async (t) => {
  const { host, page } = await overlaid(t, "<p>Total</p>");
  await pick(page, page.getByText("Total"));
  await host.stop();
  await shows(page, "the server is not running");
  await composer(page).fill("Still there?");
  await composer(page).press("Enter");
  await shows(page, "Not sent");
  await host.start();
  await panel(page).getByText("Not sent").waitFor({ state: "detached" });
  const { content, picks } = await send(page, host);
  assert.deepEqual([content.split("\n")[0], picks.length], ["Still there?", 1]);
});

browserTest("the console's bookmarklet starts the overlay on any page, once", async (t) => {
  const host = await startHost(t);
  const consolePage = await visit(t, host.url);
  await consolePage.getByRole("button", { name: "Pages" }).click();
  const bookmarklet = await consolePage.getByRole("link", { name: "Ask Claude" }).getAttribute("href");
  const page = await visit(t, await site(t, "<p>Total</p>"));
  const use = () => page.evaluate((url) => location.assign(url), bookmarklet);
  await use();
  await picker(page).waitFor();
  await page.keyboard.press("Escape");
  await use();
  await picker(page).click({ position: { x: 15, y: 22 } });
  assert.equal((await send(page, host, "Why?")).picks[0].text, '"Total"');
  assert.equal(await page.locator("aiui-overlay").count(), 1);
});

speechTest(
  "closing the panel ends a dictation, whose words wait in the composer",
  "echo make it bold",
  async (t, host) => {
    const page = await visit(t, await site(t, `<script src="${host.url}/overlay.js"></script>`));
    await justType(page);
    await speak(page);
    await page.keyboard.press("Escape");
    await page.waitForFunction(() => document.querySelector("aiui-overlay").shadowRoot.querySelector("textarea").value);
    await launcher(page).click();
    assert.match((await send(page, host)).content, /^make it bold\n/);
  },
);

browserTest("under --private it says how to pair, and works once paired", async (t) => {
  const host = await startHost(t, undefined, ["--private"]);
  const url = await site(t, `<script src="${host.url}/overlay.js"></script>`);
  const page = await visit(t, url);
  await justType(page);
  await shows(page, `aiui-claude-channel open ${url.slice(0, -1)}`);
  await page.goto(await pairingLink(host, url));
  await panel(page).getByRole("link", { name: "Open the console" }).waitFor();
  const prompt = await send(page, host, "Paired?");
  assert.equal(prompt.meta.page_url, url);
  await host.reply(prompt, "It is.");
  await shows(page, "It is.");
});

browserTest("a page of a refused origin is told how to be let in", async (t) => {
  const host = await startHost(t);
  const url = (await site(t, `<script src="${host.url}/overlay.js"></script>`)).replace("localhost", "app.test");
  const page = await visit(t, url);
  await launcher(page).click();
  await page.getByText(`--allow-origin ${url.slice(0, -1)}`).waitFor();
});

browserTest("at 360 px all of the composer is in view, and axe finds no fault", async (t) => {
  const { host, page } = await overlaid(t, "<main><h1>Total</h1></main><script>console.error('Oops')</script>", {
    viewport: { width: 360, height: 560 },
  });
  await justType(page);
  await host.reply(await send(page, host, "Why?"), "Because.\n\n".repeat(30));
  await pick(page, page.getByText("Total"));
  await pictureChip(page).click();
  await composer(page).fill("A line.\n".repeat(20));
  const { x, y, width, height } = await panel(page).getByRole("button", { name: "Send" }).boundingBox();
  assert.ok(x + width <= 352 && y + height <= 552, `the button is at ${x},${y}`);
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run("aiui-overlay"));
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
  }
});

browserTest("the conversation stays at its end while chips come and go under it", async (t) => {
  const { host, page } = await overlaid(t, "<p>Total</p>");
  for (const round of [1, 2, 3, 4]) {
    await pick(page, page.getByText("Total", { exact: true }));
    await host.reply(await send(page, host, `Question ${round}`), `Answer ${round}`);
    await shows(page, `Answer ${round}`);
    const hidden = await panel(page)
      .getByRole("region", { name: "Conversation" })
      .evaluate(({ scrollHeight, scrollTop, clientHeight }) => Math.round(scrollHeight - scrollTop - clientHeight));
    assert.deepEqual([round, hidden], [round, 0]);
  }
});

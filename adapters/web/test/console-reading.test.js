// Reading in the console: Markdown, scrolling, and the accessibility check.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import {
  assertAccessible,
  assertFitsWindow,
  attach,
  button,
  exchange,
  fillHistory,
  inSight,
  openConsole,
  PHONE,
  send,
  textFile,
} from "./console.js";
import { startHost } from "./host.js";
import { playScene } from "./scene.js";

const LONG_ANSWER = Array.from({ length: 80 }, (_, i) => `Paragraph ${i + 1}.`).join("\n\n");
const shown = (page, text) => page.locator(".exchange").getByText(text, { exact: true });

browserTest("an answer is Markdown, with code to copy, and loads nothing from elsewhere", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host, { viewport: PHONE, permissions: ["clipboard-read", "clipboard-write"] });
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const code = `if (a < b && c) {\n\treturn "${"wide ".repeat(40)}";\n}`;
  await host.reply(
    await host.post("x".repeat(300)),
    [
      `\`\`\`js\n${code}\n\`\`\``,
      `| Name | ${"Wide".repeat(30)} |\n|---|--:|\n| tea | 8 |`,
      "[docs](https://example.com/docs)",
      `![chart](${host.url}/chart.png)`,
    ].join("\n\n"),
  );
  await button(page, "Copy code").click();
  await button(page, "Copied").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), code);
  assert.match(
    await page.locator("pre code").evaluate((element) => getComputedStyle(element).fontFamily),
    /monospace$/,
  );
  assert.deepEqual(await page.getByRole("cell").allTextContents(), ["tea", "8"]);
  assert.equal(await page.getByRole("link", { name: "docs" }).getAttribute("target"), "_blank");
  assert.deepEqual(
    requested.filter((url) => url.includes("chart.png")),
    [],
  );
  await assertFitsWindow(page);
});

browserTest("a long answer opens at its start, after a reload too", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await fillHistory(host, 10);
  await send(page, "Explain");
  await host.reply(await host.prompt(), LONG_ANSWER);
  await inSight(shown(page, "Paragraph 1."));
  await page.reload();
  await inSight(shown(page, "Paragraph 1."));
  await button(page, "Jump to the latest").click();
  await inSight(shown(page, "Paragraph 80."));
});

browserTest("a reload keeps the place in a long answer, at its end too, and however far back it is", async (t) => {
  const host = await startHost(t);
  await host.reply(await host.post("Explain"), LONG_ANSWER);
  const page = await openConsole(t, host);
  async function staysThroughReload(text) {
    const { y } = await shown(page, text).boundingBox();
    await page.reload();
    await inSight(shown(page, text));
    assert.ok(Math.abs((await shown(page, text).boundingBox()).y - y) < 2);
  }
  await button(page, "Jump to the latest").click();
  await inSight(shown(page, "Paragraph 80."));
  await staysThroughReload("Paragraph 80.");
  await shown(page, "Paragraph 40.").scrollIntoViewIfNeeded();
  await button(page, "Jump to the latest").waitFor();
  await staysThroughReload("Paragraph 40.");
  await fillHistory(host, 120);
  await button(page, "120 new answers").waitFor();
  await staysThroughReload("Paragraph 40.");
});

browserTest("an answer that arrives out of view has a cue, and does not move the view", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  const early = await host.post("early");
  await fillHistory(host, 15);
  const late = await host.post("late");
  await inSight(shown(page, "late"));

  await host.reply(early, "above");
  await button(page, "New answer").click();
  await inSight(shown(page, "above"));

  const before = await shown(page, "above").boundingBox();
  await host.reply(late, "below");
  await button(page, "New answer").waitFor();
  assert.deepEqual(await shown(page, "above").boundingBox(), before);
  await button(page, "New answer").click();
  await inSight(shown(page, "below"));
  await button(page, "New answer").waitFor({ state: "detached" });
});

browserTest("older prompts come on scrolling up, in order, and only some are drawn", async (t) => {
  const host = await startHost(t);
  await fillHistory(host, 260);
  const page = await openConsole(t, host);
  await inSight(shown(page, "answer 260"));
  const drawn = async () => (await page.locator(".prompt").allTextContents()).map((text) => Number(text.split(" ")[1]));
  let numbers = await drawn();
  assert.ok(numbers[0] > 1);
  while (numbers[0] > 1) {
    // A page of older prompts may arrive at any moment, so the top one is read together with the scroll.
    const top = await page.locator(".scroller").evaluate((view) => {
      view.scrollBy({ top: -1e6 });
      return Number(view.querySelector(".prompt").textContent.split(" ")[1]);
    });
    await shown(page, `question ${top - 1}`).waitFor({ state: "attached" });
    await inSight(shown(page, `question ${top}`)); // what was at the top has stayed there
    numbers = await drawn();
    assert.deepEqual(
      numbers,
      numbers.map((_, index) => numbers[0] + index),
    );
    assert.ok(numbers.length < 100);
  }
  await send(page, "new");
  await inSight(shown(page, "new"));
});

browserTest("a long prompt is folded until it is asked for", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await host.post(Array.from({ length: 200 }, (_, i) => `line ${i + 1}`).join("\n"));
  await button(page, "Show more").waitFor();
  assert.equal(await exchange(page, "line 200").count(), 0);
  await button(page, "Show more").click();
  await exchange(page, "line 200").waitFor();
  await inSight(page.locator(".prompt"));
});

for (const viewport of [{ width: 1280, height: 1100 }, PHONE]) {
  browserTest(`axe finds no serious violation at ${viewport.width} px, in either scheme`, async (t) => {
    const host = await startHost(t);
    const page = await playScene(t, host, { viewport, reducedMotion: "reduce" });
    await host.hook("PermissionRequest", { tool_name: "Bash" });
    await attach(page, textFile("notes.txt"));
    await assertAccessible(page, "the conversation");
    for (const [panel, text] of [
      ["Pages", "add_to_cart"],
      ["Log", "prompt written"],
    ]) {
      await button(page, panel).click();
      await page.getByText(text).first().waitFor();
      await assertAccessible(page, panel);
    }
    await button(page, "Close").click();
    await host.stop();
    await send(page, "Hello?");
    await page.getByText("Not sent").waitFor();
    await assertAccessible(page, "a stopped server");
  });
}

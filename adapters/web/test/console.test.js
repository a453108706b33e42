import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { app, browserTest, site, visit } from "./browser.js";
import { PNG, startHost } from "./host.js";

async function openConsole(t, host, options) {
  const page = await visit(t, host.url, options);
  await page.getByText("Connected", { exact: true }).waitFor();
  return page;
}

browserTest("a prompt typed with the keyboard moves through its statuses, and its log is one click away", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await fetch(`${host.url}/prompt`, { method: "POST", body: "someone else's" });
  const other = await host.prompt();
  await page.keyboard.type("first line");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("second line");
  await page.keyboard.press("Enter");
  const prompt = await host.prompt();
  assert.equal(prompt.content, "first line\nsecond line");
  await page.locator('[data-status="written"]').waitFor();
  await host.reply(prompt, "reading", false);
  await page.locator('[data-status="seen"]').waitFor();
  await host.reply(prompt, "done");
  assert.equal(await page.locator(".answer").textContent(), "done");

  const log = page.locator("#log-lines");
  await log.getByText("prompt answered").waitFor();
  assert.ok((await log.textContent()).includes(other.meta.prompt_id));
  await page.getByRole("button", { name: "Show log" }).click();
  const lines = await log.locator("li").allTextContents();
  assert.ok(lines.length >= 3 && lines.every((line) => line.includes(prompt.meta.prompt_id)), lines.join("\n"));
});

browserTest("files are picked, pasted, dropped, captured and recorded", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await page.locator("#picker").setInputFiles([{ name: "picked.png", mimeType: "image/png", buffer: PNG }, { name: "wrong.txt", mimeType: "text/plain", buffer: PNG }]);
  await page.getByRole("button", { name: "Remove wrong.txt" }).click();
  await page.evaluate(() => {
    const holding = (name) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([name], name, { type: "text/plain" }));
      return transfer;
    };
    document.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("pasted.txt") }));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("dropped.txt") }));
  });
  await page.getByRole("button", { name: "Capture" }).click();
  await page.getByText("screen.png").waitFor();
  await page.getByRole("button", { name: "Record" }).click();
  await page.getByRole("button", { name: "Stop" }).waitFor();
  await page.getByRole("button", { name: "Send" }).click();
  const { meta } = await host.prompt();
  assert.deepEqual(["", "_2", "_3", "_4"].map((n) => meta[`file_name${n}`]), ["picked.png", "pasted.txt", "dropped.txt", "screen.png"]);
  assert.match(meta.file_name_5, /^recording\./);
  assert.deepEqual([readFileSync(meta.file_path), readFileSync(meta.file_path_3, "utf8"), meta.file_type_4], [PNG, "dropped.txt", "image/png"]);
});

browserTest("markup in a prompt, reply, tool, slot, tab and log line stays text", async (t) => {
  const host = await startHost(t);
  const markup = (where) => `<img src=x onerror=alert(1)><b>${where}</b>`;
  await app(t, host, `
    aiui.agentToolkit("app").registerTool({ name: "${markup("tool")}", description: "${markup("description")}", run() {} });
    aiui.connectSession({ label: "${markup("tab")}" }).set("${markup("slot")}", "${markup("value")}");
    (await aiui.connectChannelClient()).openThread("${markup("thread")}").finish();`);
  const page = await openConsole(t, host);
  await page.getByLabel("Prompt", { exact: true }).fill(markup("prompt"));
  await page.keyboard.press("Enter");
  const prompt = await host.prompt();
  await host.reply(prompt, markup("note"), false);
  await host.reply(prompt, markup("reply"));
  for (const where of ["prompt", "note", "reply", "tool", "description", "tab", "slot", "value", "thread"]) await page.getByText(markup(where)).first().waitFor();
  assert.equal(await page.locator("main b, main img").count(), 0);
});

browserTest("the console says when the server has gone, keeps a refused prompt, and comes back", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host, { viewport: { width: 360, height: 740 } });
  await page.locator("#picker").setInputFiles(Array.from({ length: 101 }, (_, i) => ({ name: `${i}.txt`, mimeType: "text/plain", buffer: Buffer.from("x") })));
  await page.getByLabel("Prompt", { exact: true }).fill("x".repeat(300));
  await page.keyboard.press("Enter");
  await page.getByText("a prompt may have 100 files").first().waitFor();
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
  await page.getByRole("button", { name: "Put it back in the composer" }).click();
  assert.equal(await page.getByLabel("Prompt", { exact: true }).inputValue(), "x".repeat(300));
  await host.stop("SIGKILL");
  await page.getByText("The server is not answering").waitFor();
  await host.start();
  await page.getByText("Connected", { exact: true }).waitFor();
  assert.deepEqual(await host.remainingPrompts(), []);
});

browserTest("other pages can neither frame the console nor read its log", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, `${await site(t, `<iframe src="${host.url}"></iframe>`)}framing`);
  assert.equal(await page.frames()[1].locator("#composer").count(), 0);
  const statusOf = (path) => page.evaluate(async (url) => (await fetch(url)).status, host.url + path);
  assert.deepEqual([await statusOf("/health"), await statusOf("/console/log"), await statusOf("/console/tools")], [200, 403, 403]);
});

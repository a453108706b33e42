// Prompts that go wrong: each says why, has its log, and can be put back.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest } from "./browser.js";
import {
  attach,
  button,
  connected,
  draftFiles,
  exchange,
  field,
  fillHistory,
  openConsole,
  PUT_BACK,
  safeToLeave,
  send,
  textFile,
} from "./console.js";
import { folder, startHost } from "./host.js";

const logLines = (page) => page.getByRole("group", { name: "Log lines" });
const tooManyFiles = () => Array.from({ length: 101 }, (_, i) => textFile(`${i}.txt`));

browserTest("Show log finds a prompt from before a restart, behind 1,000 newer lines", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await send(page, "hung");
  const { meta } = await host.prompt();
  // Reading the log and the history makes the server write them out.
  for (const path of [`/console/log/search?prompt=${meta.prompt_id}`, "/prompts"])
    await (await fetch(host.url + path)).text();
  await host.stop("SIGKILL");
  await host.start();
  await exchange(page, "hung").getByText("The server stopped before an answer came").waitFor();
  await fillHistory(host, 260); // at four lines each
  await page.getByText("answer 260", { exact: true }).waitFor();
  while ((await exchange(page, "hung").count()) === 0)
    await page.locator(".scroller").evaluate((view) => view.scrollTo({ top: 0 }));

  await button(exchange(page, "hung"), "Show log").click();
  await logLines(page).getByText("prompt written").waitFor();
  assert.ok((await logLines(page).textContent()).includes(`prompt=${meta.prompt_id}`));
});

/** Returns a console whose last prompt is stuck part-way into the host's pipe. */
async function stuckPrompt(t, host, text) {
  const page = await openConsole(t, host);
  host.process.stdout.pause();
  await attach(page, textFile("notes.txt"));
  await send(page, text);
  await page.getByText("Claude Code has stopped reading").waitFor();
  return page;
}

/** 360 kB as JSON, in which each of these characters takes six bytes. A longer text would go as a file. */
const FILLS_THE_PIPE = `begin ${"\u0001".repeat(60_000)} end`;

browserTest("a prompt that the host stops reading says so, and is not sent once the server stops", async (t) => {
  const host = await startHost(t);
  const page = await stuckPrompt(t, host, FILLS_THE_PIPE);
  await host.stop();
  await page.getByText("Not sent", { exact: true }).waitFor();
  assert.equal(await page.locator(".exchange").count(), 1);
  assert.doesNotMatch(await page.locator(".exchange").textContent(), /Sent|has stopped reading/);
  await button(page, PUT_BACK).click();
  await page.locator(".composer .name").waitFor();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page)], [FILLS_THE_PIPE, ["notes.txt"]]);
});

browserTest("a prompt that the host goes on reading is sent, once", async (t) => {
  const host = await startHost(t);
  const page = await stuckPrompt(t, host, FILLS_THE_PIPE);
  host.process.stdout.resume();
  await page.getByText("Sent", { exact: true }).waitFor();
  assert.deepEqual([await page.locator(".exchange").count(), await page.locator(".exchange .problem").count()], [1, 0]);
  assert.equal((await host.remainingPrompts()).length, 1);
});

browserTest("a prompt waits for the 60 MB file that was sent before it", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  const path = join(folder(), "large.bin");
  writeFileSync(path, Buffer.alloc(60e6, 7));
  await attach(page, path);
  await send(page, "first");
  await send(page, "second");
  const [first, second] = [await host.prompt(), await host.prompt()];
  assert.deepEqual([first.content, statSync(first.meta.file_path).size, second.content], ["first", 60e6, "second"]);
  await page.locator('[data-status="written"]').nth(1).waitFor();
  assert.deepEqual(await page.locator(".prompt").allTextContents(), ["first", "second"]);
});

browserTest("a suspended server and a stopped one are named, and what was not sent never arrives", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  host.process.kill("SIGSTOP");
  await send(page, "while suspended");
  await exchange(page, "while suspended")
    .getByText("The server is not responding, as when Claude Code is suspended")
    .waitFor();
  assert.equal(await page.locator(".connection").textContent(), "Not responding");
  host.process.kill("SIGCONT");
  await connected(page);
  assert.deepEqual(await host.remainingPrompts(), []);

  await host.stop();
  await send(page, "while stopped");
  await exchange(page, "while stopped").getByText("the server is not running").waitFor();
  await page.locator(".connection").getByText("No session").waitFor();
  assert.doesNotMatch(await page.locator("main").textContent(), /allow-origin/);
  await host.start();
  await connected(page);
  assert.deepEqual(await host.remainingPrompts(), []);
});

browserTest("a refused prompt says why, and its log is shown whatever the filter was", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await button(page, "Log").click();
  await page.getByLabel("Filter the log").fill("matches nothing");
  await attach(page, ...tooManyFiles());
  await send(page, "too many");
  await exchange(page, "Not sent").getByText("a prompt may have 100 files").waitFor();
  await button(page, "Show log").click();
  await logLines(page).getByText("a prompt may have 100 files").waitFor();
});

browserTest("a prompt that was not sent outlives a reload, and a double click puts back one copy", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await host.stop();
  for (const text of ["older", "newer"]) {
    await attach(page, textFile(`${text}.txt`), textFile("same.txt"));
    await send(page, text);
    await exchange(page, text).getByText("Not sent").waitFor();
  }
  await host.start();
  await safeToLeave(page);
  await page.reload();
  await button(exchange(page, "newer"), PUT_BACK).dblclick();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page)], ["newer", ["newer.txt", "same.txt"]]);

  await button(page, PUT_BACK).click();
  await button(page, "Remove same.txt").first().dblclick();
  assert.deepEqual(await draftFiles(page), ["older.txt", "newer.txt", "same.txt"]);
  await page.keyboard.press("Enter");
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, readFileSync(meta.file_path, "utf8")], ["older\nnewer", "older.txt"]);
});

browserTest("a prompt whose turn failed says why, and is put back once, with its stored files", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await attach(page, textFile("trace.txt", "the trace"));
  await send(page, "Why?");
  await host.beginTurn(await host.prompt());
  await host.hook("StopFailure", { error: "rate_limit", last_assistant_message: "Rate limit reached" });
  await exchange(page, "No answer").getByText("Rate limit reached").waitFor();
  await page.reload();
  await button(page, PUT_BACK).dblclick();
  await page.locator(".composer .name").waitFor();
  await page.keyboard.press("Enter");
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, readFileSync(meta.file_path, "utf8"), meta.file_path_2], ["Why?", "the trace", undefined]);
});

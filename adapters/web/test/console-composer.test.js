// The console's composer: files, recordings and the draft.
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest } from "./browser.js";
import {
  assertFitsWindow,
  attach,
  button,
  draftFiles,
  field,
  fillHistory,
  hasFocus,
  inSight,
  openConsole,
  PHONE,
  safeToLeave,
  textFile,
} from "./console.js";
import { folder, PNG, startHost } from "./host.js";

const problem = (page) => page.locator(".composer").getByRole("alert");

async function startRecording(page) {
  await button(page, "Record").click();
  await page.locator(".composer").getByText("0:01").waitFor();
}

/** Drops files or folders from the disk, as a file manager does. */
async function drop(page, files) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await devtools.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
}

browserTest("files are picked, pasted, dropped, captured and recorded", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await attach(page, { name: "picked.png", mimeType: "image/png", buffer: PNG }, textFile("wrong.txt"));
  await button(page, "Remove wrong.txt").click();
  await field(page).evaluate((element) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["pasted"], "pasted.txt", { type: "text/plain" }));
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  const dropped = join(folder(), "dropped.txt");
  writeFileSync(dropped, "dropped");
  await drop(page, [dropped]);
  await page.getByText("dropped.txt").waitFor();
  await button(page, "Capture").click();
  await page.getByText("screen.png").waitFor();
  await startRecording(page);
  await button(page, "Send").click();
  const { meta } = await host.prompt();
  assert.deepEqual(
    ["", "_2", "_3", "_4"].map((n) => meta[`file_name${n}`]),
    ["picked.png", "pasted.txt", "dropped.txt", "screen.png"],
  );
  assert.match(meta.file_name_5, /^recording\./);
  assert.deepEqual(
    [readFileSync(meta.file_path), readFileSync(meta.file_path_3, "utf8"), meta.file_type_4],
    [PNG, "dropped", "image/png"],
  );
});

browserTest("text, files and a recording outlive a reload, and a running recording warns first", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await field(page).fill("half a thought");
  await attach(page, textFile("notes.txt", "the notes"));
  await startRecording(page);
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).dismiss();

  await button(page, "Stop").click();
  await page.getByText("recording.webm").waitFor();
  await safeToLeave(page);
  await page.reload();
  await page.getByText("recording.webm").waitFor();
  await page.keyboard.press("Enter");
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, readFileSync(meta.file_path, "utf8")], ["half a thought", "the notes"]);
  assert.ok(readFileSync(meta.file_path_2).length > 0);

  await page.getByText("Sent", { exact: true }).waitFor();
  await page.reload();
  await page.getByText("Sent", { exact: true }).waitFor();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page)], ["", []]);
});

browserTest("a folder, and a log that has grown, are named, and neither blocks the prompt", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  const [dir, log] = ["src", "server.log"].map((name) => join(folder(), name));
  mkdirSync(dir);
  writeFileSync(log, "first line\n");
  await drop(page, [dir, log]);
  await problem(page).getByText('"src" cannot be read as a file').waitFor();
  assert.deepEqual(await draftFiles(page), ["server.log"]);

  appendFileSync(log, "second line\n");
  await field(page).fill("Read this");
  await page.keyboard.press("Enter");
  await problem(page).getByText('"server.log" changed after you attached it').waitFor();
  await page.keyboard.press("Enter");
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, readFileSync(meta.file_path, "utf8")], ["Read this", "first line\n"]);
});

browserTest("with nine files and a long text, the composer is usable on a phone", async (t) => {
  const host = await startHost(t);
  await fillHistory(host, 5);
  const page = await openConsole(t, host, { viewport: PHONE });
  await attach(page, ...Array.from({ length: 9 }, (_, i) => textFile(`${"a-long-name-".repeat(5)}${i}.txt`)));
  await field(page).fill("line\n".repeat(40));
  await page.getByText("9 files").waitFor();
  const newest = page.getByRole("button", { name: /^Remove .*8\.txt/ });
  for (const part of [field(page), button(page, "Attach"), button(page, "Send"), newest, page.getByText("answer 5")])
    await inSight(part);
  await assertFitsWindow(page);
  await page.getByRole("button", { name: /^Remove .*0\.txt/ }).click();
  await button(page, "Send").click();
  const { meta } = await host.prompt();
  assert.deepEqual([meta.file_name_8.slice(-5), meta.file_name_9], ["8.txt", undefined]);
});

browserTest("Enter twice while recording sends once, with no error", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await field(page).fill("Listen");
  await startRecording(page);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, meta.file_name], ["Listen", "recording.webm"]);
  await page.getByText("Sent", { exact: true }).waitFor();
  assert.deepEqual([await page.locator(".problem").count(), await host.remainingPrompts()], [0, []]);
  assert.ok(await hasFocus(field(page)));
});

browserTest("a denied microphone or screen is explained, and the focus stays", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  // The tests' browser grants every request.
  await page.evaluate(() => {
    const deny = () => Promise.reject(new DOMException("Permission denied", "NotAllowedError"));
    Object.assign(navigator.mediaDevices, { getUserMedia: deny, getDisplayMedia: deny });
  });
  for (const [name, failure] of [
    ["Record", "Nothing was recorded"],
    ["Capture", "The screen was not captured"],
  ]) {
    await button(page, name).press("Enter");
    await problem(page).getByText(`${failure}: permission was not given`).waitFor();
    assert.ok(await hasFocus(button(page, name)));
  }
});

browserTest("the Enter that ends a composition in Safari sends nothing", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await field(page).fill("日本");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await page.keyboard.insertText("語");
  await page.keyboard.press("Enter");
  assert.equal((await host.prompt()).content, "日本語");
});

browserTest("on a phone Enter starts a line, and the button sends", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host, { viewport: PHONE, hasTouch: true, isMobile: true });
  await field(page).pressSequentially("one\ntwo");
  await button(page, "Send").tap();
  assert.equal((await host.prompt()).content, "one\ntwo");
});

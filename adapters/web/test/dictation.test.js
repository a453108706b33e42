// Dictation in the shared composer.
import assert from "node:assert/strict";
import { browserTest, site, visit } from "./browser.js";
import { assertFitsWindow, button, draftFiles, field, hasFocus, inSight, openConsole, PHONE } from "./console.js";
import { startHost } from "./host.js";
import { justType } from "./overlay.js";
import { speak, speechTest } from "./recogniser.js";

const problem = (page) => page.locator(".composer").getByRole("alert");

speechTest(
  "dictated words go to the caret, and are not sent until they have been corrected",
  "echo the bottom",
  async (t, host) => {
    const page = await openConsole(t, host, { viewport: PHONE });
    await field(page).fill("Make blue");
    await field(page).evaluate((element) => element.setSelectionRange(4, 4));
    await speak(page);
    for (const name of ["Stop", "Send"]) await inSight(button(page, name));
    await assertFitsWindow(page);
    await page.keyboard.press("Enter");
    await button(page, "Dictate").waitFor();
    assert.deepEqual(
      [await field(page).inputValue(), await draftFiles(page), await host.remainingPrompts()],
      ["Make the bottom blue", [], []],
    );
    assert.ok(await hasFocus(field(page)));

    await field(page).fill("Make the button blue");
    await page.keyboard.press("Enter");
    const { content, meta } = await host.prompt();
    assert.deepEqual([content, meta.file_path], ["Make the button blue", undefined]);
  },
);

speechTest("dictation replaces the selection, moves the caret, and can be undone", "echo button", async (t, host) => {
  const page = await openConsole(t, host);
  await page.keyboard.type("Make the thing blue");
  await field(page).evaluate((element) => element.setSelectionRange(9, 14));
  await speak(page);
  await button(page, "Stop").click();
  await button(page, "Dictate").waitFor();
  const state = () => field(page).evaluate(({ value, selectionStart }) => [value, selectionStart]);
  assert.deepEqual(await state(), ["Make the button blue", 15]);
  await page.keyboard.press("Control+Z");
  assert.deepEqual(await state(), ["Make the thing blue", 9]);
});

speechTest(
  "a slow transcription shows its time, and goes on until cancelled",
  "exec /bin/sleep 100",
  async (t, host) => {
    const page = await openConsole(t, host, { viewport: PHONE });
    await page.clock.install();
    await speak(page);
    const requested = page.waitForRequest(/transcribe/);
    await button(page, "Stop").click();
    await requested;
    await page.clock.fastForward("09:00");
    await page.locator(".composer .busy", { hasText: /Transcribing…9:0\d/ }).waitFor();
    await inSight(button(page, "Send"));
    await button(page, "Cancel the transcription").click();
    await problem(page).getByText("The transcription was cancelled. The recording is attached instead.").waitFor();
    assert.deepEqual(await draftFiles(page), ["recording.webm"]);
  },
);

speechTest("a prompt whose recording takes minutes to read is waited for", "exec /bin/sleep 100", async (t, host) => {
  const page = await visit(t, await site(t, "<title>App</title>"));
  await page.clock.install();
  const finishing = page
    .waitForEvent("websocket")
    .then((socket) => socket.waitForEvent("framesent", ({ payload }) => payload.includes('"fin":true')));
  await page.evaluate(async (url) => {
    const recorder = new MediaRecorder(await navigator.mediaDevices.getUserMedia({ audio: true }));
    const { ask } = await import(`${url}/client.js`);
    ask("Listen", { files: [recorder] }).catch((error) => Object.assign(window, { error }));
    setTimeout(() => recorder.stop(), 2500);
  }, host.url);
  await finishing;
  for (let minute = 0; minute < 3; minute++) {
    const checked = page.waitForResponse(/health/);
    await page.clock.fastForward("01:00");
    await checked;
    await page.evaluate((url) => fetch(`${url}/client.js`).then(({ ok }) => ok), host.url);
  }
  assert.equal(await page.evaluate(() => window.error), undefined);
});

speechTest("the overlay loads dictation only when it is used", "echo words", async (t, host) => {
  const page = await visit(t, await site(t, `<script src="${host.url}/overlay.js"></script>`));
  const scripts = [];
  page.on("response", (response) => response.url().includes(".js") && scripts.push(response.text()));
  const isLoaded = async () => (await Promise.all(scripts)).some((script) => script.includes("/transcribe"));
  await justType(page);
  await button(page, "Dictate").waitFor();
  assert.equal(await isLoaded(), false);
  await speak(page);
  assert.equal(await isLoaded(), true);
});

speechTest(
  "a recogniser that fails says why, and the recording is kept",
  "echo the model is missing >&2; exit 1",
  async (t, host) => {
    const page = await openConsole(t, host);
    await speak(page);
    await button(page, "Stop").dblclick();
    await problem(page)
      .getByText(/the model is missing.*The recording is attached instead/s)
      .waitFor();
    await button(page, "Dictate").waitFor();
    assert.deepEqual(await draftFiles(page), ["recording.webm"]);
  },
);

speechTest("a dictation with no words says so", "true", async (t, host) => {
  const page = await openConsole(t, host);
  await speak(page);
  await button(page, "Stop").click();
  await problem(page).getByText("No speech was heard").waitFor();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page)], ["", []]);
});

speechTest("a recording that was sent has its transcript, once", "echo spoken words", async (t, host) => {
  const page = await openConsole(t, host);
  for (const [index, text] of ["Listen", ""].entries()) {
    await speak(page, "Record");
    await field(page).fill(text);
    await page.keyboard.press("Enter");
    await page.locator('[data-status="written"]').nth(index).waitFor();
  }
  assert.deepEqual(await page.locator(".prompt").allTextContents(), ["spoken words", "Listen", "spoken words"]);
  assert.deepEqual([await page.locator(".transcript").count(), await page.locator(".exchange audio").count()], [1, 2]);
});

browserTest("with no recogniser, or no server, it says so before anything is spoken", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await button(page, "Dictate").click();
  await problem(page).getByText('run "aiui-claude-channel voice"').waitFor();
  await host.stop();
  await button(page, "Dictate").click();
  await problem(page).getByText("the server is not running").waitFor();
  assert.equal(await button(page, "Stop").count(), 0);
});

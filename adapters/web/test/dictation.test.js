// Dictation in the shared composer.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { assertFitsWindow, button, draftFiles, field, hasFocus, inSight, openConsole, PHONE } from "./console.js";
import { startHost } from "./host.js";
import { speak, speechTest } from "./recogniser.js";

const problem = (page) => page.locator(".composer").getByRole("alert");

speechTest("dictated words go to the caret, and are not sent until they have been corrected", "echo the bottom", async (t, host) => {
  const page = await openConsole(t, host, { viewport: PHONE });
  await field(page).fill("Make blue");
  await field(page).evaluate((element) => element.setSelectionRange(4, 4));
  await speak(page);
  for (const name of ["Stop", "Send"]) await inSight(button(page, name));
  await assertFitsWindow(page);
  await page.keyboard.press("Enter");
  await button(page, "Dictate").waitFor();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page), await host.remainingPrompts()], ["Make the bottom blue", [], []]);
  assert.ok(await hasFocus(field(page)));

  await field(page).fill("Make the button blue");
  await page.keyboard.press("Enter");
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, meta.file_path], ["Make the button blue", undefined]);
});

speechTest("a recogniser that fails says why, and the recording is kept", "echo the model is missing >&2; exit 1", async (t, host) => {
  const page = await openConsole(t, host);
  await speak(page);
  await button(page, "Stop").dblclick();
  await problem(page).getByText(/the model is missing.*The recording is attached instead/s).waitFor();
  await button(page, "Dictate").waitFor();
  assert.deepEqual(await draftFiles(page), ["recording.webm"]);
});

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

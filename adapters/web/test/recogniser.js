// A server with a stand-in for the speech recogniser. The browser's fake microphone beeps, which counts as speech.
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { browserTest } from "./browser.js";
import { button } from "./console.js";
import { folder, startHost } from "./host.js";

const ffmpeg = process.env.PATH.split(delimiter)
  .map((dir) => join(dir, "ffmpeg"))
  .find(existsSync);

/** A browser test whose server runs script, a shell's, as its recogniser. */
export function speechTest(name, script, run) {
  browserTest(name, async (t) => {
    if (!ffmpeg && !process.env.CI) return t.skip("no ffmpeg on the PATH");
    const programs = folder();
    symlinkSync(ffmpeg, join(programs, "ffmpeg"));
    writeFileSync(join(programs, "recognise"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    await run(t, await startHost(t, undefined, ["--transcribe", join(programs, "recognise")], { PATH: programs }));
  });
}

/** Presses a button that records, and waits until the microphone has had time to beep. */
export async function speak(page, name = "Dictate") {
  await button(page, name).click();
  await page
    .locator(".composer")
    .getByText(/0:0[2-9]/)
    .waitFor();
}

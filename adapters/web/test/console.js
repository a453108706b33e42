// What the console's tests do again and again.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import axe from "axe-core";
import { visit } from "./browser.js";

export const PHONE = { width: 360, height: 640 };
export const PUT_BACK = "Put it back in the composer";

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const field = (page) => page.getByRole("textbox", { name: "Prompt", exact: true });
export const exchange = (page, text) => page.locator(".exchange", { hasText: text });
export const row = (page, text) => page.locator(".rows > li", { hasText: text });
export const draftFiles = (page) => page.locator(".composer .name").allTextContents();
export const textFile = (name, content = name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
export const connected = (page) => page.getByText("Connected", { exact: true }).waitFor();
export const hasFocus = (locator) => locator.evaluate((element) => element.getRootNode().activeElement === element);

/** Waits until the elements that match have exactly these texts, or values. */
export async function shows(locator, expected) {
  const read = () => locator.evaluateAll((elements) => elements.map((each) => each.value ?? each.textContent));
  const deadline = Date.now() + 20_000;
  let found = await read();
  while (!isDeepStrictEqual(found, expected) && Date.now() < deadline) {
    await locator.page().evaluate(() => new Promise(requestAnimationFrame));
    found = await read();
  }
  assert.deepEqual(found, expected);
}

export async function openConsole(t, host, options) {
  const page = await visit(t, host.url, options);
  await connected(page);
  return page;
}

/** Takes paths, or files as Playwright describes them, and waits until the composer shows them. */
export async function attach(page, ...files) {
  const before = (await draftFiles(page)).length;
  await page.locator("input[type=file]").setInputFiles(files);
  await page
    .locator(".composer .name")
    .nth(before + files.length - 1)
    .waitFor();
}

export async function send(page, text) {
  await field(page).fill(text);
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => document.querySelector(".composer textarea").value === "");
}

/** Waits until the page would let itself be left without asking. */
export const safeToLeave = (page) =>
  page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));

/** Waits until the top of an element is what the user sees at its place: not scrolled away, and not covered. */
export async function inSight(locator) {
  // A row is replaced when its prompt enters the history, so an element that has left the page is looked up again.
  const outcome = await locator.page().waitForFunction(
    (element) => {
      if (!element.isConnected) return "replaced";
      const { left, top, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 8)));
    },
    await locator.elementHandle(),
  );
  if ((await outcome.jsonValue()) === "replaced") await inSight(locator);
}

export async function assertFitsWindow(page) {
  const overflowing = await page.evaluate(() => {
    const boxes = [document.documentElement, document.querySelector(".scroller")];
    return (
      boxes.filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth).length > 0 ||
      document.documentElement.scrollHeight > innerHeight
    );
  });
  assert.ok(!overflowing, "the page is larger than its window");
}

/** Fails on any serious violation, in the light scheme or the dark. */
export async function assertAccessible(page, state) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations, passes } = await page.evaluate(() => window.axe.run());
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.map(({ id, nodes }) => [id, nodes.map(({ html }) => html)]),
      [],
      `${state}, ${colorScheme}`,
    );
    assert.ok(passes.some(({ id }) => id === "color-contrast"));
  }
  await assertFitsWindow(page);
}

/** Fills the history with answered prompts, "question 1" and on. */
export async function fillHistory(host, count, answer = (n) => `answer ${n}`) {
  for (let n = 1; n <= count; n++) await host.reply(await host.post(`question ${n}`), answer(n));
}

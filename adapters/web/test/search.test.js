// The console's search of the whole history.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { assertAccessible, button, fillHistory, hasFocus, inSight, openConsole, PHONE, shows } from "./console.js";
import { startHost } from "./host.js";

const box = (page) => page.getByRole("searchbox", { name: "Search the history" });
const titles = (page) => page.locator(".found .title");

for (const viewport of [PHONE, { width: 1200, height: 700 }]) {
  browserTest(`the search takes text as it is typed, and goes to an old prompt, at ${viewport.width} px`, async (t) => {
    const host = await startHost(t);
    await fillHistory(host, 130, (n) => (n === 4 ? "Call Total(<cart>) first" : `answer ${n}`));
    const page = await openConsole(t, host, { viewport });
    await button(page, "Search").click();
    await page.locator("input[type=search]:focus").waitFor();
    await page.keyboard.type("total(");
    await shows(page.locator(".excerpt"), ["Call Total(<cart>) first"]);
    await assertAccessible(page, "a search");
    await titles(page).click();
    const found = page.locator(".rows > li", { hasText: "Call Total" });
    await inSight(found);
    await page.locator(".rows > li:focus").waitFor();
    assert.ok(await hasFocus(found));
  });
}

browserTest("the search pages through many matches, takes a regexp, and says what is wrong with one", async (t) => {
  const host = await startHost(t);
  await fillHistory(host, 35);
  const page = await openConsole(t, host);
  await button(page, "Search").click();
  await box(page).fill("question");
  await button(page, "Find older ones").click();
  await titles(page).nth(34).waitFor();
  assert.deepEqual([await titles(page).count(), await button(page, "Find older ones").count()], [35, 0]);
  await box(page).fill("^answer [12]$");
  await page.getByText("No prompt matches.").waitFor();
  await page.getByLabel("Regexp").check();
  await shows(titles(page), ['"question 2"', '"question 1"']);
  await box(page).fill("total(");
  await page.getByText("missing closing )").waitFor();
  assert.equal(await titles(page).count(), 0);
});

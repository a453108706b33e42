// Comments on the lines of a diff.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { assertAccessible, button, field, hasFocus, openConsole, shows } from "./console.js";
import { startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { edit, endTurn, save } from "./work.js";

const HEADING = "Comments on your changes, each with its lines from the diff:";
const line = (page, text) => page.getByRole("option", { name: text });
const note = (page, place) => page.getByRole("textbox", { name: `Comment on ${place}`, exact: true });

async function changeCart(host, prompt, page) {
  await host.beginTurn(prompt);
  save(host, "src/cart.css", "a {\n  color: red;\n  margin: 0;\n}\n");
  await edit(host, "src/cart.css", "red", "<b>blue</b>");
  await endTurn(host);
  await page.locator(".answer").waitFor();
  await page.getByRole("button", { name: "src/cart.css +1" }).click();
}

browserTest("comments on a line and on a range outlive a reload, and go as one prompt", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await changeCart(host, await host.post("Make it blue"), page);
  await line(page, "color: red").click();
  await page.keyboard.type("Keep this");
  await line(page, "blue").click();
  await line(page, "}").click({ modifiers: ["Shift"] });
  await page.keyboard.type("Too dark");
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(field(page)));
  await line(page, "a {").click();
  await button(page, "Remove the comment on src/cart.css:1").click();
  assert.equal(await page.locator("[data-commented]").count(), 4);
  await assertAccessible(page, "comments");

  await page.reload();
  await shows(page.locator(".comments p"), ["cart.css:2 -  color: red;", "cart.css:2-4 +  color: <b>blue</b>;"]);
  await button(page, "Send").click();
  assert.deepEqual((await host.prompt()).content.split("\n\n"), [
    HEADING,
    "On src/cart.css:2 (as numbered before your change): Keep this\n> -  color: red;",
    "On src/cart.css:2-4: Too dark\n> +  color: <b>blue</b>;\n>    margin: 0;\n>  }",
  ]);
  await page.reload();
  await page.locator(".answer").waitFor();
  assert.equal(await page.locator(".comments").count(), 0);
});

browserTest("the keyboard comments on a range in the overlay, and the comment goes with a pick", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<h1>Cart</h1>");
  await overlay.justType(page);
  await changeCart(host, await overlay.send(page, host, "Make it blue"), page);
  await page.getByRole("listbox").waitFor();
  for (const key of ["Tab", "ArrowDown", "Shift+ArrowDown", "Enter"]) await page.keyboard.press(key);
  await note(page, "src/cart.css:2-3").waitFor();
  await page.keyboard.type("Too dark");
  await page.reload();
  await shows(note(page, "src/cart.css:2-3"), ["Too dark"]);
  await page.getByRole("button", { name: "src/cart.css +1" }).click();
  await line(page, "a {").click();
  await button(page, "Remove the comment on src/cart.css:1").click();
  await overlay.pick(page, page.locator("h1"));
  const { content, picks } = await overlay.send(page, host, "Like this one");
  const comment = "On src/cart.css:2-3: Too dark\n> +  color: <b>blue</b>;\n>    margin: 0;";
  assert.deepEqual([content.split("\n\n").slice(0, 3), picks.length], [["Like this one", HEADING, comment], 1]);
});

browserTest("with no Shift key, a tap on the next line makes a range", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host, { hasTouch: true });
  await changeCart(host, await host.post("Make it blue"), page);
  await line(page, "margin").tap();
  await line(page, "}").tap();
  await shows(page.locator(".comments bdi"), ["cart.css:3-4"]);
});

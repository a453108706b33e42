// Picking, among a page's own styles, handlers and dialogs.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { chips, composer, justType, launcher, overlaid, panel, pick, picker, send, startPicking } from "./overlay.js";

const selectorsOf = ({ picks }) => picks.map(({ selector }) => selector);

browserTest("the page's handlers do not fire, and its styles do not apply", async (t) => {
  const { host, page } = await overlaid(
    t,
    `
    <style>* { color: red !important; font: 40px serif !important; letter-spacing: 9px } aiui-overlay, [popover] { display: none !important }</style>
    <a href="/away">Leave</a> <button disabled>Off</button>
    <script>
      window.fired = [];
      for (const type of ["pointerdown", "mousedown", "mouseup", "click", "focusin", "keydown", "keypress"]) {
        addEventListener(type, (event) => event.key === "Alt" || fired.push(type), true);
      }
      document.querySelector("a").onmouseover = () => fired.push("mouseover");
    </script>`,
  );
  await pick(page, page.getByText("Leave"), page.getByText("Off"));
  await page.keyboard.type("Why?");
  const style = await composer(page).evaluate((field) =>
    (({ color, fontSize, letterSpacing }) => [color, fontSize, letterSpacing])(getComputedStyle(field)),
  );
  assert.deepEqual(style, ["rgb(27, 31, 30)", "14px", "normal"]);
  assert.deepEqual(selectorsOf(await send(page, host)), ["a", "button"]);
  assert.deepEqual(await page.evaluate(() => [location.pathname, ...window.fired]), ["/"]);
});

browserTest("the keyboard alone picks, under another key, and the focus goes back", async (t) => {
  const html = `<main><ul><li><button autofocus>One</button></li><li><button>Two</button></li></ul></main>`;
  const { host, page } = await overlaid(t, html, { attributes: 'data-key="Ctrl+Shift+K"' });
  await page.getByText("One").focus();
  await page.keyboard.press("Control+Shift+K");
  await picker(page).waitFor();
  for (const key of ["Space", "Tab", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await composer(page).and(page.locator(":focus")).waitFor();
  await page.keyboard.type("Swap them.");
  assert.deepEqual(selectorsOf(await send(page, host)), ["li:nth-child(1) > button", "li:nth-child(2)"]);
  await page.keyboard.press("Escape");
  await launcher(page).waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "One");
});

browserTest("a double click, on the button or on an element, picks once and presses nothing", async (t) => {
  const { host, page } = await overlaid(t, `<button onclick="this.textContent = 'Deleted'">Delete</button>`);
  await startPicking(page);
  await page.keyboard.press("Escape");
  await launcher(page).dblclick();
  await picker(page).waitFor();
  await page.mouse.dblclick(20, 20);
  assert.deepEqual(
    (await send(page, host, "Why?")).picks.map(({ text }) => text),
    ['"Delete"'],
  );
});

browserTest("a dragged region names what lies in it", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<style>body { margin: 0 } p { margin: 20px; width: 100px; height: 20px }</style><p id="a">One<p id="b">Two<p id="c">Three`,
  );
  await launcher(page).click();
  await picker(page).waitFor();
  await page.mouse.move(10, 10);
  await page.mouse.down();
  await page.mouse.move(150, 90, { steps: 2 });
  await page.mouse.up();
  const { content } = await send(page, host, "Too airy.");
  assert.deepEqual(
    [...content.matchAll(/has: .*selector (\S+),/g)].map(([, selector]) => selector),
    ["p#a", "p#b"],
  );
  assert.match(content, /box: 140×80 at 10,10/);
});

browserTest("each selector finds its element alone, in a shadow root too", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<p id="twice" class="md:flex css-1x2">One</p><p id="twice">Two</p><x-card></x-card>
    <script>document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML = "<div>Three</div><section><div>Four</div></section>"</script>`,
  );
  const words = ["One", "Two", "Three", "Four"];
  await pick(page, ...words.map((word) => page.getByText(word, { exact: true })));
  const { picks } = await send(page, host, "These.");
  await host.listed("overlay__element");
  for (const [index, word] of words.entries()) {
    const { matches, elements } = (await host.tool("overlay__element", { selector: picks[index].selector })).json();
    assert.deepEqual([matches, elements[0].text, picks[index].source], [1, word, "not known"]);
  }
});

browserTest("it works above a modal dialog with a focus trap, and outlives it", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<dialog style="transform: scale(1); overflow: hidden"><button>Confirm</button></dialog>
    <script>
      const dialog = document.querySelector("dialog"), confirm = dialog.firstChild;
      dialog.showModal();
      document.addEventListener("focusin", (event) => event.target === confirm || confirm.focus(), true);
      confirm.addEventListener("blur", () => confirm.focus());
    </script>`,
  );
  await pick(page, page.getByText("Confirm"));
  await page.keyboard.type("Reword it.");
  assert.deepEqual(selectorsOf(await send(page, host)), ["button"]);
  await page.keyboard.press("Escape");
  await launcher(page).waitFor();
  assert.equal(await page.locator("dialog").evaluate((dialog) => dialog.open), true);
  await page.locator("dialog").evaluate((dialog) => dialog.remove());
  await launcher(page).click();
  await composer(page).waitFor();
});

browserTest("a dialog that opens leaves the conversation where it was", async (t) => {
  const { host, page } = await overlaid(t, "<dialog>Sure?</dialog>");
  await justType(page);
  await host.reply(await send(page, host, "Why?"), `${"Because.\n\n".repeat(40)}The end.`);
  const conversation = page.getByRole("region", { name: "Conversation" });
  await conversation.getByText("The end.").waitFor();
  await conversation.evaluate((view) => view.scrollTo(0, 500));
  await page.locator("dialog").evaluate((dialog) => dialog.showModal());
  await page.locator("dialog > aiui-overlay").waitFor({ state: "attached" });
  assert.equal(await conversation.evaluate((view) => view.scrollTop), 500);
});

browserTest("a popover stays open while it is picked", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<button popovertarget="menu">Menu</button><div id="menu" popover><a href="/away">Sign out</a></div>`,
  );
  await page.getByText("Menu").click();
  await pick(page, page.getByText("Sign out"));
  assert.equal((await send(page, host, "Rename it.")).picks[0].text, '"Sign out"');
  assert.equal(await page.locator("#menu").evaluate((menu) => menu.matches(":popover-open")), true);
  await page.mouse.click(5, 300);
  await page.locator("html > aiui-overlay").waitFor({ state: "attached" });
  await panel(page).getByRole("button", { name: "Close" }).click();
});

browserTest("Escape ends picking and picks nothing, and the panel changes sides", async (t) => {
  const { page } = await overlaid(t, "<p>Total</p>");
  await startPicking(page);
  await page.keyboard.press("Escape");
  await launcher(page).waitFor();
  await justType(page);
  assert.deepEqual(await chips(page).locator("b").allTextContents(), ["Page"]);
  await page.getByRole("button", { name: "Move to the other side" }).click();
  await page.reload();
  await composer(page).waitFor();
  assert.equal((await panel(page).boundingBox()).x, 16);
});

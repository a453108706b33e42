// The steps that led to a bug.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { chips, composer, html, justType, panel, pick, send, served, stepsOf } from "./overlay.js";
import { sitesOf } from "./sites.js";
import { develop } from "./vite.js";

const SHOP = {
  "/": html(`<form action="/found" data-source-loc="home.html:1">
      <label>Tea <input name="q" data-source-loc="home.html:2"></label> <input type="password" name="pin" aria-label="PIN" form="none">
      <label><input type="checkbox"> Gift</label> <select aria-label="Size"><option>S<option>L</select>
      <button data-source-loc="home.html:4"><b>Search</b></button></form>`),
  "/found?q=oolong":
    html(`<button onclick="fetch('/api/cart', { method: 'POST' }).then(() => { console.error('No cart'); this.remove(); })">Add</button>
      <a href="/pay" onclick="history.pushState(null, '', this.href); return false">Pay</a>`),
};

browserTest("the steps come in order, through navigations, with no value or key", async (t) => {
  const { host, page } = await served(t, SHOP);
  await page.getByLabel("Tea").click();
  await page.keyboard.type("oolong");
  await page.keyboard.press("Tab");
  await page.keyboard.type("sesame");
  await page.getByText("Gift").click();
  await page.getByLabel("Size").selectOption("L");
  await page.getByText("Search").click();
  await page.getByText("Add").press("Enter");
  await page.getByText("Add").waitFor({ state: "detached" });
  await page.getByText("Pay").click();
  await justType(page);
  await chips(page).getByText("12 steps").click();
  await panel(page)
    .getByRole("group", { name: /^Steps/ })
    .getByText('clicked <a> "Pay"')
    .waitFor();
  const prompt = await send(page, host, "The cart is empty.");
  assert.deepEqual(stepsOf(prompt), [
    "opened /",
    'clicked <input name="q"> "Tea", source home.html:2',
    'typed in <input name="q"> "Tea", source home.html:2',
    'typed in <input type="password" name="pin"> "PIN"',
    'clicked <input type="checkbox"> "Gift"',
    'changed <select> "Size"',
    'clicked <button> "Search", source home.html:4',
    "submitted <form>, source home.html:1",
    "opened /found?q=…",
    'clicked <button> "Add"',
    "failed request: POST /api/cart → 404",
    "error: No cart",
    'clicked <a> "Pay"',
    "opened /pay",
  ]);
  assert.doesNotMatch(prompt.content + (await page.evaluate(() => JSON.stringify(sessionStorage))), /sesame/);
  assert.doesNotMatch(prompt.content, /oolong/);
  assert.equal(stepsOf(await send(page, host, "And?")), undefined);
});

browserTest("there are the last 20, and they can be removed, singly too, and put back", async (t) => {
  const buttons = Array.from(
    { length: 23 },
    (_, n) => `<button onclick="${n === 21 ? "console.error('Private')" : ""}">No. ${n}</button>`,
  );
  const { host, page } = await served(t, { "/": html(buttons.join("")) });
  const remove = (name) =>
    panel(page)
      .getByRole("button", { name: `Remove ${name}` })
      .last()
      .click();
  for (const button of await page.locator("body > button").all()) await button.click();
  await pick(page, page.getByText("No. 0"));
  await chips(page).getByText("20 steps").click();
  await remove("this line");
  await remove("1 error");
  const first = await send(page, host, "Why?");
  assert.deepEqual(
    stepsOf(first),
    Array.from({ length: 19 }, (_, n) => `clicked <button> "No. ${n + 3}"`),
  );

  await host.beginTurn(first);
  await host.hook("StopFailure", { error: "overloaded" });
  await panel(page).getByRole("button", { name: "Put it back in the composer" }).click();
  await remove("19 steps");
  assert.doesNotMatch((await send(page, host)).content, /Steps|Private/);
});

browserTest("what a step's element holds of typed text is not its name, and a scroll is no click", async (t) => {
  const { host, page } = await served(
    t,
    {
      "/": html(
        '<div id="card" style="padding: 30px; height: 2000px">Notes <textarea>Private</textarea><div contenteditable><b>Private</b></div></div>',
      ),
    },
    { hasTouch: true },
  );
  await page.mouse.click(5, 5);
  await page.locator("b").click();
  const browser = await page.context().newCDPSession(page);
  for (const [type, y] of [["touchStart", 400], ["touchMove", 300], ["touchMove", 200], ["touchEnd"]])
    await browser.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 300, y }] : [] });
  await page.waitForFunction(() => scrollY > 0);
  await justType(page);
  await composer(page).fill("Why?");
  await panel(page).getByRole("button", { name: "Send" }).click();
  assert.deepEqual(stepsOf(await host.prompt()), ["opened /", 'clicked <div> "Notes"', "clicked <div>"]);
});

const DIALOG = {
  "src/Button.jsx": `export function Button(props) {
    return <button {...props} />;
  }`,
  "src/App.tsx": `import * as Dialog from "@radix-ui/react-dialog";
  import { Button } from "./Button.jsx";
  export function App() {
    return (
      <Dialog.Root>
        <Button className="bg-blue">Other</Button>
        <Dialog.Trigger asChild>
          <Button className="bg-blue">Edit</Button>
        </Dialog.Trigger>
        <Dialog.Content aria-describedby={undefined}>
          <Dialog.Title>Profile</Dialog.Title>
          <Dialog.Close asChild>
            <a href="#">Cancel</a>
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Root>
    );
  }`,
};

browserTest(
  "under asChild a pick and a step have their lines, also after an edit, or once the element is gone",
  async (t) => {
    const { app, host, url } = await develop(t, "react", { files: DIALOG });
    const page = await visit(t, url);
    const edit = page.locator("#app").getByText(/^Edit/);
    await edit.click();
    await page.getByText("Cancel").click();
    await page.getByText("Cancel").waitFor({ state: "detached" });
    const line = (text) => app.lineOf("src/App.tsx", text);
    await pick(page, edit);
    const prompt = await send(page, host, "It does not save.");
    assert.equal(prompt.picks[0]["component used at"], line(">Edit"));
    assert.deepEqual(stepsOf(prompt).slice(1, 3), [
      `clicked <button type="button"> "Edit", source src/Button.jsx:2, used at ${line(">Edit")}`,
      `clicked <a type="button"> "Cancel", source ${line(">Cancel")}, used at ${line("<Dialog.Close")}`,
    ]);

    app.edit("src/App.tsx", /<Dialog.Root>([^]*)>Edit/, "<Dialog.Root>\n\n$1>Edit it");
    app.edit("src/Button.jsx", "<button", '<button lang="en"');
    await page.locator("button[lang]", { hasText: "Edit it" }).waitFor();
    await pick(page, edit);
    assert.equal((await send(page, host, "And now?")).picks[0]["component used at"], line(">Edit"));
    await edit.click();
    await pick(page, page.locator("#app").getByText("Cancel"));
    assert.deepEqual(sitesOf(await send(page, host, "And this?")), [["App", line(">Cancel"), "src/main.jsx:5"]]);
  },
);

browserTest("a key in an earlier address is masked, and an id is not", async (t) => {
  const path = "/reset?k=q8Zr2LmV0sXw4TbN7cYd&order_id=a8Zr2LmV0sXw4TbN7cYe";
  const { host, page } = await served(t, { [path]: html('<a href="/">Home</a>'), "/": html("<p>Shop</p>") }, { path });
  await page.getByText("Home").click();
  await page.getByText("Shop").waitFor();
  await justType(page);
  assert.equal(stepsOf(await send(page, host, "Why?"))[0], "opened /reset?k=•••&order_id=a8Zr2LmV0sXw4TbN7cYe");
});

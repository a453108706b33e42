// Menus stay open, and keys stay out of the app, while the user points and writes.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { browserTest } from "./browser.js";
import {
  coloursAt,
  composer,
  hover,
  justType,
  launcher,
  overlaid,
  panel,
  pick,
  picker,
  pictureOf,
  send,
  served,
} from "./overlay.js";

const RECORD_KEYS = `<script>
  window.keys = [];
  for (const type of ["keydown", "keyup"]) addEventListener(type, ({ key }) => key === "Alt" || keys.push(type + " " + key), true);
</script>`;
const keysOfPage = (page) => page.evaluate(() => window.keys);
const installed = (path) => new URL(`apps/current/node_modules/${path}`, import.meta.url);

/** Opens Element Plus's default dropdown by hovering, and picks an item in it. */
async function pickInDropdown(t) {
  const file = (type, path) => [200, `${type}; charset=utf-8`, readFileSync(installed(path), "utf8")];
  const { host, page } = await served(t, {
    "/vue.js": file("text/javascript", "vue/dist/vue.global.prod.js"),
    "/ui.js": file("text/javascript", "element-plus/dist/index.full.min.js"),
    "/ui.css": file("text/css", "element-plus/dist/index.css"),
    "/": [
      200,
      "text/html",
      `<!doctype html><overlay>${RECORD_KEYS}<link rel="stylesheet" href="/ui.css">
      <script src="/vue.js"></script><script src="/ui.js"></script>
      <div id="app" style="margin: 40px"><el-dropdown @command="run"><span>Actions</span><template #dropdown><el-dropdown-menu>
        <el-dropdown-item command="delete" style="background: #00ff00">Delete</el-dropdown-item>
        <el-dropdown-item command="rename">Rename</el-dropdown-item>
      </el-dropdown-menu></template></el-dropdown></div>
      <script>Vue.createApp({ methods: { run: (command) => keys.push(command) } }).use(ElementPlus).mount("#app")</script>`,
    ],
  });
  const item = page.getByRole("menuitem", { name: "Delete" });
  await page.clock.install();
  await page.getByText("Actions").hover();
  await item.hover();
  await pick(page, item);
  return { host, page, item };
}

function dropdownTest(name, run) {
  browserTest(name, (t) =>
    existsSync(installed("element-plus")) || process.env.CI
      ? run(t)
      : t.skip("run make test-browser, which installs Element Plus"),
  );
}

dropdownTest("a hover menu stays open until the prompt is sent, and gets none of its keys", async (t) => {
  const { host, page, item } = await pickInDropdown(t);
  const { x, y } = await item.boundingBox();
  await page.keyboard.type("Make ");
  await hover(page, page.getByText("Rename"));
  await page.getByText("Actions").hover();
  await page.mouse.move(400, 300, { steps: 5 });
  await page.clock.runFor(2000);
  assert.equal(await item.isVisible(), true);
  await page.keyboard.type("it red.\n");
  const prompt = await host.prompt();
  assert.match(prompt.content, /^Make it red\.\n[^]*text: "Delete"/);
  assert.deepEqual(await coloursAt(page, pictureOf(prompt), [x + 8, y + 20]), ["#00ff00"]);

  await item.waitFor({ state: "hidden" });
  await page.keyboard.type("And bold.\n");
  assert.match((await host.prompt()).content, /^And bold\.\n/);
  assert.deepEqual(await keysOfPage(page), []);
});

dropdownTest("a hover menu closes once its pick is removed, the panel closed, or the page pressed", async (t) => {
  const { page, item } = await pickInDropdown(t);
  const drops = [
    () => panel(page).getByRole("button", { name: "Remove pick 1" }).click(),
    () => page.keyboard.press("Escape"),
    () => page.mouse.click(400, 300),
  ];
  for (const drop of drops) {
    await page.mouse.move(400, 300, { steps: 2 });
    await page.clock.runFor(2000);
    assert.equal(await item.isVisible(), true);
    await drop();
    await item.waitFor({ state: "hidden" });
    await page.getByText("Actions").hover();
    await item.hover();
    await pick(page, item);
  }
});

browserTest("a script cannot take the keys from a prompt that is being written, but the user can", async (t) => {
  const { host, page } = await overlaid(
    t,
    `${RECORD_KEYS}<input aria-label="Search"><dialog><button>Confirm</button></dialog>`,
  );
  await justType(page);
  await page.keyboard.type("a");
  const thefts = [
    "document.querySelector('input').focus()",
    "document.activeElement.blur()",
    "document.querySelector('dialog').showModal()",
  ];
  for (const theft of thefts) {
    await page.evaluate(theft);
    await page.keyboard.type("b");
  }
  await page.locator("dialog").evaluate((dialog) => dialog.close());
  await page.keyboard.type("c");
  assert.deepEqual([await composer(page).inputValue(), await keysOfPage(page)], ["abbbc", []]);
  await page.getByLabel("Search").click();
  await page.keyboard.type("d");
  assert.deepEqual(await keysOfPage(page), ["keydown d", "keyup d"]);
  assert.match((await send(page, host)).content, /^abbbc\n/);
});

browserTest("keys do not reach the page while the panel loads, or as it closes", async (t) => {
  const { page } = await overlaid(t, `${RECORD_KEYS}<button autofocus onclick="keys.push('pressed')">Delete</button>`);
  let load;
  const loading = new Promise((resolve) => (load = resolve));
  await page.route("**/overlay-panel.js*", (route) => loading.then(() => route.continue()));
  await page.keyboard.press("Alt+A");
  await page.keyboard.press("Enter");
  load();
  await picker(page).waitFor();
  await page.keyboard.down("Escape");
  await launcher(page).waitFor();
  await page.keyboard.down("Escape");
  await page.keyboard.up("Escape");
  assert.deepEqual(await keysOfPage(page), []);
  await page.keyboard.press("Escape");
  assert.deepEqual(await keysOfPage(page), ["keydown Escape", "keyup Escape"]);
});

browserTest("the shortcut works while a reload brings the panel back", async (t) => {
  const { page } = await overlaid(t, RECORD_KEYS);
  await justType(page);
  await composer(page).click();
  let load;
  const loading = new Promise((resolve) => (load = resolve));
  await page.route("**/overlay-panel.js*", (route) => loading.then(() => route.continue()));
  await page.reload();
  await page.keyboard.press("Delete");
  await page.keyboard.press("Alt+A");
  load();
  await picker(page).waitFor();
  assert.deepEqual(await keysOfPage(page), []);
});

browserTest("Option+A is found by the letter on the key, whatever it types", async (t) => {
  const { page } = await overlaid(t, "<p>Total</p>");
  const isTaken = (key, code, keyCode) =>
    page.evaluate(
      (fields) =>
        !document.activeElement.dispatchEvent(
          new KeyboardEvent("keydown", { ...fields, altKey: true, bubbles: true, cancelable: true }),
        ),
      { key, code, keyCode },
    );
  // A French Mac's Q, and an American Mac's apostrophe.
  assert.deepEqual([await isTaken("‡", "KeyA", 81), await isTaken("æ", "Quote", 222)], [false, false]);
  for (const keys of [
    ["æ", "KeyQ", 65],
    ["å", "KeyA", 65],
    ["ф", "KeyA", 0],
  ]) {
    assert.equal(await isTaken(...keys), true);
    await picker(page).press("Escape");
    await launcher(page).waitFor();
  }
});

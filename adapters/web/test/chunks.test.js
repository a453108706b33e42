// What the overlay loads, and when.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { heaviestLoad } from "../build/chunks.js";
import { browserTest } from "./browser.js";
import { root } from "./host.js";
import { overlaid, panel, pick, pictureChip, send } from "./overlay.js";

const PAGE = "<button>Buy</button>";
const gzipped = (name) => gzipSync(readFileSync(join(root, "adapters/web/client/dist", name))).length;

async function loadedBy(page) {
  const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  return urls.map((url) => basename(new URL(url).pathname)).filter((name) => /^overlay.*\.js$/.test(name));
}

test("a budget counts what loads at once, what always follows, and the heaviest choice with all that it may load", () => {
  const output = (entryPoint, atOnce = [], byNeed = []) => ({
    entryPoint,
    imports: [
      ...atOnce.map((path) => ({ path, kind: "import-statement" })),
      ...byNeed.map((path) => ({ path, kind: "dynamic-import" })),
    ],
  });
  const graph = {
    panel: output("panel.ts", ["shared"], ["picture", "react", "vue", "diff"]),
    shared: output(undefined),
    picture: output("capture/picture.ts", ["shared"]),
    react: output("locate/react.ts", ["shared"], ["maps"]),
    maps: output("maps.ts"),
    vue: output("locate/vue.ts"),
    diff: output("diff.ts"),
  };
  const sizes = { panel: 1, shared: 2, picture: 4, react: 8, maps: 32, vue: 16, diff: 64 };
  const budget = { outputs: ["panel"], always: /^capture/, oneOf: /^locate/ };
  assert.deepEqual(
    heaviestLoad(budget, graph, (path) => sizes[path]),
    { paths: ["panel", "shared", "picture", "react", "maps"], size: 47 },
  );
});

browserTest("a page loads the loader alone, and under 90 kB by the end of a first pick", async (t) => {
  const { page } = await overlaid(t, PAGE);
  assert.deepEqual(await loadedBy(page), ["overlay.js"]);
  await pick(page, page.getByText("Buy"));
  await pictureChip(page).waitFor();
  const names = await loadedBy(page);
  const size = names.reduce((sum, name) => sum + gzipped(name), 0);
  assert.ok(names.includes("overlay-panel.js") && size < 90_000, `${size} bytes in ${names}`);
  assert.deepEqual(
    names.filter((name) => name.includes("Markdown")),
    [],
  );
});

browserTest("an answer shows as plain text while its parser cannot be loaded, and is drawn once it can", async (t) => {
  const { host, page } = await overlaid(t, PAGE);
  await page.route(/overlay-Markdown/, (route) => route.abort());
  await pick(page, page.getByText("Buy"));
  await host.reply(await send(page, host, "Why?"), "It is **sold out**.");
  await panel(page).locator(".markdown", { hasText: "It is **sold out**." }).locator("p").waitFor();
  await page.unrouteAll();
  assert.equal(await panel(page).locator(".markdown strong").textContent(), "sold out");
});

test("no built file has a hash in its name", () => {
  const names = ["client", "console"].flatMap((part) => readdirSync(join(root, "adapters/web", part, "dist")));
  assert.deepEqual(
    names.filter((name) => /[A-Z\d]{8}/.test(name)),
    [],
  );
});

browserTest("a page that is open through an upgrade runs no changed chunk, and fetches it only once", async (t) => {
  const { host, page } = await overlaid(t, PAGE);
  let fetches = 0;
  await page.route(/overlay-Markdown/, async (route) => {
    fetches++;
    const response = await route.fetch();
    const upgraded = (await response.text()).replace(/includes\("\w{8}"\)/, 'includes("upgraded")');
    await route.fulfill({ response, body: `${upgraded}\nglobalThis.upgradeRan = true;` });
  });
  await pick(page, page.getByText("Buy"));
  for (const answer of ["It is **sold out**.", "It is **back** soon."]) {
    await host.reply(await send(page, host, "Why?"), answer);
    await panel(page).locator(".markdown", { hasText: answer }).locator("p").waitFor();
  }
  assert.deepEqual([await page.evaluate(() => globalThis.upgradeRan), fetches], [undefined, 1]);

  await page.unrouteAll();
  await page.reload();
  await panel(page).locator(".markdown strong", { hasText: "sold out" }).waitFor();
});

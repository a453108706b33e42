// From a pick or an error in a real Astro app to the prompt at the host.
import assert from "node:assert/strict";
import { visit } from "./browser.js";
import { newerNode, newerNodeTest } from "./newer-node.js";
import { justType, pick, send } from "./overlay.js";
import { sitesOf } from "./sites.js";
import { project, startServer, startSession } from "./vite.js";

const astroApp = () => project("astro", { versions: "astro" });
const startAstro = (t, app) => startServer(t, app, ["node_modules/astro/bin/astro.mjs", "dev"], { node: newerNode });
const text = (page, words) => page.locator("#app").getByText(words, { exact: true });

async function checkPicks(page, app, host) {
  await page.locator("[data-astro-source-file]").first().waitFor({ state: "detached" }); // the toolbar removes the stamps
  await pick(page, ...["Cart", "Oolong", "Pay"].map((words) => text(page, words)));
  assert.deepEqual(sitesOf(await send(page, host, "Align these.")), [
    ["Card", app.lineOf("src/components/Card.astro", "<h2"), undefined],
    ["index", app.lineOf("src/pages/index.astro", "<li"), undefined],
    ["index", app.lineOf("src/pages/index.astro", "<button"), undefined],
  ]);
}

newerNodeTest("each pick has its line, before and after an edit, and an error page has its exception", async (t) => {
  const app = astroApp();
  const host = await startSession(t, app);
  const url = await startAstro(t, app);
  const page = await visit(t, url);
  await checkPicks(page, app, host);
  app.edit("src/pages/index.astro", "<h1>Tea shop", "\n\n<h1>Tea house");
  await text(page, "Tea house").waitFor();
  await checkPicks(page, app, host);
  await page.keyboard.press("Escape");

  assert.equal((await page.goto(`${url}boom`)).status(), 500);
  await page.locator("vite-error-overlay").waitFor({ state: "attached" });
  await justType(page);
  const { content } = await send(page, host, "It is broken.");
  assert.match(
    content,
    new RegExp(`Server exception: ${app.lineOf("src/pages/boom.astro", "throw")}\n.*the orders table is missing`),
  );
});

newerNodeTest("a pick has its line after the client router has dropped the overlay's tag", async (t) => {
  const app = astroApp();
  const routed = (body) =>
    `---\nimport { ClientRouter } from "astro:transitions";\n---\n<head><ClientRouter /></head>\n<main id="app">\n${body}</main>`;
  app.write("src/pages/first.astro", routed('<a href="/second">Onward</a>'));
  app.write("src/pages/second.astro", routed("<h2>Arrived</h2>"));
  const host = await startSession(t, app);
  const page = await visit(t, `${await startAstro(t, app)}first`);
  await page.locator("aiui-overlay").waitFor({ state: "attached" });
  await page.waitForFunction(() => history.state); // the router has started
  await text(page, "Onward").click();
  await page.locator("script[data-root]").waitFor({ state: "detached" });
  await pick(page, text(page, "Arrived"));
  assert.deepEqual(sitesOf(await send(page, host, "Larger.")), [["second", "src/pages/second.astro:6", undefined]]);
});

// The overlay through the proxy command, in a browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { browserTest, site, visit } from "./browser.js";
import { startHost } from "./host.js";
import { coloursAt, composer, launcher, panel, pick, pictureOf, send } from "./overlay.js";
import { pairingLink } from "./pairing.js";
import { startProxy } from "./proxy.js";
import { project, startSession, startVite } from "./vite.js";

const PAGE = '<!doctype html><title>Shop</title><body bgcolor="#ffeedd"><button>Buy</button>';
const buy = (page) => page.getByRole("button", { name: "Buy", exact: true });

/** Serves an app, and returns its port. */
async function serve(t, handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), server.closeAllConnections()));
  return String(server.address().port);
}

for (const policy of ["default-src 'self'", "default-src 'none'", "default-src 'self'; script-src 'strict-dynamic'"]) {
  browserTest(`under ${policy}, a pick, its picture and the answer work`, async (t) => {
    const host = await startHost(t);
    const headers = { "Content-Type": "text/html", "Content-Security-Policy": policy };
    const app = await serve(t, (_, response) => response.writeHead(200, headers).end(PAGE));
    const page = await visit(t, await startProxy(t, host, app), { reducedMotion: "reduce" });
    await pick(page, buy(page));
    const prompt = await send(page, host, "Why?");
    assert.deepEqual(await coloursAt(page, pictureOf(prompt), [300, 400]), ["#ffeedd"]);
    await host.reply(prompt, "It is **fixed**.");
    await panel(page).locator("strong", { hasText: "fixed" }).waitFor();
  });
}

browserTest("a page keeps the overlay once its service worker passes its requests on", async (t) => {
  const worker = 'addEventListener("fetch", (event) => event.respondWith(fetch(event.request)))';
  const app = await serve(t, ({ url }, response) => {
    const [type, body] = url === "/worker.js" ? ["text/javascript", worker] : ["text/html", PAGE];
    response.setHeader("Content-Type", type).end(body);
  });
  const host = await startHost(t);
  const page = await visit(t, await startProxy(t, host, app));
  await page.evaluate(() => navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready));
  assert.equal((await page.reload()).fromServiceWorker(), true);
  await pick(page, buy(page));
  assert.equal((await send(page, host, "Why?")).picks.length, 1);
});

browserTest("it takes a key and a side, and follows the session to another port", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, await startProxy(t, host, await site(t, PAGE), ["--key", "F2", "--side", "left"]));
  assert.ok((await launcher(page).boundingBox()).x < 100);
  await page.keyboard.press("F2");
  await page.getByRole("button", { name: "Just type" }).click();
  await host.stop("SIGKILL");
  await panel(page).getByText(`No session is running in ${host.dir}`).waitFor();

  const next = await startHost(t, host.dir, [], { AIUI_CACHE: host.cache });
  await panel(page).locator(`a[href="${next.url}/"]`).waitFor();
  assert.equal((await send(page, next, "Again")).content.split("\n")[0], "Again");
});

browserTest("under a private session, a page gets in only once it is paired", async (t) => {
  const host = await startHost(t, undefined, ["--private"]);
  const url = await startProxy(t, host, await site(t, PAGE));
  const stranger = await visit(t, url);
  await launcher(stranger).click();
  await panel(stranger)
    .getByText(/not paired/)
    .waitFor();

  const page = await visit(t, await pairingLink(host, url));
  await host.listed("overlay__errors");
  await pick(page, buy(page));
  assert.equal((await send(page, host, "Why?")).picks.length, 1);
});

browserTest("a page with its own tag, and a base on another origin, has one overlay that works", async (t) => {
  const host = await startHost(t);
  const own = `<base href="${await site(t, "")}"><script src="${host.url}/overlay.js"></script>`;
  const page = await visit(t, await startProxy(t, host, await site(t, PAGE.replace("<body", `${own}<body`))));
  await pick(page, buy(page));
  assert.equal(await page.locator("aiui-overlay").count(), 1);
  assert.equal((await send(page, host, "Why?")).picks.length, 1);
});

for (const plugin of [true, false]) {
  browserTest(
    `Vite ${plugin ? "with" : "without"} the plugin has one overlay, its lines, and hot updates`,
    async (t) => {
      const app = project("react");
      if (!plugin) app.edit("vite.config.js", /aiui\(\)/, "null");
      const host = await startSession(t, app);
      const page = await visit(t, await startProxy(t, host, await startVite(t, app)));
      const heading = page.locator("#app h1");
      await pick(page, heading);
      await composer(page).fill("Bigger.");
      assert.equal(await page.locator("aiui-overlay").count(), 1);
      assert.equal((await send(page, host)).picks[0].source, app.lineOf("src/App.tsx", "<h1"));

      await page.evaluate(() => Object.assign(window, { kept: true }));
      app.edit("src/App.tsx", "<h1>Tea shop", "<h1>Tea house");
      await heading.getByText("Tea house").waitFor();
      assert.equal(await page.evaluate(() => window.kept), true);
    },
  );
}

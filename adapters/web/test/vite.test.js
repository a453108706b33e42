// The Vite plugin: how it finds a session, what it keeps out, and the app's own use of the client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { resolveConfig } from "vite";
import aiui from "../client/dist/vite.js";
import { browserTest, site, visit } from "./browser.js";
import { composer, justType, launcher, panel, pick, send } from "./overlay.js";
import { pairingLink } from "./pairing.js";
import { project, startServer, startSession, startVite } from "./vite.js";

/* global session, answer */

const plainApp = (script = "", files = {}) => project("plain", { files: { "main.js": script, ...files } });
const discovered = async (url) => (await fetch(`${url}@aiui/session`)).json();

test("it finds this project's session, and never another project's or worktree's", async (t) => {
  const app = plainApp("", { ".git": "gitdir: elsewhere", "../other/.keep": "" });
  await startSession(t, app, join(app.dir, "../other"));
  const url = await startVite(t, app);
  await startSession(t, app, join(app.dir, "..")); // the worktree around the app's
  assert.deepEqual(await discovered(url), {
    error: `no session is running in ${app.dir}: start one there with aiui-claude-channel claude`,
  });

  const own = await startSession(t, app);
  assert.deepEqual(await discovered(url), { url: own.url });
  await startSession(t, app);
  assert.deepEqual(await discovered(url), { url: own.url }, "a second session takes the conversation over");
});

test("a private session is found too, and only its address is told", async (t) => {
  const app = plainApp();
  const host = await startSession(t, app, app.dir, ["--private"]);
  assert.deepEqual(await discovered(await startVite(t, app)), { url: host.url });
});

browserTest("the app runs with no session, and a session on any port is found", async (t) => {
  const app = plainApp(
    'import { agentToolkit } from "aiui-claude-channel-client"; agentToolkit("app").registerTool({ name: "one", description: "One", run: () => 1 }); document.body.append("Running");',
  );
  const killed = await startSession(t, app);
  await killed.stop("SIGKILL"); // its entry stays in the registry
  const page = await visit(t, await startVite(t, app));
  await page.getByText("Running").waitFor();
  await launcher(page).click();
  await panel(page).getByText(`No session is running in ${app.dir}`).waitFor();

  for (const words of ["First", "After a restart"]) {
    const host = await startSession(t, app);
    await panel(page).locator(`a[href="${host.url}/"]`).waitFor();
    await composer(page).fill(words);
    assert.equal((await send(page, host)).content.split("\n")[0], words);
    await host.listed("app__one");
    await host.stop();
  }
});

browserTest("under a private session, one link pairs both the app's client and the overlay", async (t) => {
  const app = plainApp(
    'import { agentToolkit } from "aiui-claude-channel-client"; agentToolkit("app").registerTool({ name: "one", description: "One", run: () => 1 });',
  );
  const host = await startSession(t, app, app.dir, ["--private"]);
  const url = await startVite(t, app);
  const page = await visit(t, await pairingLink(host, url));
  await host.listed("app__one");
  await host.listed("overlay__screenshot");
  assert.equal(page.url(), url);
});

browserTest("a page that has only Vite's client gets the overlay, with its options and under a base", async (t) => {
  const app = plainApp("", {
    "public/own.html": '<!doctype html><script type="module" src="/shop/@vite/client"></script>',
  });
  app.edit("vite.config.js", "plugins: [aiui()]", 'base: "/shop/", plugins: [aiui({ key: "F2", side: "left" })]');
  const host = await startSession(t, app);
  const page = await visit(t, `${await startVite(t, app)}own.html`);
  await launcher(page).waitFor();
  assert.equal((await launcher(page).boundingBox()).x, 16);
  await page.keyboard.press("F2");
  await page.getByRole("button", { name: "Just type" }).click();
  assert.equal((await send(page, host, "Here?")).meta.page_url, page.url());
});

browserTest("a hot update replaces a module's sessions, listeners and tools", async (t) => {
  const app = plainApp(`
    import { agentToolkit, ask, connectSession } from "aiui-claude-channel-client";
    const edit = "one";
    window.session = connectSession({ label: edit });
    connectSession({ label: "second " + edit });
    session.on("cart", () => (window.heard ??= []).push(edit));
    agentToolkit("app").registerTool({ name: edit, description: edit, run: () => edit });
    agentToolkit("app").registerReporter(edit, () => true);
    window.answer ??= ask("With no url?");
    import.meta.hot.accept();`);
  const host = await startSession(t, app);
  const page = await visit(t, await startVite(t, app));
  await host.reply(await host.prompt(), "Yes.");
  assert.equal(await page.evaluate(() => answer), "Yes.");
  for (const edit of ["two", "three"]) {
    app.edit("main.js", /edit = "\w+"/, `edit = "${edit}"`);
    await host.listed(`app__${edit}`);
  }
  await page.waitForFunction(
    () =>
      session
        .peers()
        .map(({ label }) => label)
        .sort()
        .join() === "second three,three",
  );
  assert.deepEqual(await page.evaluate(() => (session.set("cart", 1), window.heard)), ["three"]);
  await host.listed("app__one", false);
  await host.listed("app__two", false);
  assert.deepEqual((await host.tool("app__report")).json(), { three: true });
});

/** Mounts Vite under its base, as Express does, which takes the base off each URL. */
const MIDDLEWARE_SERVER = `
  import { readFileSync } from "node:fs";
  import { createServer } from "node:http";
  import { createServer as createVite } from "vite";
  const server = createServer(async (request, response) => {
    request.originalUrl = request.url;
    request.url = request.url.replace(/^\\/shop/, "");
    const html = () => vite.transformIndexHtml("/", readFileSync("index.html", "utf8"), request.originalUrl);
    if (request.url === "/") response.setHeader("Content-Type", "text/html").end(await html());
    else vite.middlewares(request, response, () => response.writeHead(404).end());
  });
  const vite = await createVite({ base: "/shop/", appType: "custom", server: { middlewareMode: true, hmr: { server } } });
  server.listen(process.argv.at(-1), "127.0.0.1", () => console.log("Local: http://localhost:" + process.argv.at(-1) + "/shop/"));`;

for (const versions of ["current", "older"]) {
  browserTest(
    `${versions} Vite: a backend's page with scripts from Vite's origin gets the overlay and the session`,
    async (t) => {
      const main = 'import { ask } from "aiui-claude-channel-client"; window.answer = ask("From the app");';
      const app = project("plain", { versions, files: { "main.js": main } });
      const host = await startSession(t, app);
      const vite = await startVite(t, app);
      const scripts = ["@vite/client", "main.js"].map((path) => `<script type="module" src="${vite}${path}"></script>`);
      const page = await visit(t, await site(t, `<!doctype html>${scripts.join("")}<h1>Backend</h1>`));
      await host.reply(await host.prompt(), "Heard.");
      assert.equal(await page.evaluate(() => answer), "Heard.");
      await pick(page, page.getByText("Backend"));
      assert.equal((await send(page, host, "Here?")).meta.page_url, page.url());
    },
  );

  browserTest(`${versions} Vite: it works in middleware mode, mounted under its base`, async (t) => {
    const app = project("react", { versions, files: { "server.js": MIDDLEWARE_SERVER } });
    const host = await startSession(t, app);
    const page = await visit(t, await startServer(t, app, ["server.js"]));
    await pick(page, page.getByText("Cart", { exact: true }));
    assert.equal((await send(page, host, "Here?")).picks[0].source, "src/Card.jsx:4");
  });

  browserTest(`${versions} Vite: a prompt has a compile error with its line, until it is mended`, async (t) => {
    const app = project("react", { versions });
    const host = await startSession(t, app);
    const page = await visit(t, await startVite(t, app));
    await page.getByText("Cart", { exact: true }).waitFor();
    app.edit("src/Card.jsx", "<h2>", "<h2 =>");
    await page.locator("vite-error-overlay").waitFor({ state: "attached" });
    await justType(page);
    assert.match((await send(page, host, "It is broken.")).content, /^Compile error: src\/Card.jsx:4\n[^]*<h2 =>/m);
    const standing = () =>
      page.evaluate(() => globalThis[Symbol.for("aiui.faults")].flatMap((source) => source()).length);
    assert.equal(await standing(), 1);
    app.edit("src/Card.jsx", "<h2 =>", "<h2>Your ");
    await page.getByText("Your Cart").waitFor();
    assert.equal(await standing(), 0);
  });

  test(`${versions} Vite: the plugin's routes keep to allowedHosts`, async (t) => {
    const app = project("plain", { versions, files: { "main.js": "" } });
    app.edit("vite.config.js", "plugins:", 'server: { allowedHosts: ["shop.test"] }, plugins:');
    const url = await startVite(t, app);
    const status = async (name, host) =>
      (await once(get(`${url}@aiui/${name}`, { headers: { host } }), "response"))[0].resume().statusCode;
    for (const name of ["session", "overlay.js"]) {
      assert.deepEqual([await status(name, "shop.test"), await status(name, "other.test")], [200, 403], name);
    }
  });

  test(`${versions} Vite does not serve .aiui-cache, and still keeps its own secrets`, async (t) => {
    const app = project("plain", {
      versions,
      files: { "main.js": "", ".aiui-cache/attachments/a.txt": "private", ".env": "KEY=private" },
    });
    const url = await startVite(t, app);
    const file = ".aiui-cache/attachments/a.txt";
    for (const path of [file, `${file}?raw`, `@fs${app.dir}/${file}`, file.replace(".", "%2E"), ".env"]) {
      assert.equal((await fetch(url + path)).status, 403, path);
    }
  });
}

const resolved = (config) => resolveConfig({ configFile: false, ...config }, "serve");

test("a watcher that is off stays off", async () => {
  assert.equal((await resolved({ server: { watch: null }, plugins: [aiui()] })).server.watch, null);
  assert.deepEqual((await resolved({ plugins: [aiui()] })).server.watch.ignored, ["**/.aiui-cache/**"]);
});

test("SvelteKit finds no hook for index.html to warn of", async () => {
  let hooks;
  const kit = {
    name: "vite-plugin-sveltekit-setup",
    configResolved: ({ plugins }) =>
      void (hooks = plugins.filter(({ name, transformIndexHtml }) => /^aiui/.test(name) && transformIndexHtml)),
  };
  await resolved({ plugins: [Promise.resolve([kit]), aiui()] });
  assert.deepEqual(hooks, []);
});

test("a key that is none fails when the config is read", () => {
  assert.throws(() => aiui({ key: "Ctrl+" }), /"Ctrl\+" is not a key/);
});

test("the production build is the same without the plugin", () => {
  const app = project("react");
  const build = () => {
    execFileSync(process.execPath, [app.vite, "build"], { cwd: app.dir });
    return [
      app.read("dist/index.html"),
      ...readdirSync(join(app.dir, "dist/assets")).map((name) => app.read(`dist/assets/${name}`)),
    ];
  };
  const withPlugin = build();
  app.edit("vite.config.js", ", aiui()", "");
  assert.deepEqual(withPlugin, build());
});

// From a pick or an error in a real Next.js app to the prompt at the host.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { browserTest, visit } from "./browser.js";
import { folder, root } from "./host.js";
import { nextApp, nextCommand, startNext } from "./next.js";
import { chips, justType, launcher, panel, partOf, pick, send } from "./overlay.js";
import { importSource } from "./source.js";
import { sitesOf } from "./sites.js";
import { environmentOf, startSession } from "./vite.js";

/* global answer */

const text = (page, words) => page.locator("#app").getByText(words, { exact: true });

/** Until React has taken the page over, its elements have only their lines. */
const hydrated = (page) =>
  page.waitForFunction(() => [...document.querySelectorAll("#app a")].every((link) => link.onclick));

async function sitesOfPicks(page, host, ...locators) {
  await hydrated(page);
  await pick(page, ...locators);
  return sitesOf(await send(page, host, "Align these."));
}

browserTest("each pick has its line, in both routers, before and after a hot edit", async (t) => {
  const app = nextApp();
  const host = await startSession(t, app);
  const url = await startNext(t, app);
  const page = await visit(t, url);
  const complaints = [];
  page.on(
    "console",
    (message) =>
      message.type() === "error" && !message.location().url.endsWith("favicon.ico") && complaints.push(message.text()),
  );

  async function checkHome() {
    const locators = [
      page.locator("h1"),
      page.getByAltText("A cup"),
      ...["Cart", "Add", "Terms", "About"].map((words) => text(page, words)),
    ];
    assert.deepEqual(await sitesOfPicks(page, host, ...locators), [
      ["Home", app.lineOf("app/page.tsx", "<h1"), undefined],
      ["Image", "not known", app.lineOf("app/page.tsx", "<Image")],
      ["Card", app.lineOf("app/Card.tsx", "<h2"), app.lineOf("app/page.tsx", "<Card")],
      ["Counter", app.lineOf("app/Counter.tsx", "<button"), app.lineOf("app/page.tsx", "<Counter")],
      ["LinkComponent", "not known", app.lineOf("app/Counter.tsx", "<Link")],
      ["Link", "not known", app.lineOf("app/page.tsx", ">About<")],
    ]);
  }
  await checkHome();
  await page.keyboard.press("Escape");
  await text(page, "Add").click();
  app.edit("app/Counter.tsx", "<p>Cups", "<hr />\n<hr />\n<p>Mugs");
  await text(page, "Mugs: 1").waitFor(); // its state is kept
  app.edit("app/page.tsx", "<h1>Tea shop</h1>", '\n\n<h1 title="new"\n  lang="en">Tea house</h1>');
  await text(page, "Tea house").waitFor();
  await checkHome();

  await page.goto(`${url}about`);
  const checkAbout = async () =>
    assert.deepEqual(await sitesOfPicks(page, host, text(page, "Since May"), text(page, "Home")), [
      ["About", app.lineOf("pages/about.tsx", "Since May"), undefined],
      ["LinkComponent", "not known", app.lineOf("pages/about.tsx", "<Link")],
    ]);
  await checkAbout();
  assert.equal(await text(page, "Since May").evaluate((element) => getComputedStyle(element).color), "rgb(0, 100, 0)");
  app.edit("pages/about.tsx", "<h1>About us", "\n\n<h1>Our story");
  await text(page, "Our story").waitFor();
  await checkAbout();
  assert.deepEqual(complaints, []);
});

browserTest("a prompt has the server's exceptions for its page, and a compile error while it stands", async (t) => {
  const app = nextApp();
  const host = await startSession(t, app);
  const url = await startNext(t, app, { path: "boom" });
  const page = await visit(t, "about:blank");
  page.removeAllListeners("pageerror"); // Next throws the server's errors again in the page
  async function complain() {
    await justType(page);
    const { content } = await send(page, host, "It is broken.");
    await page.keyboard.press("Escape");
    return content;
  }

  assert.equal((await page.goto(`${url}boom`)).status(), 500);
  const thrown = await complain();
  assert.match(
    thrown,
    new RegExp(
      `Server exception: ${app.lineOf("app/boom/page.tsx", "throw")}\n.*GET /boom\n.*the orders table is missing`,
    ),
  );

  await page.goto(url);
  assert.equal(
    await page.evaluate(async () => (await fetch("/api/order", { method: "POST", body: "a private order" })).status),
    500,
  );
  const posted = await complain();
  assert.match(
    posted,
    new RegExp(
      `Server exception: ${app.lineOf("app/api/order/route.ts", "throw")}\n.*POST /api/order\n.*RangeError: no tea is left[^]*cause.: Error: the store is closed`,
    ),
  );
  assert.doesNotMatch(posted, /orders table|a private order/);

  app.edit("app/Counter.tsx", "useState(0)", "useState(0");
  await justType(page);
  await chips(page).getByText("Compile error").waitFor();
  await page.reload(); // onto Next's own page for a build error
  await chips(page).getByText("Compile error").waitFor();
  const broken = partOf(await send(page, host, "It is broken."), "Compile error");
  assert.equal(broken[0], `Compile error: ${app.lineOf("app/Counter.tsx", "useState(0")}`);
  assert.match(broken[2], /Expected ','/);
  assert.doesNotMatch(broken.join(), /next-loader/);

  app.edit("app/Counter.tsx", "useState(0", "useState(7)");
  await text(page, "Cups: 7").waitFor();
  await panel(page).locator(`a[href="${host.url}/"]`).waitFor();
  await host.listed("overlay__errors");
  assert.deepEqual((await host.tool("overlay__errors")).json().compileErrors, []);
});

const OWN_SETUP = {
  "next.config.js": `const aiui = require("aiui-claude-channel-client/next");
    module.exports = aiui(async (phase) => ({
      basePath: "/shop",
      allowedDevOrigins: ["*.shop.test"],
      env: { PHASE: phase },
      rewrites: async () => [{ source: "/welcome", destination: "/" }],
      instrumentationClientInject: ["./injected.js"],
      turbopack: { rules: { "Card.tsx": { loaders: [require.resolve("./banner.cjs")] } } },
    }), { key: "F2", side: "left", tag: "sec…" });`,
  "banner.cjs": 'module.exports = (source) => "\\n\\n" + source.replace("{title}", "Your {title}");',
  "injected.js": "window.injected = process.env.PHASE;",
  "instrumentation.ts": 'export function onRequestError() { console.log("the app was told too"); }',
  "instrumentation-client.ts":
    'import { ask } from "aiui-claude-channel-client"; (window as any).answer = ask("From the app");',
  "proxy.ts": `import { NextResponse, type NextRequest } from "next/server";
    export default (request: NextRequest) =>
      /^\\/(welcome|boom)|_next/.test(request.nextUrl.pathname) ? undefined : new NextResponse("Sign in", { status: 401 });`,
};

browserTest("it keeps the user's config, and works behind an auth middleware, from another folder", async (t) => {
  const app = nextApp(OWN_SETUP);
  rmSync(join(app.dir, "next.config.ts"));
  const host = await startSession(t, app, app.dir, ["--tag", "second"]);
  await startSession(t, app, app.dir, ["--tag", "newer"]);
  const url = await startNext(t, app, { path: "shop/welcome", args: ["app"], cwd: join(app.dir, "..") });
  assert.equal((await fetch(`${url}shop/@aiui/session`)).status, 401);
  const page = await visit(t, `${url}shop/welcome`);
  await host.reply(await host.prompt(), "Heard.");
  assert.deepEqual(await page.evaluate(async () => [await answer, window.injected]), [
    "Heard.",
    "phase-development-server",
  ]);
  assert.equal((await launcher(page).boundingBox()).x, 16);
  assert.equal(await text(page, "Your Cart").getAttribute("data-source-loc"), app.lineOf("app/Card.tsx", "<h2"));
  await (await fetch(`${url}shop/boom`)).text();

  const session = await page.locator("script[data-discovery]").getAttribute("data-discovery");
  const status = async (headers) => (await once(get(session, { headers }), "response"))[0].resume().statusCode;
  const origins = ["http://localhost:1", "https://a.shop.test", "https://a.b.shop.test", "https://other.test", "null"];
  assert.deepEqual(await Promise.all(origins.map((origin) => status({ origin }))), [200, 200, 403, 403, 403]);
  assert.equal(await status({ host: "other.test" }), 403);
  await app.stop();
  assert.match(app.output, /the app was told too/);
});

browserTest("under webpack a pick has its line too", async (t) => {
  const app = nextApp();
  const host = await startSession(t, app);
  const page = await visit(t, await startNext(t, app, { args: ["--webpack"] }));
  const sites = await sitesOfPicks(page, host, text(page, "Cart"), text(page, "Add"), text(page, "Terms"));
  assert.deepEqual(
    sites.map(([, source]) => source),
    [app.lineOf("app/Card.tsx", "<h2"), app.lineOf("app/Counter.tsx", "<button"), "not known"],
  );
  assert.equal(sites[2][2], app.lineOf("app/Counter.tsx", "<Link"));
});

test("allowedDevOrigins admits the hosts that Next admits, and no others", async () => {
  const { isAllowed } = await importSource("next/origins.ts");
  const { isCsrfOriginAllowed } = createRequire(import.meta.url)(
    "./apps/next/node_modules/next/dist/server/app-render/csrf-protection.js",
  );
  assert.equal(isAllowed("https://other.test", ["**"]), false);
  const wildcards = [
    "**",
    "*",
    "*.*",
    "**.*",
    "*.shop.test",
    "**.shop.test",
    "a.**.test",
    "shop.**",
    "*op.test",
    "**p.test",
  ];
  for (const pattern of [...wildcards, "", "Shop.Test", "intranet", "shop.test:3000", "10.0.*.*"]) {
    for (const host of ["intranet", "shop.test", "a.shop.test", "a.b.shop.test", "myshop.test", "10.0.0.7"])
      assert.equal(
        isAllowed(`http://${host}:3000`, [pattern]),
        isCsrfOriginAllowed(host, [pattern]),
        `${pattern} ${host}`,
      );
  }
});

test("the loader leaves alone what it cannot be sure of", (t) => {
  const { default: loader } = createRequire(import.meta.url)("../client/dist/next-loader.cjs");
  const dir = folder();
  function load(onDisk, given = onDisk) {
    const resourcePath = join(dir, "a.tsx");
    writeFileSync(resourcePath, onDisk);
    const callback = t.mock.fn();
    loader.call({ resourcePath, getOptions: () => ({ root: dir }), callback }, given);
    return callback.mock.calls[0].arguments[1].split("\nfunction __aiuiSite")[0];
  }
  assert.equal(load("\uFEFF\r\n<p {...rest} />"), '\uFEFF\r\n<p data-source-loc={"a.tsx:2"} {...rest} />');
  assert.equal(
    load("<A b=<B /> ><c.D /></A>"),
    ' __aiuiSite(<A b={__aiuiSite(<B />, "a.tsx:1")} >{__aiuiSite(<c.D />, "a.tsx:1")}</A>, "a.tsx:1")',
  );
  for (const same of ["<p>broken", "<mesh><boxGeometry /></mesh>", 'import "@react-three/fiber"; <line />'])
    assert.equal(load(same), same);
  assert.equal(load("<p />", "\n<p />"), "\n<p />", "another loader has moved the lines");
});

test("an older Next keeps its config, and is sent to the proxy", async (t) => {
  const dir = folder();
  mkdirSync(join(dir, "node_modules/next"), { recursive: true });
  writeFileSync(join(dir, "node_modules/next/package.json"), '{"version":"15.5.4"}');
  const wrapper = JSON.stringify(join(root, "adapters/web/client/dist/next.cjs"));
  writeFileSync(join(dir, "next.config.js"), `module.exports = require(${wrapper})({ basePath: "/shop" });`);
  const warn = t.mock.method(console, "warn", () => {});
  const configure = createRequire(import.meta.url)(join(dir, "next.config.js"));
  assert.deepEqual(await configure("phase-development-server"), { basePath: "/shop" });
  assert.match(warn.mock.calls[0].arguments[0], /this is 15.5.4.*aiui-claude-channel proxy/);
  assert.deepEqual({ ...configure }, { basePath: "/shop" }, "an outer wrapper that spreads it loses nothing");
});

test("the production build has nothing of ours", () => {
  const app = nextApp();
  execFileSync(process.execPath, [nextCommand(app), "build"], { cwd: app.dir, env: environmentOf(app) });
  const built = ["static", "server"].flatMap((name) =>
    readdirSync(join(app.dir, ".next", name), { recursive: true, withFileTypes: true }),
  );
  const texts = built
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  assert.ok(texts.some((file) => file.includes("Tea shop")));
  assert.deepEqual(
    texts.flatMap((file) => file.match(/@aiui|__aiui|AIUI_|aiui\.|data-source-loc/g) ?? []),
    [],
  );
});

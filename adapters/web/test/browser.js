// Opens pages in the Chromium that is on the PATH, or in $CHROMIUM.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** Returns the path of the first of these programs that is installed. */
export const onPath = (...names) =>
  names.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name))).find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
const skip = !executablePath && !process.env.CI && "no Chromium on the PATH; install one, or name it in CHROMIUM";
// Chromium reads only the last --disable-features, so Playwright's own list is repeated here.
const PLAYWRIGHT_DISABLES =
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable," +
  "LensOverlay,MediaRouter,PaintHolding,SuppressFullscreenFromUnfocusedView,ThirdPartyStoragePartitioning," +
  "AvoidCorsURLLoaderRestartOnRedirect,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch";
// app.test stands for a site that is not on loopback.
const args = [
  "--host-resolver-rules=MAP app.test 127.0.0.1",
  "--enable-features=WebMCP",
  "--use-fake-device-for-media-stream",
  "--use-fake-ui-for-media-stream",
  "--disable-quic",
  // Each window would load two hidden pages for its address bar, which cost as much time as a small test.
  `--disable-features=${PLAYWRIGHT_DISABLES},WebUIOmniboxPopup,WebUIOmniboxAimPopup`,
];

let launched;
const browser = () => (launched ??= chromium.launch({ executablePath, args }));
after(async () => (await launched)?.close());

export const browserTest = (name, run) => test(name, { skip }, run);

/** Opens a URL in a window of its own. An uncaught error in the page fails the test. */
export async function visit(t, url, options) {
  const context = await (await browser()).newContext(options);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "console",
    (message) =>
      /Content Security Policy|Trusted/.test(message.text()) && !url.includes("framing") && errors.push(message.text()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

/** Serves html from another port on localhost, and returns its URL. */
export async function site(t, html) {
  const server = createServer((_, response) =>
    response.setHeader("content-type", "text/html; charset=utf-8").end(html),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), server.closeAllConnections()));
  return `http://localhost:${server.address().port}/`;
}

/** Opens a page that has the client as the global aiui, and runs script at each load. */
export async function app(t, host, script = "") {
  const module = `import * as aiui from "${host.url}/client.js"; window.aiui = aiui; ${script}`;
  return visit(
    t,
    await site(
      t,
      `<!doctype html><title>Cart</title><p id="total">Total due</p><script type="module">${module}</script>`,
    ),
  );
}

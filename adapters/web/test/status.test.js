// What the console, the overlay and the client say is going on, when the session is not there as they left it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { app, browserTest, site, visit } from "./browser.js";
import { button, connected, exchange, inSight, openConsole, PUT_BACK, send } from "./console.js";
import { folder, startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { pairingLink } from "./pairing.js";
import { project, startSession, startVite } from "./vite.js";

/* global aiui, reasons, sockets */

const buttonSays = (page, words) => page.locator(`aiui-overlay .launcher[title="${words}"]`).waitFor();
const headerSays = (page, words) => page.locator(".connection").getByText(words, { exact: true }).waitFor();
const notice = (page) => page.locator("aiui-overlay .launcher-notice");

async function askAndClose(t) {
  const { host, page } = await overlay.overlaid(t, "<p>Total</p>");
  await overlay.justType(page);
  const prompt = await overlay.send(page, host, "Fix it.");
  await button(overlay.panel(page), "Stop").waitFor(); // until the prompt is drawn, the panel grows and Close moves
  await button(overlay.panel(page), "Close").click();
  return { host, page, prompt };
}

browserTest("the overlay's button follows the receipt and the connection", async (t) => {
  const { host, page, prompt } = await askAndClose(t);
  await buttonSays(page, "Sent, and not seen yet");
  await host.beginTurn(prompt);
  await buttonSays(page, "Claude is working");
  host.process.kill("SIGSTOP");
  await buttonSays(page, "Not responding");
  await host.stop("SIGKILL");
  await buttonSays(page, "No session");
  await host.start();
  await buttonSays(page, "No answer");
});

browserTest("after an API error the overlay's button says that there is no answer", async (t) => {
  const { host, page, prompt } = await askAndClose(t);
  await host.beginTurn(prompt);
  await host.hook("StopFailure", { error: "rate_limit", last_assistant_message: "Rate limit reached" });
  await buttonSays(page, "No answer");
  await page.reload();
  await buttonSays(page, "No answer");
});

browserTest("the overlay's button tells of a prompt that was queued after the panel had closed", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<p>Total</p>");
  await overlay.pick(page, page.getByText("Total"));
  await overlay.composer(page).fill("Fix it.");
  await overlay.composer(page).evaluate((field) => {
    for (const key of ["Enter", "Escape"]) field.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  });
  await host.reply(await host.prompt(), "Done.");
  await buttonSays(page, "Claude has finished");
});

browserTest("a killed server's seen prompt has no answer, before any restart", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await send(page, "Fix it.");
  await host.beginTurn(await host.prompt());
  await page.getByText("Seen", { exact: true }).waitFor();
  await host.stop("SIGKILL");
  await exchange(page, "No answer").getByText("The server stopped before an answer came").waitFor();
  assert.doesNotMatch(await page.locator(".exchange").textContent(), /Seen/);
  assert.equal(await button(page, PUT_BACK).count(), 1);
});

browserTest("a paired page is told to pair again after a restart, and then waits for that", async (t) => {
  const host = await startHost(t, undefined, ["--private"]);
  const url = await site(
    t,
    `<script type="module">
    import * as aiui from "${host.url}/client.js";
    Object.assign(window, { aiui, reasons: [], sockets: 0 });
    window.WebSocket = class extends WebSocket { constructor(...args) { super(...args); sockets++; } };
    const toolkit = aiui.agentToolkit("app", { onOffline: (reason) => reasons.push(reason) });
    toolkit.registerTool({ name: "look", description: "Look", run() {} });
  </script>`,
  );
  const page = await visit(t, "about:blank");
  await page.clock.install();
  await page.goto(await pairingLink(host, url));
  await host.listed("app__look");
  await host.stop();
  await page.waitForFunction(() => reasons.length === 1);
  await host.start();
  await page.waitForFunction(() => reasons.length === 2);
  assert.deepEqual(
    (await page.evaluate(() => reasons)).map((reason) => reason.split(": ")[1].split(";")[0]),
    ["the server is not running", "the server has restarted since this page was paired"],
  );

  // It makes sure once, which ends with its token on /health. Then many times the usual wait passes with no attempt.
  await (await page.waitForResponse((response) => response.request().headers().authorization)).finished();
  const before = await page.evaluate(async (url) => (await (await fetch(`${url}/health`)).text(), sockets), host.url);
  await page.clock.runFor(40_000);
  assert.equal(await page.evaluate(() => sockets), before);
  await (await page.context().newPage()).goto(await pairingLink(host, url));
  await host.listed("app__look");
});

browserTest("a pairing that comes just as a failed attempt ends is not missed", async (t) => {
  const host = await startHost(t, undefined, ["--private"]);
  const page = await app(t, host);
  await page.evaluate(
    (hash) => {
      // A diagnosis reads /health twice. The link comes as the second diagnosis reads its last answer.
      const { json } = Response.prototype;
      let reads = 0;
      Response.prototype.json = async function () {
        const follow = (onhashchange) => Object.assign(window, { onhashchange }).location.assign(hash);
        if (++reads === 4) await new Promise(follow);
        return json.call(this);
      };
      aiui.agentToolkit("app").registerTool({ name: "look", description: "Look", run() {} });
    },
    new URL(await pairingLink(host, page.url())).hash,
  );
  await host.listed("app__look");
});

browserTest("ask says at once that the page is not paired", async (t) => {
  const page = await app(t, await startHost(t, undefined, ["--private"]));
  const failure = await page.evaluate(() => {
    // No long timer fires, so only the diagnosis can end the wait.
    const { setTimeout } = window;
    window.setTimeout = (run, ms) => (ms >= 5000 ? 0 : setTimeout(run, ms));
    const signal = AbortSignal.timeout(20_000);
    return aiui.ask("Why?", { signal }).catch(({ outcome, message }) => [outcome, message]);
  });
  assert.match(failure.join(), /^not-sent,.*this page is not paired/);
});

for (const flags of [["--private"], ["--approvals"], ["--private", "--approvals"]]) {
  browserTest(`under ${flags.join(" ")}, a console whose pairing a restart has ended says so`, async (t) => {
    const host = await startHost(t, undefined, flags);
    const page = await visit(t, await pairingLink(host));
    await connected(page);
    await host.stop();
    await headerSays(page, "No session");
    await host.start();
    await headerSays(page, "Not paired");
    await page.locator(".banner").getByText("The server has restarted since this page was paired").waitFor();
    await page.goto(await pairingLink(host));
    await connected(page);
  });
}

browserTest("under the Vite plugin a suspended session is not responding, and is not said to be missing", async (t) => {
  const app = project("plain", { files: { "main.js": "" } });
  const host = await startSession(t, app);
  const url = await startVite(t, app);
  host.process.kill("SIGSTOP");
  const page = await visit(t, url);
  await overlay.justType(page);
  await overlay
    .panel(page)
    .getByText(/is not responding.*run fg/)
    .waitFor();
  await button(overlay.panel(page), "Close").click();
  await buttonSays(page, "Not responding");
  host.process.kill("SIGCONT");
  await buttonSays(page, "Point and ask (Alt+A)");
});

browserTest("the script tag's notice goes when the session is back", async (t) => {
  const { host, page } = await overlay.overlaid(t, "");
  await host.listed("overlay__errors");
  await host.stop();
  await page.locator("aiui-overlay .launcher[data-offline]").click();
  await notice(page).getByText("the server is not running").waitFor();
  await host.start();
  await notice(page).waitFor({ state: "hidden" });
});

browserTest("with the script tag, a press on a suspended session says so, and is served when it resumes", async (t) => {
  const { host, page } = await overlay.overlaid(t, "");
  await host.listed("overlay__errors");
  host.process.kill("SIGSTOP");
  await overlay.launcher(page).click();
  await notice(page).getByText("the server is not responding").waitFor();
  host.process.kill("SIGCONT");
  await overlay.picker(page).waitFor();
  assert.equal(await notice(page).isHidden(), true);
});

/** Returns a paired console with a permission card. */
async function askedPermission(t, options) {
  const host = await startHost(t, undefined, ["--approvals"]);
  const page = await visit(t, await pairingLink(host), options);
  await connected(page);
  const verdict = host.hook("PermissionRequest", { tool_name: "Bash", tool_input: '{"command":"make"}' });
  await page.locator(".approval").waitFor();
  return { host, page, verdict };
}

browserTest("Allow on a suspended server says that it is not responding, and the card stays", async (t) => {
  const { host, page, verdict } = await askedPermission(t);
  host.process.kill("SIGSTOP");
  await button(page, "Allow once").click();
  await page.locator(".approval").getByText("the server is not responding").waitFor();
  await headerSays(page, "Not responding");
  assert.equal(await page.locator(".approval").count(), 1);
  host.process.kill("SIGCONT");
  await host.hook("Stop", { last_assistant_message: "Done." });
  await verdict;
});

browserTest("in a narrow window a permission can be answered with the log open", async (t) => {
  const { page, verdict } = await askedPermission(t, { viewport: { width: 400, height: 640 } });
  await button(page, "Log").click();
  for (const part of [page.getByLabel("Filter the log"), page.locator(".approval .input")]) await inSight(part);
  await button(page, "Allow once").click();
  assert.match(JSON.stringify(await verdict), /behavior\\":\\"allow/);
});

browserTest("a page from a file is told to use localhost", async (t) => {
  const host = await startHost(t);
  const path = join(folder(), "index.html");
  writeFileSync(path, `<!doctype html><script src="${host.url}/overlay.js"></script>`);
  const page = await visit(t, pathToFileURL(path).href);
  await overlay.launcher(page).click();
  await notice(page)
    .getByText(/takes no page from a file.*open it at http:\/\/localhost/)
    .waitFor();
  assert.doesNotMatch(await notice(page).textContent(), /allow-origin/);
});

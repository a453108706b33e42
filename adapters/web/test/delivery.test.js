// What the console and the overlay say of the way by which the session takes prompts.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { assertAccessible, connected, exchange, openConsole, PHONE, send, shows } from "./console.js";
import { startHookedHost, startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { connectRelay, takeUpByRelay } from "./relay.js";
import { takeUp } from "./work.js";

/** Opens the console and the overlay's panel on one session. `say` waits until both name a way, or show an alert. */
async function openBoth(t, flags) {
  const host = await startHookedHost(t, flags);
  const { page: app } = await overlay.overlaid(t, "<h1>Cart</h1>", { host });
  await overlay.justType(app);
  await app.getByRole("link", { name: "Open the console" }).waitFor();
  const page = await openConsole(t, host, { viewport: PHONE });
  async function say(...lines) {
    for (const each of [page, app]) await shows(each.locator(".way, .banner[role=alert] p"), lines);
  }
  return { host, page, app, say };
}

browserTest("the channel is named once a prompt has come by it, and not while the server is away", async (t) => {
  const { host, page, say } = await openBoth(t);
  await say();
  await send(page, "Fix the cart");
  await takeUp(host);
  await say("via the channel");
  await page.reload();
  await say("via the channel");
  await assertAccessible(page, "a way");
  await host.stop();
  await say();
});

browserTest("the relay is named once it has taken over", async (t) => {
  const { host, page, say } = await openBoth(t);
  const relay = connectRelay(host);
  await send(page, "Fix the cart");
  await takeUpByRelay(host, relay);
  await say("via the relay");
});

browserTest("the inbox is named from the start", async (t) => {
  const { say } = await openBoth(t, ["--inbox"]);
  await say("via the inbox");
});

browserTest("a session that takes no prompt says so with the server's cause, until one arrives", async (t) => {
  const { host, page, app, say } = await openBoth(t);
  await send(page, "Fix the cart");
  const prompt = await host.prompt();
  await shows(exchange(page, "Fix the cart").locator(".status, .now .detail"), ["Sent"]);
  await page.getByText("No answer", { exact: true }).waitFor();
  const { cause } = (await (await fetch(`${host.url}/health`)).json()).delivery;
  assert.match(cause, /^Claude Code is idle, and has not taken the prompt from the channel\. \S/);
  await app.reload();
  await say("This session takes no prompts", cause);
  await shows(page.locator(".exchange .problem p"), ["No answer", cause]);
  await assertAccessible(page, "no way in");

  await host.beginTurn(prompt);
  await say("via the channel");
  await shows(exchange(page, "Fix the cart").locator(".status, .problem"), ["Seen"]);
});

browserTest("with no hooks a prompt says that there is no sign of it, until a reply is one", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await send(page, "Fix the cart");
  const words = exchange(page, "Fix the cart").locator(".status, .now .detail");
  await shows(words, [
    "Sent",
    "With no hooks, nothing shows whether Claude saw this. If no answer comes, run `aiui-claude-channel doctor`.",
  ]);
  await host.reply(await host.prompt(), "Looking", false);
  await shows(words, ["Seen"]);
});

browserTest(
  "a killed server's prompt that was never taken has the same cause before and after a restart",
  async (t) => {
    const host = await startHookedHost(t);
    const page = await openConsole(t, host);
    await host.hook("UserPromptSubmit", { prompt: "typed" }); // a running turn keeps the server from giving the prompt up
    await fetch(`${host.url}/prompt?now=true`, { method: "POST", body: "Apples" });
    await page.getByText("Sent", { exact: true }).waitFor();
    await host.flushHistory();
    await host.stop("SIGKILL");
    const expected = ["No answer", "The server stopped before it saw Claude Code take this."];
    await shows(page.locator(".exchange .problem p"), expected);
    await host.start();
    await page.reload();
    await connected(page);
    await shows(page.locator(".exchange .problem p"), expected);
  },
);

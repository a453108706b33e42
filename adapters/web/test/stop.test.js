// Stop, in the console.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { button, exchange, hasFocus, openConsole, row, send, shows } from "./console.js";
import { startHookedHost, startHost } from "./host.js";
import { connectRelay, takeUpByRelay } from "./relay.js";
import { begin, beginCommand, edit, endTurn, takeUp } from "./work.js";

const NEXT_STEP = "Asked to stop. That takes effect at Claude's next step: a tool that is running finishes first.";
const COMMAND_GOES_ON = "Any command that was running goes on in the background.";

const news = (page) => exchange(page, "Make it blue").first().locator(".request-news");
const showsStep = (page, text) => page.locator(".now .step[data-state=running]", { hasText: text }).waitFor();

/** Opens a console whose prompt has begun its turn, by the channel or by the relay. */
async function working(t, { byRelay } = {}) {
  const host = await startHookedHost(t);
  const relay = byRelay && connectRelay(host);
  const page = await openConsole(t, host);
  await send(page, "Make it blue");
  const prompt = await (relay ? takeUpByRelay(host, relay) : takeUp(host));
  await page.getByText("Seen", { exact: true }).waitFor();
  return { host, page, prompt, relay };
}

/** Obeys the server's order to end the turn. */
async function abort(relay) {
  assert.deepEqual(await relay.order(), { abort: "turn" });
  relay.report("idle", { outcomes: [{ kind: "aborted", id: "turn" }] });
}

browserTest("every tab says Stopping until the stop has taken effect, and the focus stays on the prompt", async (t) => {
  const { host, page } = await working(t);
  await edit(host, "cart.css", "red", "blue");
  const tests = await beginCommand(host, "Run the tests");
  const other = await openConsole(t, host);
  await button(page, "Stop").press("Enter");
  await shows(news(page), [NEXT_STEP]);
  await button(other, "Stopping…").waitFor();
  await other.reload();
  await shows(news(other), ["Asked to stop."]);
  assert.ok(await hasFocus(button(page, "Stopping…")));
  assert.equal(await page.getByText("No answer").count(), 0);

  await tests.end();
  for (const tab of [page, other])
    await shows(tab.locator(".problem p, .now, .request-news"), [
      "No answer",
      "Claude was stopped on request, before it answered.",
      "",
    ]);
  assert.ok(await hasFocus(row(page, "Make it blue")));
  await button(page, "Undo").waitFor();
});

browserTest("an answer that comes before the stop stands", async (t) => {
  const { host, page } = await working(t);
  await button(page, "Stop").click();
  await shows(news(page), [NEXT_STEP]);
  await endTurn(host, "It is blue.");
  await shows(news(page), ["The answer came before the stop could take effect."]);
  await page.locator(".answer").getByText("It is blue.").waitFor();
  assert.equal(await page.locator(".now").count(), 0);
});

browserTest("a turn that goes on after the answer can be stopped", async (t) => {
  const { host, page, prompt } = await working(t);
  await host.reply(prompt, "It is blue.");
  const search = await begin(host, "WebSearch", { query: "blue" });
  await showsStep(page, "WebSearch");
  await button(page, "Stop").click();
  await shows(news(page), [NEXT_STEP]);
  await search.end();
  await shows(page.locator(".status, .problem, .now, .request-news"), ["Answered", "The turn has ended."]);
});

browserTest("Stop goes when the turn ends by itself, and passes the focus on", async (t) => {
  const { host, page, prompt } = await working(t);
  await host.reply(prompt, "It is blue.");
  await page.locator(".answer").waitFor();
  await button(page, "Stop").focus();
  await endTurn(host);
  await button(page, "Stop").waitFor({ state: "detached" });
  assert.ok(await hasFocus(row(page, "Make it blue")));
});

browserTest("a stop by the relay names the turn's other prompts, and says that a command goes on", async (t) => {
  const { host, page, prompt, relay } = await working(t, { byRelay: true });
  const text = `Make <b>it</b> bold${", and bolder".repeat(4)}`;
  await send(page, text);
  await button(page, "Send now").click();
  await host.beginTurn({ content: text, meta: { prompt_id: (await relay.order()).submit } });
  relay.report("working");
  await host.reply(prompt, "It is blue.");
  await beginCommand(host, "Run the tests");
  await showsStep(page, "Run the tests");

  await button(exchange(page, "Make it blue"), "Stop").click();
  const also = 'The stop is also for "Make <b>it</b> bold, and bolder, and bolder, and b…", in the same turn.';
  await shows(news(page), [`Asked to stop. The turn ends now. ${COMMAND_GOES_ON} ${also}`]);
  await abort(relay);
  await shows(news(page), [`The turn has ended. ${COMMAND_GOES_ON} ${also}`]);
  await shows(page.locator(".problem .cause, .now"), [
    "Claude was stopped on request, before it answered; the command that was running goes on in the background.",
  ]);
});

browserTest("Stop in a shared turn says that the turn goes on", async (t) => {
  const { host, page } = await working(t);
  await host.hook("UserPromptSubmit", { prompt: "then deploy" });
  await button(page, "Stop").click();
  await shows(news(page), [
    "This turn is not this prompt's alone, so it goes on. At its next step, Claude is told to drop the prompt.",
  ]);
  assert.notEqual((await beginCommand(host, "Deploy")).output.continue, false);
  await page.locator(".problem", { hasText: "It was withdrawn on request, and Claude has been told so" }).waitFor();
  assert.equal(await page.locator(".now").count(), 0);
});

browserTest("Stopping ends for a prompt that Claude Code never takes", async (t) => {
  const host = await startHookedHost(t);
  const page = await openConsole(t, host);
  await host.hook("UserPromptSubmit", { prompt: "typed" }); // a running turn keeps the server from giving the prompt up
  await fetch(`${host.url}/prompt?now=true`, { method: "POST", body: "Make it blue" });
  await button(page, "Stop").click();
  await shows(news(page), [
    "Asked to stop. Claude Code has the prompt, and is to hold it back if it runs aiui's hooks.",
  ]);
  await endTurn(host);
  await shows(page.locator(".problem .cause, .now"), [
    "It was stopped on request, and Claude Code never took it; should it turn up, it is blocked.",
  ]);
});

browserTest("Stopping ends with a killed server, also for a prompt that has its answer", async (t) => {
  const { host, page, prompt } = await working(t);
  await host.reply(prompt, "It is blue.");
  await button(page, "Stop").click();
  await shows(news(page), [NEXT_STEP]);
  await host.stop("SIGKILL");
  await shows(page.locator(".now, .request-news"), []);
});

browserTest("a suspended server stops nothing, and a dead one runs no step", async (t) => {
  const { host, page } = await working(t);
  await beginCommand(host, "Run the tests");
  await showsStep(page, "Run the tests");
  host.process.kill("SIGSTOP");
  await button(page, "Stop").click();
  await page.getByText("Stop got no answer: the server is not responding").waitFor();
  await page.getByRole("timer").waitFor({ state: "hidden" });
  await host.stop("SIGKILL");
  await button(page, "1 step, 1 failed").waitFor();
  assert.equal(await page.locator(".now").count(), 0);
});

browserTest("the console stops a script's prompt, and offers no Stop for a notice that has no turn", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await fetch(`${host.url}/prompt`, { method: "POST", body: "The build passed" });
  await host.prompt();
  const prompt = await host.post("Deploy");
  await button(exchange(page, "Deploy"), "Stop").click();
  assert.equal(await exchange(page, "The build passed").locator(".work").count(), 0);
  await page.getByText("is to hold it back").waitFor();
  await host.beginTurn(prompt);
  await page.locator(".problem", { hasText: /stopped/i }).waitFor();
});

// The queue, in the console and the overlay.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { browserTest, visit } from "./browser.js";
import {
  assertAccessible,
  attach,
  button,
  connected,
  draftFiles,
  exchange,
  field,
  hasFocus,
  openConsole,
  PHONE,
  PUT_BACK,
  row,
  send,
  shows,
  textFile,
} from "./console.js";
import { startHookedHost, startHost, startUsualHost } from "./host.js";
import * as overlay from "./overlay.js";
import { pairingLink } from "./pairing.js";
import { connectRelay, takeUpByRelay } from "./relay.js";
import { endTurn, takeUp } from "./work.js";

const BUSY = "Claude is busy, and each prompt gets a turn of its own.";
const WITHDRAWN = "It was stopped on request, and withdrawn before the model got it.";
const QUEUE_ENDED = "The server stopped while this was queued, so it never reached Claude.";

const queueIs = (page, ...lines) => shows(page.locator(".exchange:has(.queued) :is(.prompt p, .queued p)"), lines);
const notSent = (page, text, cause) => shows(exchange(page, text).locator(".problem p"), ["Not sent", cause]);

/** Opens a console whose first prompt holds the turn. */
async function busyConsole(t, flags = [], options) {
  const host = await startHookedHost(t, flags);
  const page = await visit(t, flags.includes("--private") ? await pairingLink(host) : host.url, options);
  await connected(page);
  await send(page, "Fix the cart");
  await takeUp(host);
  return { host, page };
}

for (const flags of [[], ["--private"], ["--no-history"]]) {
  browserTest(`queued prompts show their places in each tab, through a reload, and go in turn ${flags}`, async (t) => {
    const { host, page } = await busyConsole(t, flags, { viewport: PHONE });
    for (const text of ["Apples", "Pears", "Plums"]) await send(page, text);
    const other = await page.context().newPage();
    await other.goto(host.url);
    await page.getByText("number 3 in line").waitFor();
    await page.reload();
    for (const tab of [page, other]) {
      await queueIs(
        tab,
        ...["Apples", "Queued, next in line", BUSY],
        ...["Pears", "Queued, number 2 in line", BUSY],
        ...["Plums", "Queued, number 3 in line", BUSY],
      );
    }
    assert.equal(await button(page, "Stop").count(), 1);
    await assertAccessible(page, "a queue");

    await button(exchange(other, "Pears"), "Withdraw").click();
    await notSent(page, "Pears", WITHDRAWN);
    await endTurn(host);
    assert.equal((await takeUp(host, "second")).content, "Apples");
    for (const tab of [page, other]) await queueIs(tab, "Plums", "Queued, next in line", BUSY);
    await button(exchange(page, "Plums"), "Send now").click();
    assert.equal((await host.prompt()).content, "Plums");
    await queueIs(other);
  });
}

browserTest("Send now has a prompt join the turn ahead of the others, and leaves the focus on it", async (t) => {
  const { host, page } = await busyConsole(t);
  for (const text of ["Apples", "Pears"]) await send(page, text);
  await button(exchange(page, "Pears"), "Send now").press("Enter");
  const prompt = await host.prompt();
  assert.equal(prompt.content, "Pears");
  await shows(exchange(page, "Pears").locator(".now .detail"), ["It joins the running turn at Claude's next step."]);
  assert.ok(await hasFocus(row(page, "Pears")));
  await queueIs(page, "Apples", "Queued, next in line", BUSY);
  await host.beginTurn(prompt);
  await shows(exchange(page, "Pears").locator(".status, .now .detail"), ["Seen"]);
});

browserTest("a withdrawn prompt is put back whole, even the first of a long queue after a reload", async (t) => {
  const { host, page } = await busyConsole(t);
  const long = `Apples ${"and more ".repeat(8000)}at the end`; // the history keeps only its start
  await attach(page, textFile("notes.txt", "the notes"));
  await send(page, long);
  for (let n = 2; n <= 12; n++) await send(page, `Pears ${n}`);
  await page.getByText("number 12 in line").waitFor();
  await page.reload();
  await button(exchange(page, "Apples"), "Withdraw").press("Enter");
  await notSent(page, "Apples", WITHDRAWN);
  assert.ok(await hasFocus(row(page, "Apples")));
  await shows(page.locator(".conversation > [aria-live]"), [`Not sent: i${WITHDRAWN.slice(1, -1)}`]);

  await button(page, PUT_BACK).click();
  await page.locator(".composer .name").waitFor();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page)], [long, ["notes.txt"]]);
  await page.keyboard.press("Enter");
  await button(page.locator(".exchange", { hasText: "number 12 in line" }), "Send now").click();
  const { content, meta } = await host.prompt();
  assert.deepEqual([content, readFileSync(meta.file_path, "utf8")], [long, "the notes"]);
});

browserTest("a script's withdrawn prompt is put back from the history", async (t) => {
  const { host, page } = await busyConsole(t);
  const body = new FormData();
  body.set("text", "The build failed");
  body.set("file", new File(["the log"], "build.txt", { type: "text/plain" }));
  await fetch(`${host.url}/prompt`, { method: "POST", body });
  await button(page, "Withdraw").click();
  await button(page, PUT_BACK).click();
  await page.locator(".composer .name").waitFor();
  assert.deepEqual([await field(page).inputValue(), await draftFiles(page)], ["The build failed", ["build.txt"]]);
});

browserTest("Send now shows why Claude Code refuses, until the user has typed there", async (t) => {
  const host = await startHookedHost(t);
  const relay = connectRelay(host);
  const page = await openConsole(t, host);
  await send(page, "Fix the cart");
  await takeUpByRelay(host, relay);
  await host.hook("Interrupt");
  relay.report("idle", { refusing: true });
  await send(page, "Apples");
  const reason =
    "Claude was interrupted in its terminal, and Claude Code takes nothing from the relay until you have typed there.";
  await queueIs(page, "Apples", "Queued, next in line", reason);
  await button(page, "Send now").press("Enter");
  const news = exchange(page, "Apples").getByRole("status");
  await news.getByText(/^Send now was refused: /).waitFor();
  assert.ok((await news.textContent()).endsWith(`: ${reason}`));
  assert.ok(await hasFocus(button(page, "Send now")));

  await host.hook("UserPromptSubmit", { prompt: "go on", prompt_id: "typed" });
  relay.report("working");
  await queueIs(page, "Apples", "Queued, next in line", BUSY);
  await shows(news, [""]);
});

browserTest("a Withdraw that comes too late stops the prompt, and says so", async (t) => {
  const { host, page } = await busyConsole(t);
  await send(page, "Apples");
  await page.route("**/stop", async (route) => {
    await endTurn(host);
    await takeUp(host, "second");
    await route.continue();
  });
  await button(page, "Withdraw").click();
  await shows(exchange(page, "Apples").getByRole("status"), [
    "Asked to stop. That takes effect at Claude's next step: a tool that is running finishes first.",
  ]);
  assert.equal(await page.getByText("Not sent").count(), 0);
});

browserTest("under --inbox a prompt is queued until Claude fetches it", async (t) => {
  const host = await startHookedHost(t, ["--inbox"]);
  const page = await openConsole(t, host);
  for (const text of ["Apples", "Pears", "Plums"]) await send(page, text);
  await button(exchange(page, "Apples"), "Withdraw").click();
  await notSent(page, "Apples", WITHDRAWN);
  await button(exchange(page, "Plums"), "Send now").click();
  const why = "Nobody is watching the inbox: ask Claude to check the aiui inbox, or to keep watching it.";
  await queueIs(page, "Pears", "Queued, number 2 in line", why, "Plums", "Queued, next in line", why);
  await shows(exchange(page, "Plums").getByRole("status"), [
    "It has moved ahead, and goes as soon as Claude can take it.",
  ]);
  assert.equal(await page.locator(".receipt").count(), 0);

  assert.deepEqual(
    (await host.tool("inbox")).json().map(({ content }) => content),
    ["Plums"],
  );
  await shows(exchange(page, "Plums").locator(".status, .queued, .request-news"), ["Seen", ""]);
});

for (const [signal, ...flags] of [["SIGINT"], ["SIGKILL"], ["SIGKILL", "--no-history"]]) {
  browserTest(`after ${signal} a queued prompt is not sent, also once the server is back ${flags}`, async (t) => {
    const { host, page } = await busyConsole(t, flags);
    await send(page, "Apples");
    await queueIs(page, "Apples", "Queued, next in line", BUSY);
    await host.flushHistory();
    await host.stop(signal);
    await notSent(page, "Apples", QUEUE_ENDED);
    await shows(page.locator(".queued, .now"), []);

    await host.start();
    await page.reload();
    await connected(page);
    await notSent(page, "Apples", QUEUE_ENDED);
    await button(exchange(page, "Apples"), PUT_BACK).click();
    await shows(field(page), ["Apples"]);
    await page.keyboard.press("Enter");
    assert.equal((await host.prompt()).content, "Apples");
  });
}

browserTest("another session's queued prompt has no buttons", async (t) => {
  const host = await startHost(t, undefined, ["--inbox"]);
  await fetch(`${host.url}/prompt`, { method: "POST", body: "Apples" });
  await host.flushHistory();
  const page = await openConsole(t, await startUsualHost(t, host));
  await queueIs(page, "Apples", "Queued in another session");
  assert.equal(await exchange(page, "Apples").getByRole("button").count(), 0);
});

browserTest("the overlay queues behind a script, withdraws with its picks, and sends now", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<h1>Cart</h1>", { viewport: PHONE });
  await host.beginTurn(await host.post("Deploy"));
  await overlay.pick(page, page.locator("h1"));
  await overlay.composer(page).fill("Make it blue");
  await overlay.composer(page).press("Enter");
  await queueIs(page, "Make it blue", "Queued, next in line", BUSY);
  await overlay.composer(page).press("Escape");
  await page.locator('aiui-overlay .launcher[title="Queued"]').waitFor();
  await page.reload();
  await page.locator('aiui-overlay .launcher[title="Queued"]').click();

  await button(page, "Withdraw").press("Enter");
  await notSent(page, "Make it blue", WITHDRAWN);
  assert.ok(await hasFocus(row(page, "Make it blue")));
  await button(page, PUT_BACK).click();
  await overlay.pictureChip(page).waitFor();
  await overlay.composer(page).press("Enter");
  await button(page, "Send now").click();
  const { content, meta } = await host.prompt();
  assert.deepEqual([content.split("\n")[0], meta.file_name], ["Make it blue", "page.png"]);
  assert.match(content, /^ {2}text: "Cart"$/m);
});

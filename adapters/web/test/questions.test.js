// Claude's questions, in the client, the console and the overlay.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { answer, ask, follow } from "../client/dist/client.js";
import { browserTest, visit } from "./browser.js";
import { assertAccessible, button, connected, inSight, openConsole, PHONE, shows } from "./console.js";
import { startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { redirectFile } from "./pairing.js";
import { askQuestions, endTurn, takeUp } from "./work.js";

const QUESTIONS = [
  { question: "Which <b>blue</b>?", header: "Colour", options: [{ label: "Navy" }, { label: "Sky" }] },
];
const answered = (text) => ({ [QUESTIONS[0].question]: text });
const card = (page) => page.getByRole("region", { name: "Request from Claude" });

test("a sender that waits gets the questions, as does a later follower, and can answer them once", async (t) => {
  const host = await startHost(t);
  const server = { url: host.url, WebSocket };
  const told = new EventEmitter();
  const asked = ask("Make it blue", { ...server, onQuestions: (news) => told.emit("sender", news) });
  const promptId = (await takeUp(host)).meta.prompt_id;
  const [[open], { decision }] = await Promise.all([once(told, "sender"), askQuestions(host, QUESTIONS)]);
  assert.deepEqual(open, { promptId, questions: QUESTIONS });
  const followed = follow(promptId, { ...server, onQuestions: (news) => told.emit("follower", news) });
  assert.deepEqual(await once(told, "follower"), [open]);

  const [[over]] = await Promise.all([once(told, "sender"), answer(promptId, answered("Sky"), server)]);
  assert.deepEqual([over.questions, (await decision).updatedInput.answers], [[], answered("Sky")]);
  await assert.rejects(answer(promptId, answered("Navy"), server), { status: 409 });
  await endTurn(host);
  assert.deepEqual([await asked, await followed], ["Done.", "Done."]);
});

browserTest("the overlay shows its own prompt's question, through a reload, and keeps the answer", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<h1>Cart</h1>", { viewport: { width: 1000, height: 900 } });
  const { page: stranger } = await overlay.overlaid(t, "<h1>Other</h1>", { host });
  await overlay.justType(stranger);
  await overlay.justType(page);
  await host.beginTurn(await overlay.send(page, host, "Make it blue"));
  const several = { question: "Where?", multiSelect: true, options: [{ label: "Title" }, { label: "Price" }] };
  const { decision } = await askQuestions(host, [...QUESTIONS, several]);
  await card(page).waitFor();
  await page.reload();
  await stranger.getByText("Claude is waiting for you to answer a question").waitFor();
  assert.equal(await card(stranger).count(), 0);
  await page.getByLabel("Navy").check();
  await page.getByLabel("Title").check();
  await card(page).getByText("Price").click();
  await button(page, "Answer").click();
  assert.deepEqual((await decision).updatedInput.answers, { ...answered("Navy"), "Where?": "Title, Price" });
  await card(page).waitFor({ state: "detached" });
  await endTurn(host);
  await page.reload();
  await shows(page.locator(".answered-questions dd"), ["Navy", "Title, Price"]);
});

browserTest("a console with no approvals answers with Enter, and keeps the terminal's answer too", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host, { viewport: PHONE });
  await host.beginTurn(await host.post("Make it blue"));
  const first = await askQuestions(host, QUESTIONS);
  await page.locator('.allow[aria-disabled="false"]').waitFor();
  await assertAccessible(page, "a question");
  await inSight(button(page, "Answer"));
  assert.equal(await button(page, "Deny").count(), 0);
  await page.getByLabel("Another answer").fill("Teal");
  await page.keyboard.press("Enter");
  assert.deepEqual((await first.decision).updatedInput.answers, answered("Teal"));
  await first.end(answered("Teal"));
  await shows(page.locator(".answered-questions > *"), [QUESTIONS[0].question, "Teal"]);

  const again = await askQuestions(host, QUESTIONS);
  await page.getByLabel("Navy").check();
  await page.route("**/answer", async (route) => {
    await again.end(answered("Sky"));
    await route.continue();
  });
  await button(page, "Answer").click();
  await page.getByText("Your answer to the question was not used").waitFor();
  await shows(page.locator(".answered-questions dd"), ["Teal", "Sky"]);
});

browserTest("under --approvals a prompt's question is shown once, and can be denied", async (t) => {
  const host = await startHost(t, undefined, ["--approvals", "--private"]);
  const page = await visit(t, await redirectFile(t, host));
  await connected(page);
  await page.getByRole("textbox").fill("Make it blue");
  await button(page, "Send").click();
  await takeUp(host);
  const { decision } = await askQuestions(host, QUESTIONS);
  await button(page, "Deny").waitFor();
  assert.equal(await card(page).locator(".title").textContent(), "Claude has a question");
  await button(page, "Deny").click();
  assert.equal((await decision).behavior, "deny");
  await card(page).waitFor({ state: "detached" });
});

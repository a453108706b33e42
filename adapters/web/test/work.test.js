// The steps, and the changed files and their diffs, in the console and the overlay.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { assertAccessible, button, connected, field, hasFocus, inSight, openConsole, PHONE, send } from "./console.js";
import { startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { redirectFile } from "./pairing.js";
import { beginCommand, create, edit, endTurn, read, save, takeUp } from "./work.js";

const changes = (page) => page.getByRole("group", { name: "Changed files" });
const file = (page, path) => changes(page).getByRole("button", { name: path });
const stepsIn = (locator) =>
  locator.locator(".step").evaluateAll((steps) => steps.map((step) => `${step.dataset.state}: ${step.textContent}`));
const showsNow = (page, state, text) => page.locator(`.now .step[data-state=${state}]`, { hasText: text }).waitFor();

async function diffLines(page) {
  await page.locator(".diff").waitFor();
  return page
    .locator(".diff > div")
    .evaluateAll((lines) => lines.map((line) => `${line.dataset.number ?? ""}${line.textContent}`));
}

/** Opens a console whose prompt has begun its turn. */
async function working(t, { flags, text = "Make it blue", ...options } = {}) {
  const host = await startHost(t, undefined, flags);
  const page = await visit(t, flags?.includes("--private") ? await redirectFile(t, host) : host.url, options);
  await connected(page);
  await send(page, text);
  return { host, page, prompt: await takeUp(host) };
}

browserTest("the current step shows with the time so far, and the earlier ones are folded", async (t) => {
  const { host, page } = await working(t);
  await read(host, "cart.css");
  await (await beginCommand(host, "Lint <b>it</b>")).fail();
  const tests = await beginCommand(host, "Run the tests");
  await showsNow(page, "running", "Bash Run the tests");
  assert.deepEqual(await stepsIn(page), ["running: Bash Run the tests"]);
  await button(page, "2 earlier steps, 1 failed").click();
  assert.deepEqual(await stepsIn(page), [
    "done: Read cart.css",
    "failed: Bash Lint <b>it</b>",
    "running: Bash Run the tests",
  ]);
  await assertAccessible(page, "steps");

  const {
    prompts: [{ at }],
  } = await (await fetch(`${host.url}/prompts`)).json();
  for (const [seconds, words] of [
    [7, "7 s"],
    [72, "1 min 12 s"],
    [3725, "1 h 2 min"],
  ]) {
    await page.evaluate((now) => void (Date.now = () => now), Date.parse(at) + seconds * 1000 + 500);
    await page.getByRole("timer").getByText(words, { exact: true }).waitFor();
  }

  await tests.end();
  await endTurn(host);
  await button(page, "3 steps, 1 failed").waitFor();
  await page.getByText(/^Files may have changed: .*worktree/).waitFor();
  assert.deepEqual(
    [await page.getByRole("timer").count(), await button(page, "Stop").count(), await changes(page).count()],
    [0, 0, 0],
  );
});

for (const flags of [[], ["--private"], ["--no-history"]]) {
  browserTest(`each changed file opens its own diff, on a phone too ${flags}`, async (t) => {
    const { host, page } = await working(t, { flags, viewport: PHONE });
    const long = `${"wide ".repeat(40)}<img src=x>`;
    const middle = "1\n2\n3\n4\n5\n6\n7\n8\n";
    save(host, "src/a & b#1.sql", `-- old\n${middle}a`);
    await create(host, "src/a & b#1.sql", `++ new\n# @@ -1 +1 @@\n${middle}${long}\n`);
    await create(host, "new.css", "a {}\r\nb\u202e {}\r\n");
    await edit(host, ".env.local", "KEY=walnut", "KEY=hazel");
    await (await beginCommand(host, "Format")).end();
    await endTurn(host);
    await changes(page)
      .getByText(/^This list may lack some: .*worktree/)
      .waitFor();
    await changes(page).getByText("3 files changed").waitFor();
    assert.deepEqual((await changes(page).locator(".file").allTextContents()).slice(0, 2), [
      "src/a & b#1.sql +3 −2",
      "new.css new +2 −0",
    ]);

    await file(page, "a & b").click();
    assert.deepEqual(await diffLines(page), [
      ...["1--- old", "1+++ new", "2+# @@ -1 +1 @@", "3 1", "4 2", "5 3", ""],
      ...["8 6", "9 7", "10 8", "10-a", "\\No newline at end of file", `11+${long}`],
    ]);
    assert.ok(await page.locator(".diff").evaluate((diff) => diff.scrollWidth <= diff.clientWidth));
    await assertAccessible(page, "a diff");
    await file(page, "a & b").click();
    await file(page, "new.css").click();
    assert.deepEqual(await diffLines(page), ["1+a {}", "2+bU+202E {}"]);
    await file(page, ".env.local").click();
    await page.getByText("Its content is not kept").waitFor();
  });
}

browserTest("an open diff follows further edits, and one that failed to load is tried again", async (t) => {
  const { host, page } = await working(t);
  await edit(host, "cart.css", "red", "blue");
  await page.route(
    "**/diff?*",
    (route) => route.fulfill({ status: 500, json: { ok: false, error: "the disk failed" } }),
    { times: 1 },
  );
  await file(page, "cart.css").click();
  await page.getByText("The diff could not be loaded: the disk failed.").waitFor();
  await button(page, "Try again").click();
  assert.deepEqual(await diffLines(page), ["1-red", "1+blue"]);
  await edit(host, "cart.css", "blue", "blue\nbold");
  await page.locator(".diff").getByText("bold").waitFor();
  assert.deepEqual(await diffLines(page), ["1-red", "1+blue", "2+bold"]);
  await edit(host, "cart.css", "bold", "thin");
  await page.locator(".diff").getByText("thin").waitFor();
});

browserTest("a diff may be an older history's, have two entries, or change only line ends", async (t) => {
  const { host, page } = await working(t);
  await edit(host, "cart.css", "red", "blue");
  const entry = (mode, from, to, hunk) => `diff --git a/x b/x\n${mode}\n--- ${from}\n+++ ${to}\n${hunk}\n`;
  const gone = entry("deleted file mode 100644", "a/x", "/dev/null", "@@ -1,1 +0,0 @@\n-text");
  const made = entry("new file mode 120000", "/dev/null", "b/x", "@@ -0,0 +1,1 @@\n+target");
  for (const [body, lines] of [
    ["--- a/x\n+++ b/x\n@@ -3,1 +3,1 @@\n-a\n+b\n@@ -3,1 +3,1 @@\n-b\n+c\n", ["3-a", "3+b", "", "3-b", "3+c"]],
    [gone + made, ["1-text", "", "1+target"]],
    ["@@ -1,1 +1,1 @@\n-a\r\n+a\n", ["1-aU+000D", "1+a"]],
  ]) {
    await page.route("**/diff?*", (route) => route.fulfill({ body }), { times: 1 });
    await file(page, "cart.css").click();
    assert.deepEqual(await diffLines(page), lines);
    await file(page, "cart.css").click();
  }
});

browserTest("past 200 steps the current one still shows, and a denied one says so", async (t) => {
  const { host, page } = await working(t);
  for (let n = 1; n <= 203; n++) await read(host, `${n}.css`);
  await showsNow(page, "done", "Read 203.css");
  await beginCommand(host, "Deploy");
  await host.hook("PermissionRequest", { tool_name: "Bash" });
  await endTurn(host);
  await button(page, "204 steps, 1 denied").click();
  assert.deepEqual((await stepsIn(page)).slice(-2), ["done: Read 199.css", "denied: Bash Deploy was denied"]);
  await page.getByText("Left out of this list: 4 steps.").waitFor();
});

browserTest("what was left out is said: steps, and the rest of a diff", async (t) => {
  const host = await startHost(t);
  await host.beginTurn(await host.post("Do a lot"));
  await create(host, "big.txt", `${"x".repeat(99)}\n`.repeat(15_000));
  for (let n = 1; n <= 7; n++) await edit(host, `${n}.css`, "a", "b");
  for (let n = 1; n <= 195; n++) await read(host, "cart.css");
  await endTurn(host);
  const page = await openConsole(t, host);
  await button(page, "203 steps").click();
  await page.getByText("Left out of this list: 3 steps.").waitFor();
  assert.equal(await changes(page).locator(".file").count(), 6);
  await button(page, "Show 2 more").click();
  assert.equal(await changes(page).locator(".file").count(), 8);
  await file(page, "big.txt").click();
  assert.equal((await diffLines(page)).length, 400);
  await changes(page)
    .getByText(/\bcut\b/)
    .waitFor();
  await page.getByRole("button", { name: "Show more of the" }).click();
  assert.equal((await diffLines(page)).length, 800);
});

browserTest("Ask to undo names the prompt and its files in the composer, once, and sends nothing", async (t) => {
  const { host, page, prompt } = await working(t, { text: 'Make it\n"blue"' });
  await edit(host, "src/cart.css", "red", "blue");
  await create(host, "new.css", "a {}\n");
  await (await beginCommand(host, "Format")).end();
  await endTurn(host);
  await field(page).fill("And then rest.");
  await page.getByText("This list may lack some").waitFor();
  await button(page, "Undo").click();
  await button(page, "Ask to undo").click();
  await button(page, "Ask to undo").click();
  assert.deepEqual((await field(page).inputValue()).split("\n"), [
    `Undo the changes that you made for the prompt "Make it \\"blue\\"" (${prompt.meta.prompt_id}), and keep all others. They are in:`,
    "- src/cart.css",
    "- new.css",
    "That list may lack some of the files that you changed.",
    "And then rest.",
  ]);
  assert.ok(await hasFocus(field(page)));
  assert.deepEqual(await host.remainingPrompts(), []);
});

browserTest("the overlay shows steps, stops a turn, loads a diff by need, and asks to undo", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<h1>Cart</h1>", { viewport: PHONE });
  const scripts = [];
  page.on("request", (request) => scripts.push(request.url()));
  await overlay.pick(page, page.locator("h1"));
  const prompt = await overlay.send(page, host, "Make it blue");
  await host.beginTurn(prompt);
  await edit(host, "cart.css", "red", "blue");
  await showsNow(page, "done", "Edit cart.css");
  await button(page, "Stop").click();
  await page.getByText("Asked to stop").waitFor();
  assert.equal((await beginCommand(host, "Deploy")).output.continue, false);
  await page.locator(".problem", { hasText: /stopped/i }).waitFor();

  assert.ok(!scripts.some((url) => url.includes("FileDiff")));
  await file(page, "cart.css").click();
  assert.deepEqual(await diffLines(page), ["1-red", "1+blue"]);
  assert.ok(scripts.some((url) => url.includes("FileDiff")));
  save(host, "cart.css", "green\n");
  await button(page, "Undo").click();
  await button(page, "Ask to undo").click();
  const undo = `Undo the changes that you made for the prompt "Make it blue" (${prompt.meta.prompt_id}), and keep all others. They are in:\n- cart.css`;
  assert.equal(await overlay.composer(page).inputValue(), undo);
  assert.ok((await overlay.send(page, host)).content.startsWith(undo));
});

browserTest("on a phone the jump button covers no open diff", async (t) => {
  const { host, page } = await working(t, { viewport: PHONE });
  await create(host, "new.css", "a {}\n".repeat(60));
  await file(page, "new.css").click();
  await page.locator(".diff").waitFor();
  const jump = await button(page, "Jump to the latest").boundingBox();
  const view = await page.locator(".scroller").boundingBox();
  assert.ok(jump.y >= view.y + view.height);
  await button(page, "Jump to the latest").click();
  await inSight(button(page, "Stop"));
});

// Under a short prompt the panel can still grow, and under a long one it scrolls already.
for (const lines of [1, 10]) {
  browserTest(`a long diff opens at its start, under a prompt of ${lines} lines`, async (t) => {
    const { host, page } = await overlay.overlaid(t, "<h1>Cart</h1>");
    await overlay.justType(page);
    await host.beginTurn(await overlay.send(page, host, "line\n".repeat(lines)));
    await create(host, "new.css", "a {}\n".repeat(60));
    await endTurn(host);
    await page.locator(".answer").waitFor();
    await file(page, "new.css").click();
    await page.waitForFunction(
      (diff) => {
        const view = diff.closest(".scroller").getBoundingClientRect();
        return Math.abs(diff.closest("li").getBoundingClientRect().top - view.top) < 3;
      },
      await page.locator(".diff").elementHandle(),
    );
  });
}

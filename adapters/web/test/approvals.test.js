// Answering Claude Code's permission dialogs from the console.
import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, visit } from "./browser.js";
import {
  assertAccessible,
  assertFitsWindow,
  button,
  connected,
  field,
  hasFocus,
  inSight,
  openConsole,
  PHONE,
} from "./console.js";
import { startHost } from "./host.js";
import { pairingLink, redirectFile } from "./pairing.js";
import { endTurn, save } from "./work.js";

const card = (page) => page.getByRole("region", { name: "Request from Claude" });
const steady = (page) => page.locator('.allow[aria-disabled="false"]').waitFor();

async function pairedConsole(t, options, flags = ["--approvals"]) {
  const host = await startHost(t, undefined, flags);
  const page = await visit(t, await redirectFile(t, host), options);
  await connected(page);
  return { host, page };
}

/**
 * Opens a dialog as Claude Code does. It resolves with the decision, or with nothing if the request ends without one.
 */
async function request(host, tool, input, suggestions = []) {
  const fields = {
    tool_name: tool,
    tool_input: JSON.stringify(input),
    permission_suggestions: JSON.stringify(suggestions),
  };
  const { result } = await host.hook("PermissionRequest", fields);
  const output = result.content?.[0]?.text;
  return output ? JSON.parse(output).hookSpecificOutput.decision : undefined;
}

browserTest("a paired console allows a command, and denies an edit with a reason", async (t) => {
  const { host, page } = await pairedConsole(t, {}, ["--approvals", "--private"]);
  const command = request(host, "Bash", { description: "<b>Run</b> the tests", command: "make test", timeout: 5000 });
  await card(page).getByText("Claude asks to use Bash").waitFor();
  assert.deepEqual(await card(page).locator("pre").allTextContents(), ["make test", "<b>Run</b> the tests", "5000"]);
  await button(page, "Allow once").click();
  assert.deepEqual(await command, { behavior: "allow" });

  const edit = request(host, "Edit", {
    file_path: "cart.ts",
    old_string: "one\ntwo\nthree",
    new_string: "one\n2\nthree",
    replace_all: true,
  });
  await card(page).getByText("cart.ts").waitFor();
  assert.deepEqual(await card(page).locator(".diff > div").allTextContents(), [" one", "-two", "+2", " three"]);
  await card(page).getByText("replace_all").waitFor();
  await steady(page);
  await assertAccessible(page, "a request");
  await page.getByLabel("Reason to deny").fill("Keep the word");
  await page.keyboard.press("Enter");
  assert.deepEqual(await edit, { behavior: "deny", message: "Keep the word" });
  await card(page).waitFor({ state: "detached" });
  assert.ok(await hasFocus(field(page)));
});

browserTest("a Write over a file shows the change, and all edits can be allowed for the session", async (t) => {
  const { host, page } = await pairedConsole(t);
  save(host, "cart.css", "red\nbold\n");
  const write = request(host, "Write", { file_path: join(host.dir, "cart.css"), content: "blue\nbold\n" });
  await steady(page);
  assert.deepEqual(await card(page).locator(".diff > div").allTextContents(), ["-red", "+blue", " bold"]);
  await card(page).getByText("It also allows a shell's redirects").waitFor();
  await button(page, "Allow for this session").click();
  assert.deepEqual((await write).updatedPermissions[0].rules, [{ toolName: "Edit", ruleContent: `/${host.dir}/**` }]);
});

browserTest("the title says that a permission is needed for as long as a second request waits", async (t) => {
  const { host, page } = await pairedConsole(t);
  const [first, second] = ["first", "second"].map((command) => request(host, "Bash", { command }));
  await card(page).getByText("1 of 2").waitFor();
  await button(page, "Allow once").click();
  await first;
  await host.hook("PostToolUse", { tool_name: "Bash", tool_input: JSON.stringify({ command: "first" }) });
  await card(page).getByText("second").waitFor();
  await steady(page);
  assert.match(await page.title(), /^● Permission needed/);
  await button(page, "Deny").click();
  await second;
  await page.waitForFunction(() => !document.title.includes("Permission"));
});

browserTest("a change of line ends alone shows in a card's diff", async (t) => {
  const { host, page } = await pairedConsole(t);
  const REMARK = "\\No line break at the end";
  const cases = [
    ["a\r\nb", "a\nb", ["-aU+000D", "+a", " b"]],
    ["a\nb", "a\nb\n", [" a", "-b", REMARK, "+b"]],
    ["a\n", "a", ["-a", "+a", REMARK]],
    ["a\n", "", ["-a"]],
  ];
  const edits = cases.map(([before, after]) => ({ old_string: before, new_string: after }));
  const decision = request(host, "MultiEdit", { edits });
  await card(page).waitFor();
  const lines = await card(page)
    .locator(".diff")
    .evaluateAll((diffs) => diffs.map((diff) => [...diff.children].map((line) => line.textContent)));
  assert.deepEqual(
    lines,
    cases.map(([, , expected]) => expected),
  );
  await endTurn(host);
  await decision;
});

browserTest("Allow for this session shows the rules, and is offered only where there are some", async (t) => {
  const { host, page } = await pairedConsole(t, { viewport: PHONE });
  const rules = [{ toolName: "Bash", ruleContent: "npm test:*\u200b" }, { toolName: "WebSearch" }];
  const mode = { type: "setMode", mode: "acceptEdits", destination: "session" };
  const suggestions = [{ type: "addRules", rules, behavior: "allow", destination: "localSettings" }, mode];
  const remembered = request(host, "Bash", { command: "npm test" }, suggestions);
  await steady(page);
  assert.deepEqual(await card(page).locator(".rule").allTextContents(), [
    "Bash(npm test:*U+200B)",
    "every use of WebSearch",
  ]);
  await assertAccessible(page, "rules");
  await button(page, "Allow for this session").click();
  const updatedPermissions = [{ type: "addRules", rules, behavior: "allow", destination: "session" }];
  assert.deepEqual(await remembered, { behavior: "allow", updatedPermissions });

  const once = request(host, "Bash", { command: "npm test -- cart" }, suggestions);
  await card(page).getByText("npm test -- cart").waitFor();
  await button(page, "Allow once").click();
  assert.deepEqual(await once, { behavior: "allow" });

  const touch = request(host, "Bash", { command: "touch a" }, [mode]);
  await card(page).getByText("touch a").waitFor();
  assert.equal(await button(page, "Allow for this session").count(), 0);
  await endTurn(host);
  await touch;
});

browserTest("a plan is drawn as Markdown, with its source a click away, and can be allowed", async (t) => {
  const { host, page } = await pairedConsole(t);
  const plan = "# Fix the cart\n\n1. Parse **prices**\n2. <b>Test</b>\n\n[unseen]: https://example.com\u200b";
  const input = { plan, planFilePath: "/plans/cart.md" };
  const decision = request(host, "ExitPlanMode", input);
  await card(page).getByRole("heading", { name: "Claude has a plan" }).waitFor();
  await card(page).getByRole("heading", { name: "Fix the cart" }).waitFor();
  assert.deepEqual(await card(page).getByRole("listitem").allTextContents(), ["Parse prices", "<b>Test</b>"]);
  await card(page).getByText("with invisible characters").waitFor();
  await steady(page);
  await assertAccessible(page, "a plan");
  await button(page, "Show the source").click();
  assert.deepEqual(await card(page).locator("pre").allTextContents(), [
    plan.replace("\u200b", "U+200B"),
    "/plans/cart.md",
  ]);
  await button(page, "Allow the plan").click();
  const { behavior, updatedInput } = await decision;
  assert.deepEqual([behavior, updatedInput], ["allow", input]);
});

browserTest("a question is answered with its choices, or in other words", async (t) => {
  const { host, page } = await pairedConsole(t);
  const options = (...labels) => labels.map((label) => ({ label, description: `About ${label}` }));
  const questions = [
    { question: "Which store?", header: "Store", options: options("SQLite", "Postgres") },
    { question: "Which checks?", multiSelect: true, options: options("Lint", "Tests", "Race") },
    { question: "Which name?", options: options("cart", "basket") },
  ];
  const decision = request(host, "AskUserQuestion", { questions });
  for (const label of ["SQLite", "Postgres", "Lint", "Race", "cart"]) await page.getByLabel(`About ${label}`).check();
  await page.getByLabel("Another answer").last().fill(" ");
  await button(page, "Answer").click();
  await page.getByText("Give each question an answer").waitFor();
  await page.getByLabel("Another answer").last().fill("trolley");
  await steady(page);
  await assertAccessible(page, "a question");
  await button(page, "Answer").click();
  assert.deepEqual((await decision).updatedInput.answers, {
    "Which store?": "Postgres",
    "Which checks?": "Lint, Race",
    "Which name?": "trolley",
  });
});

browserTest("nothing in a request is hidden, even on a phone, and its card goes with the turn", async (t) => {
  const { host, page } = await pairedConsole(t, { viewport: PHONE });
  const command = `echo\u00a0safe\u202e\u200b\r${" ".repeat(500)}${"\n".repeat(60)}the last line`;
  const decision = request(host, "Bash", { command, "no\u2066te": "x".repeat(100_123) });
  await card(page).getByText("Scroll to read the whole request").waitFor();
  assert.deepEqual(await card(page).locator("mark").allTextContents(), ["U+00A0", "U+202E U+200B U+000D", "U+2066"]);
  assert.match(await card(page).locator(".command").textContent(), /the last line$/);
  for (const name of ["Allow once", "Deny", "Send"]) await inSight(button(page, name));
  await assertFitsWindow(page);
  await page.getByRole("button", { name: "123 more characters are not shown" }).click();
  assert.equal((await card(page).locator("pre").last().textContent()).length, 100_123);
  await endTurn(host);
  assert.equal(await decision, undefined);
  await card(page).waitFor({ state: "detached" });
});

browserTest("a click or a key that was meant for something else decides nothing", async (t) => {
  const { host, page } = await pairedConsole(t);
  const first = request(host, "Bash", { command: "first" });
  const second = request(host, "Bash", { command: "second" });
  await card(page).getByText("1 of 2").waitFor();
  assert.ok(await hasFocus(field(page)));
  await steady(page);
  const { x, y } = await button(page, "Allow once").boundingBox();
  const verdicts = [];
  page.on("request", (sent) => sent.method() === "POST" && verdicts.push(sent.url()));
  // From here on no time passes in the page unless the test says so, however slow the machine is.
  await page.evaluate(() => {
    window.now = performance.now();
    performance.now = () => window.now;
  });
  const pass = async () => {
    await page.locator('.allow[aria-disabled="true"]').waitFor();
    await page.evaluate(() => (window.now += 1000));
    await steady(page);
  };

  await page.mouse.click(x + 10, y + 10);
  assert.deepEqual(await first, { behavior: "allow" });
  await card(page).getByText("second").waitFor();
  await page.mouse.click(x + 10, y + 10); // the next card has just come
  await page.mouse.down();
  await pass();
  await page.mouse.up(); // the press began too early
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 }); // a double click began elsewhere
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await page.mouse.click(x + 10, y + 10); // the window has just come to the front
  await pass();
  await field(page).fill("a\nlonger\ndraft");
  await button(page, "Allow once").click({ force: true }); // the card has just moved
  await pass();
  assert.equal(verdicts.length, 1);
  await button(page, "Deny").click();
  assert.deepEqual(await second, { behavior: "deny" });
});

browserTest(
  "a card goes when the terminal answers, and a verdict that comes second is said to be unused",
  async (t) => {
    const { host, page } = await pairedConsole(t);
    const allowInTerminal = (input) =>
      host.hook("PostToolUse", { tool_name: "Bash", tool_input: JSON.stringify(input) });
    const first = request(host, "Bash", { command: "first" });
    await card(page).waitFor();
    await allowInTerminal({ command: "first" });
    await card(page).waitFor({ state: "detached" });

    const second = request(host, "Bash", { command: "second" });
    await page.route("**/approvals/*", async (route) => {
      await allowInTerminal({ command: "second" });
      await route.continue();
    });
    await button(page, "Deny").click();
    await page.getByText("Your answer about Bash was not used").waitFor();
    assert.deepEqual([await first, await second], [undefined, undefined]);
  },
);

browserTest("a console that is not paired shows no request, and says how to answer there", async (t) => {
  const host = await startHost(t, undefined, ["--approvals"]);
  const page = await openConsole(t, host);
  const decision = request(host, "Bash", { command: "a secret" });
  await page
    .getByText('You cannot answer here, since this page is not paired; to pair it, run "aiui-claude-channel open"')
    .waitFor();
  assert.equal(await page.getByText("a secret").count(), 0);
  await page.goto(await pairingLink(host));
  await button(page, "Allow once").click();
  assert.deepEqual(await decision, { behavior: "allow" });
});

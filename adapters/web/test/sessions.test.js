// The console beside the user's other sessions.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { browserTest } from "./browser.js";
import { assertAccessible, button, connected, exchange, field, openConsole, PHONE, send, shows } from "./console.js";
import { folder, startHost, startUsualHost } from "./host.js";
import { beginCommand, edit, endTurn } from "./work.js";

browserTest("the console tells two folders named web apart, marks the one that waits, and switches", async (t) => {
  const [parent, env] = [folder(), { AIUI_CACHE: folder() }];
  const start = (path, flags) => {
    mkdirSync(join(parent, path), { recursive: true });
    return startHost(t, join(parent, path), flags, env);
  };
  const page = await openConsole(t, await start("shop/web"), { viewport: PHONE });
  await field(page).fill("My draft");
  const blog = await start("blog/web");
  const hidden = await start("secret", ["--private"]);
  await blog.beginTurn(await blog.post("Fix the <b>feed</b>"));
  await fetch(`${blog.url}/prompt`, { method: "POST", body: "And then the footer" });
  await blog.hook("PermissionRequest", { tool_name: "Bash" });

  await page.getByRole("button", { name: "Sessions one needs you" }).click();
  await shows(page.locator("h1"), ["shop/web"]);
  const row = page.getByRole("listitem").filter({ hasText: "Needs you" });
  assert.match(await row.textContent(), /^blog\/web.*1 queued.*Working on Fix the <b>feed<\/b>$/);
  await shows(page.locator("aside li:last-child > *"), [`port ${hidden.port}`, "private"]);
  await assertAccessible(page, "sessions");
  await row.getByRole("link").click();
  await shows(page.locator("h1"), ["blog/web"]);
  await exchange(page, "Fix the <b>feed</b>").waitFor();
  await page.goBack();
  await shows(page.locator("h1"), ["shop/web"]);
  assert.equal(await page.locator(".composer textarea").inputValue(), "My draft");
});

browserTest("the console of a folder's second session reconnects after a restart", async (t) => {
  const first = await startUsualHost(t);
  const second = await startUsualHost(t, first);
  const page = await openConsole(t, second);
  await second.stop();
  await page.getByText("No session").waitFor();
  const restarted = await startUsualHost(t, first);
  await connected(page);
  await send(page, "Still there?");
  assert.equal((await restarted.prompt()).content, "Still there?");
});

browserTest("a prompt of the folder's other session has no Stop, and is followed to its end", async (t) => {
  const first = await startUsualHost(t);
  const second = await startUsualHost(t, first);
  await second.beginTurn(await second.post("Make it blue"));
  const command = await beginCommand(second, "Build");
  await second.flushHistory();
  const page = await openConsole(t, first);
  await page.getByText("In another session").waitFor();
  assert.equal(await button(page, "Stop").count(), 0);
  await command.end();
  await edit(second, "cart.css", "red", "blue");
  await endTurn(second, "It is blue.");
  await page.locator(".answer", { hasText: "It is blue." }).waitFor();
  await page.getByText("1 file changed").waitFor();
  await page.locator(".now").waitFor({ state: "detached" });

  await second.beginTurn(await second.post("Make it red"), "next");
  await second.flushHistory();
  await page.reload();
  await page.getByText("In another session").waitFor();
  await second.stop("SIGKILL");
  await exchange(page, "Make it red").getByText("No answer").waitFor();
});

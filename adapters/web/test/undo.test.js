// Undo and Redo, in the client, the console and the overlay.
import assert from "node:assert/strict";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { redo, undo } from "../client/dist/client.js";
import { browserTest, visit } from "./browser.js";
import { assertAccessible, button, field, hasFocus, openConsole, PHONE, shows } from "./console.js";
import { folder, startHost } from "./host.js";
import * as overlay from "./overlay.js";
import { develop } from "./vite.js";
import { begin, beginCommand, contentOf, create, edit, endTurn, initGit, save } from "./work.js";

async function turnInWorktree(t, flags) {
  const dir = folder();
  initGit(dir);
  const host = await startHost(t, dir, flags, { PATH: process.env.PATH });
  const prompt = await host.post("Make it blue");
  await host.beginTurn(prompt);
  return { host, id: prompt.meta.prompt_id };
}

test("the client undoes a part only if it is asked to, and redoes it", async (t) => {
  const { host, id } = await turnInWorktree(t);
  const server = { url: host.url };
  await edit(host, "cart.css", "red", "blue");
  await edit(host, ".env", "KEY=walnut", "KEY=hazel");
  await assert.rejects(undo(id, server), { status: 409, partly: undefined });
  await endTurn(host);
  await assert.rejects(undo(id, server), { status: 409, partly: true });
  assert.deepEqual(await undo(id, { ...server, partly: true }), { files: ["cart.css"], left: [".env"] });
  assert.equal(contentOf(host, "cart.css"), "red\n");
  assert.deepEqual((await redo(id, server)).files, ["cart.css"]);
  assert.equal(contentOf(host, "cart.css"), "blue\n");
});

for (const flags of [[], ["--no-history"]]) {
  browserTest(`Undo names a command's files first, and shows in every tab ${flags}`, async (t) => {
    const { host } = await turnInWorktree(t, flags);
    for (const path of ["old.txt", "run.sh"]) save(host, path, "text\n");
    await edit(host, "cart.css", "red", "blue");
    const command = await beginCommand(host, "Tidy up");
    save(host, "logo.png", "\0");
    rmSync(join(host.dir, "old.txt"));
    chmodSync(join(host.dir, "run.sh"), 0o755);
    await command.end();
    await endTurn(host);
    const [page, other] = [await openConsole(t, host, { viewport: PHONE }), await openConsole(t, host)];
    await page.getByText("4 files changed").waitFor();
    const listed = await page.locator(".file bdi").allTextContents();
    assert.deepEqual(listed.map((text) => text.replace(/mode \d+/, "mode")).sort(), [
      "cart.css",
      "logo.png new, binary, while a command ran",
      "old.txt deleted, while a command ran",
      "run.sh mode → 755, while a command ran",
    ]);

    await button(page, "Undo").click();
    await page.getByRole("alert").getByText("Ignored files, submodules and commits are not covered.").waitFor();
    assert.deepEqual((await page.locator(".paths li").allTextContents()).sort(), ["logo.png", "old.txt", "run.sh"]);
    await assertAccessible(page, "the question before an undo");
    await button(page, "Cancel").click();
    assert.equal(contentOf(host, "cart.css"), "blue\n");
    await button(page, "Undo").click();
    await button(page, "Undo these too").click();
    await other.getByText("Undone.").waitFor();
    assert.deepEqual([contentOf(host, "cart.css"), existsSync(join(host.dir, "logo.png"))], ["red\n", false]);

    await other.reload();
    await button(other, "Redo").click();
    await button(other, "Undo").waitFor();
    assert.ok(await hasFocus(button(other, "Undo")));
    await button(page, "Undo").waitFor();
    assert.deepEqual([contentOf(host, "cart.css"), contentOf(host, "logo.png")], ["blue\n", "\0"]);
  });
}

browserTest("after a restart too, Undo asks before it undoes a part, and names what it has left", async (t) => {
  const { host } = await turnInWorktree(t);
  await edit(host, "cart.css", "red", "blue");
  await edit(host, ".env", "KEY=walnut", "KEY=hazel");
  await endTurn(host);
  await host.stop();
  await host.start();
  const page = await openConsole(t, host);
  await button(page, "Undo").click();
  await page.getByRole("alert").getByText("there is no copy of .env").waitFor();
  assert.equal(contentOf(host, "cart.css"), "blue\n");
  await button(page, "Undo what can be undone").click();
  await page.getByText("Undone in part.").waitFor();
  assert.equal(contentOf(host, "cart.css"), "red\n");
  await shows(page.locator(".undone .paths"), [".env"]);
  await page.reload();
  await shows(page.locator(".undone .paths"), [".env"]);
});

browserTest("a refused undo gives its cause, and offers to ask Claude", async (t) => {
  const { host } = await turnInWorktree(t);
  await create(host, "new.css", "a {}\n");
  await endTurn(host);
  save(host, "new.css", "mine\n");
  const page = await openConsole(t, host);
  await button(page, "Undo").click();
  await page.getByRole("alert").getByText("something else has changed new.css since").waitFor();
  await button(page, "Ask to undo").click();
  assert.match(await field(page).inputValue(), /^Undo the changes .*\n- new.css$/);
  assert.equal(contentOf(host, "new.css"), "mine\n");
});

browserTest("a pick leads to a change on the page, and Undo gives back the page as it was", async (t) => {
  const source = "export function App() {\n  return <h1>Green tea</h1>;\n}\n";
  const { app, host, url } = await develop(t, "react", { files: { "src/App.tsx": source } });
  const page = await visit(t, url);
  await overlay.pick(page, page.locator("h1"));
  await overlay.chips(page).getByText("App.tsx").waitFor();
  const prompt = await overlay.send(page, host, "Make it black");
  await host.beginTurn(prompt);
  const path = prompt.picks[0].source.split(":")[0];
  const use = await begin(host, "Edit", { file_path: join(app.dir, path) });
  app.edit(path, "Green", "Black");
  await use.end();
  await endTurn(host);
  await shows(page.locator("h1"), ["Black tea"]);
  await page.locator(".answer").waitFor();

  await button(page, "Undo").click();
  await shows(page.locator("h1"), ["Green tea"]);
  assert.equal(app.read(path), source);
  await button(page, "Redo").click();
  await shows(page.locator("h1"), ["Black tea"]);
});

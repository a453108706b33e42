// The example that people will copy.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { browserTest, visit } from "./browser.js";
import { folder, root, startHost } from "./host.js";

browserTest("the shop keeps every addition and the question, and asks once", async (t) => {
  const host = await startHost(t);
  const program = join(folder(t), "shop");
  execFileSync("go", ["build", "-o", program, "./examples/shop"], { cwd: root });
  const shop = spawn(program, ["-channel", host.url, "-port", "0"]);
  t.after(() => shop.kill());
  const url = String(await once(shop.stdout, "data")).trim();
  const tabs = [await visit(t, url), await visit(t, url)];
  const [first, second] = tabs;
  const allShow = (text) => Promise.all(tabs.map((tab) => tab.getByText(text, { exact: true }).waitFor()));

  await first.getByRole("button", { name: "Ask" }).dblclick();
  const prompt = await host.prompt();
  await host.listed("shop__add_to_cart");
  await allShow("open");
  assert.deepEqual((await host.tool("shop__add_to_cart", { tea: "sencha", count: 2 })).json(), { total: 16 });
  await host.reply(prompt, "That is €16.");
  await first.getByText("That is €16.").waitFor();
  await allShow("2 × sencha: €16");
  assert.deepEqual(await host.remainingPrompts(), []);

  // With the server away, neither tab knows of the other's addition, as when the two cross.
  await host.stop();
  for (const tab of tabs) await tab.reload();
  await allShow("2 × sencha: €16");
  await first.getByText("the server is not running").waitFor();
  for (const tab of tabs) await tab.getByRole("button", { name: "sencha" }).click();
  await second.getByLabel("Question").fill("Is it fresh?");
  await second.getByRole("button", { name: "Ask" }).click();
  await second.getByText("Waiting for the channel").waitFor();
  await host.start();
  await allShow("4 × sencha: €32");
  assert.equal((await host.prompt()).content, "Is it fresh?");
});

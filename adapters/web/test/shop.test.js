// The example that people will copy.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import WebSocket from "ws";
import { connectSession } from "../client/dist/client.js";
import { browserTest, visit } from "./browser.js";
import { folder, root, startHost } from "./host.js";

async function startShop(t, host) {
  const program = join(folder(), "shop");
  execFileSync("go", ["build", "-o", program, "./examples/shop"], { cwd: root });
  const shop = spawn(program, ["-channel", host.url, "-port", "0"]);
  t.after(() => shop.kill());
  return String(await once(shop.stdout, "data")).trim();
}

browserTest("the shop keeps every addition and the question, and asks once", async (t) => {
  const host = await startHost(t);
  const url = await startShop(t, host);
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

browserTest("on an allowed http origin, the shop keeps its answer, and refuses what it should", async (t) => {
  const host = await startHost(t);
  const url = (await startShop(t, host)).replace("localhost", "app.test");
  await host.stop();
  host.flags = ["--allow-origin", url];
  await host.start();
  const page = await visit(t, url);
  const ask = async (question) => {
    await page.getByLabel("Question").fill(question);
    await page.getByRole("button", { name: "Ask" }).click();
  };
  await ask("  ");
  await page.getByText("Write a question first.").waitFor();
  await ask("Is it fresh?");
  const prompt = await host.prompt();
  assert.equal(prompt.content, "Is it fresh?");
  await page.getByText("written…").waitFor();
  await page.reload();
  await host.reply(prompt, "Picked in May.");
  await page.getByText("Picked in May.").waitFor();
  await page.reload();
  await page.getByText("Picked in May.").waitFor();
  assert.equal(await page.getByLabel("Question").inputValue(), "Is it fresh?");

  await page.getByRole("button", { name: "sencha" }).click();
  await page.getByText("1 × sencha: €8").waitFor();
  await host.listed("shop__add_to_cart");
  assert.equal((await host.tool("shop__add_to_cart", { tea: "sencha", count: 1e15 })).isError, true);

  await fillHub(host);
  const refused = await host.tool("shop__add_to_cart", { tea: "oolong", count: 1 });
  assert.deepEqual([refused.isError, /Not added/.test(refused.text)], [true, true]);
  await page.getByRole("button", { name: "oolong" }).click();
  await page.getByRole("alert").getByText("Not added").waitFor();
  assert.equal(await page.locator("#cart").textContent(), "1 × sencha: €8");
});

/** Writes ever smaller slots until the hub has no room for an addition. */
async function fillHub(host) {
  const session = connectSession({ url: host.url, WebSocket, onError() {} });
  for (let n = 0, size = 1 << 21; size > 0; n++) {
    const refusal = await new Promise((onSettled) => session.set(`${n}`, "x".repeat(size), { onSettled }));
    if (refusal) size >>= 1;
  }
  session.close();
}

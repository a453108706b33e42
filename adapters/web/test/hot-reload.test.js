// What a hot update ends of the app's use of the client, and what it must leave.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { develop } from "./vite.js";

/* global session */

const peersOf = async (host) =>
  (await (await fetch(`${host.url}/session/peers`)).json()).peers.map(({ label }) => label);

const STRICT_MAIN = `
  import { StrictMode } from "react";
  import { createRoot } from "react-dom/client";
  import App from "./Shop.jsx";
  createRoot(document.body.appendChild(document.createElement("div"))).render(<StrictMode><App /></StrictMode>);`;

browserTest("under StrictMode, what React's effects have set up outlives a hot update", async (t) => {
  const { app, host, url } = await develop(t, "react", {
    files: {
      "src/main.jsx": STRICT_MAIN,
      "src/Shop.jsx": `
      import { useEffect, useState } from "react";
      import { agentToolkit, connectSession } from "aiui-claude-channel-client";
      const session = connectSession({ label: "shop" });
      const toolkit = agentToolkit("app");
      toolkit.registerTool({ name: "first", description: "At the top", run() {} });
      export default function App() {
        const [cart, setCart] = useState(0);
        useEffect(() => session.on("cart", setCart), []);
        const run = ({ n }) => session.set("cart", n);
        useEffect(() => toolkit.registerTool({ name: "fill", description: "Fill", run }), []);
        return <p>Before: {cart}</p>;
      }`,
    },
  });
  const page = await visit(t, url);
  await host.listed("app__fill");
  await host.tool("app__fill", { n: 1 });
  await page.getByText("Before: 1").waitFor();
  app.edit("src/Shop.jsx", /"first"([^]*)Before/, '"second"$1After');
  await page.getByText("After: 1").waitFor();
  await host.listed("app__first", false);
  assert.notEqual((await host.tool("app__fill", { n: 2 })).isError, true);
  await page.getByText("After: 2").waitFor();
  assert.deepEqual(await peersOf(host), ["shop"]);
});

browserTest("a hot update keeps the slots through an outage, and leaks no helper's connection", async (t) => {
  const { app, host, url } = await develop(t, "plain", {
    files: {
      "channel.js": `
      import { connectSession } from "aiui-claude-channel-client";
      export const join = (label) => connectSession({ label, onOffline() {} });`,
      "main.js": `
      import { join } from "./channel.js";
      const edit = "one";
      window.session = join(edit);
      session.on("cart", (cart) => document.body.append(edit + " has " + cart + "."));
      import.meta.hot.accept();`,
    },
  });
  const page = await visit(t, url);
  await page.waitForFunction(() => window.session?.state === "open");
  await page.evaluate(() => new Promise((onSettled) => session.set("cart", "tea", { onSettled })));
  app.edit("main.js", '"one"', '"two"');
  await page.getByText("two has tea.").waitFor();
  await page.waitForFunction(
    () =>
      session
        .peers()
        .map(({ label }) => label)
        .join() === "two",
  );

  await host.stop();
  app.edit("main.js", '"two"', '"three"');
  await page.getByText("three has tea.").waitFor();
  await host.start();
  await page.waitForFunction(() => session.state === "open");
  const other = await visit(t, url);
  await other.getByText("three has tea.").waitFor();
  assert.deepEqual(await peersOf(host), ["three", "three"]);
});

browserTest("what an effect began after a fetch outlives saves, and a late component shows the slot", async (t) => {
  const { app, host, url } = await develop(t, "react", {
    files: {
      "src/main.jsx": STRICT_MAIN,
      "src/Shop.jsx": `
      import { useEffect, useState } from "react";
      import { agentToolkit, connectSession } from "aiui-claude-channel-client";
      const session = connectSession({ label: "shop" });
      const toolkit = agentToolkit("app");
      function Drawer() {
        const [cart, setCart] = useState("empty");
        useEffect(() => session.on("cart", setCart), []);
        return <p>Drawer: {cart}</p>;
      }
      export default function App() {
        const [cart, setCart] = useState(0);
        const [open, setOpen] = useState(false);
        useEffect(() => {
          let ends = [];
          fetch("/").then(() => {
            const run = ({ n }) => session.set("cart", n);
            ends &&= [session.on("cart", setCart), toolkit.registerTool({ name: "fill", description: "Fill", run })];
          });
          return () => { ends.forEach((end) => end()); ends = undefined; };
        }, []);
        return <><p>Save 0: {cart}</p><button onClick={() => setOpen(true)}>Open</button>{open && <Drawer />}</>;
      }`,
    },
  });
  const page = await visit(t, url);
  for (const save of [1, 2, 3]) {
    await host.listed("app__fill");
    app.edit("src/Shop.jsx", /Save \d/, `Save ${save}`);
    await page.getByText(`Save ${save}`).waitFor();
    await host.listed("app__fill");
    assert.notEqual((await host.tool("app__fill", { n: save })).isError, true);
    await page.getByText(`Save ${save}: ${save}`).waitFor();
  }
  await page.getByRole("button", { name: "Open" }).click();
  await page.getByText("Drawer: 3").waitFor();
  assert.deepEqual(await peersOf(host), ["shop"]);
});

browserTest("a module's runs replace each other in any order, across a top-level await too", async (t) => {
  const { host, url } = await develop(t, "plain", {
    files: {
      "main.js": `
      import { connectSession } from "aiui-claude-channel-client";
      const run = (window.runs = (window.runs ?? 0) + 1);
      const hear = (name) => session.onPublish("ping", () => (window.heard ??= []).push(name + " " + run));
      await (0, fetch("/"));
      window.session = connectSession({ label: "run " + run });
      await new Promise((resolve) => setTimeout(() => resolve(hear("timer"))));
      hear("top");
      window.finished = run;`,
    },
  });
  const page = await visit(t, url);
  await page.waitForFunction(() => window.finished === 1);
  // Two quick saves may have the page run the later version first.
  for (const time of [1700000000090, 1700000000000]) await page.evaluate((time) => import(`/main.js?t=${time}`), time);
  await page.waitForFunction(() => String(session.peers().map(({ label }) => label)) === "run 3");
  await fetch(`${host.url}/session/publish`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: '{"topic":"ping"}',
  });
  const heard = await (await page.waitForFunction(() => window.heard)).jsonValue();
  assert.deepEqual(heard, ["timer 1", "timer 2", "timer 3", "top 3"]);
});

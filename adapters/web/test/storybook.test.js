// A real Storybook, whose stories are in a frame.
import assert from "node:assert/strict";
import { visit } from "./browser.js";
import { newerNode, newerNodeTest } from "./newer-node.js";
import { coloursAt, partOf, pick, pictureOf, send, stepsOf } from "./overlay.js";
import { startProxy } from "./proxy.js";
import { project, startServer, startSession } from "./vite.js";

const WAYS_IN = {
  plugin: (t, host, url) => url,
  proxy: (t, host, url) => startProxy(t, host, new URL(url).port),
};

for (const [way, addressOf] of Object.entries(WAYS_IN)) {
  newerNodeTest(
    `in Storybook, through the ${way}, a story's button has its line, its steps and its errors`,
    async (t) => {
      const app = project("storybook", { versions: "storybook" });
      if (way === "proxy") app.edit("vite.config.js", /,? ?aiui\(\)/, "");
      const host = await startSession(t, app);
      const command = [
        "node_modules/storybook/dist/bin/dispatcher.js",
        "dev",
        "--ci",
        "--no-version-updates",
        "--host",
        "localhost",
      ];
      const url = await addressOf(t, host, await startServer(t, app, command, { node: newerNode }));
      const page = await visit(t, `${url}?path=/story/button--buy`);
      page.removeAllListeners("pageerror");
      const button = page.frameLocator("#storybook-preview-iframe").getByRole("button", { name: "Buy tea" });
      await button.click({ timeout: 90_000 });
      await pick(page, button);
      const prompt = await send(page, host, "It does nothing.");
      const line = app.lineOf("src/Button.jsx", "<button");
      assert.deepEqual(
        [prompt.picks[0].component, prompt.picks[0].source, prompt.picks[0].text],
        ["Button", line, '"Buy tea"'],
      );
      assert.deepEqual(stepsOf(prompt).slice(-2), [`clicked <button> "Buy tea", source ${line}`, "error: No cart"]);
      const { x, y } = await button.boundingBox();
      assert.deepEqual(await coloursAt(page, pictureOf(prompt), [x + 12, y + 45]), ["#00ff00"]);
      const [found] = (await host.tool("overlay__element", { selector: prompt.picks[0].selector })).json().elements;
      assert.deepEqual([found.source, found.box.x], [line, Math.round(x)]);
      assert.equal(await page.frameLocator("#storybook-preview-iframe").locator("aiui-overlay").count(), 0);

      await page.getByText("Broken", { exact: true }).click();
      await page.frameLocator("#storybook-preview-iframe").getByText("the story has no cart").first().waitFor();
      const broken = await send(page, host, "It is broken.");
      assert.match(String(partOf(broken, "Console errors")), /the story has no cart/);
      assert.ok(stepsOf(broken).includes("opened /?path=/story/button--broken"), String(stepsOf(broken)));
    },
  );
}

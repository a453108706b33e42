// The client says why it has no connection.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, site, visit } from "./browser.js";
import { root, startHost } from "./host.js";

/* global aiui */

const client = readFileSync(join(root, "adapters/web/client/dist/client.js"), "utf8");

/**
 * Resolves with the warning of a toolkit that cannot connect. The page has its own copy of the client, as an app's
 * bundle does.
 */
async function warningOf(page, url) {
  const warned = page.waitForEvent("console", (message) => message.text().startsWith("aiui:"));
  await page.evaluate(
    async ([client, url]) => {
      window.aiui = await import(URL.createObjectURL(new Blob([client], { type: "text/javascript" })));
      aiui.agentToolkit("app", { url });
    },
    [client, url],
  );
  return (await warned).text();
}

browserTest("a stopped server, a refused origin and a page's own policy are told apart", async (t) => {
  const host = await startHost(t);
  const local = await site(t, "<title>App</title>");
  const refused = await visit(t, local.replace("localhost", "app.test"));
  assert.equal(
    await warningOf(refused, host.url),
    `aiui: no connection to ${host.url}: the server refuses this page; start it with --allow-origin ${refused.url().slice(0, -1)}`,
  );

  const strict = await site(t, `<meta http-equiv="Content-Security-Policy" content="connect-src 'self'">`);
  assert.match(await warningOf(await visit(t, `${strict}framing`), host.url), /content security policy forbids it/);

  await host.stop();
  assert.equal(
    await warningOf(await visit(t, local), host.url),
    `aiui: no connection to ${host.url}: the server is not running`,
  );
});

browserTest("the browser's own refusal is not blamed on --allow-origin", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, "about:blank");
  await page.route("https://app.test/", (route) =>
    route.fulfill({ contentType: "text/html", body: "<title>App</title>" }),
  );
  await page.goto("https://app.test/");
  await page.context().grantPermissions([]); // which denies all others
  assert.match(await warningOf(page, host.url), /the browser denies this site access to your machine/);
});

browserTest("on an https page, Safari is named as the likely cause", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, "about:blank");
  await page.route("https://localhost/", (route) => route.fulfill({ contentType: "text/html", body: "App" }));
  await page.addInitScript(() => Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." }));
  await page.goto("https://localhost/");
  await host.stop(); // to a page, Safari's refusal looks the same
  assert.match(await warningOf(page, host.url), /Safari probably keeps this https page .*, or else .* not running$/);
});

browserTest("our requests pass neither the app's wrappers of fetch nor its mocks", async (t) => {
  const host = await startHost(t);
  const prompt = await host.post("Why?");
  await host.reply(prompt, "Because.");
  const page = await visit(
    t,
    await site(
      t,
      `<script>
    window.wrapped = [];
    window.fetch = new Proxy(fetch, {
      apply(original, _, [url, init]) {
        wrapped.push(url);
        return original(url, { ...init, headers: { ...init?.headers, "sentry-trace": "1" } });
      },
    });
    window.WebSocket = new Proxy(WebSocket, {
      construct: (original, args) => (wrapped.push(args[0]), new original(...args)),
    });
  </script>`,
    ),
  );
  const requested = page.waitForRequest(/updates/);
  const answer = await page.evaluate(
    async ([url, id]) => {
      const { connectChannelClient, follow } = await import(`${url}/client.js`);
      await connectChannelClient();
      return follow(id);
    },
    [host.url, prompt.meta.prompt_id],
  );
  assert.deepEqual([answer, await page.evaluate(() => [window.wrapped, frames.length])], ["Because.", [[], 0]]);
  assert.match((await requested).headers().accept, /msw\/passthrough/);
});

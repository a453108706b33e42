// The overlay in Firefox, whose events differ from Chromium's. Playwright cannot drive a stock Firefox, so the page
// plays the user.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { onPath, site } from "./browser.js";
import { folder, startHost } from "./host.js";

const firefox = onPath("firefox-esr", "firefox");
const skip = !firefox && !process.env.CI && "no Firefox on the PATH";

async function pickAndAskByKeys() {
  const { shadowRoot } = document.querySelector("aiui-overlay");
  const press = (target, key, more) =>
    target.dispatchEvent(
      new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true, composed: true, ...more }),
    );
  async function find(selector) {
    while (!shadowRoot.querySelector(selector)) await new Promise((resolve) => setTimeout(resolve, 20));
    return shadowRoot.querySelector(selector);
  }
  document.querySelector("dialog").showModal();
  await find(".launcher:not([data-offline])");
  press(document.activeElement, "a", { altKey: true });
  press(await find(".sheet"), "Enter");
  const field = await find(".panel:not([inert]) textarea");
  field.value = "Why?";
  field.dispatchEvent(new Event("input"));
  press(field, "Enter");
}

/** Call it before anything else that the test must end. It returns a function that opens a URL. */
function useFirefox(t) {
  let browser;
  t.after(() => browser.kill() && once(browser, "exit")); // before its profile is removed
  // With a debugging port it skips its first-run pages and its background requests.
  const flags = ["--headless", "--no-remote", "--remote-debugging-port", "0", "--profile", folder()];
  return (url) => (browser = spawn(firefox, [...flags, url], { stdio: "ignore" }));
}

test("in Firefox, keys pick in a dialog, and the prompt has its picture", { skip }, async (t) => {
  const open = useFirefox(t);
  const host = await startHost(t);
  const url = await site(
    t,
    `<!doctype html><script src="${host.url}/overlay.js"></script><dialog><button>Pay</button></dialog><script>(${pickAndAskByKeys})()</script>`,
  );
  open(url);
  await host.listed("overlay__errors");
  const { content, meta } = await host.prompt();
  assert.deepEqual(
    [content.split("\n")[0], /text: (.*)/.exec(content)[1], meta.file_name],
    ["Why?", '"Pay"', "page.png"],
  );
  assert.deepEqual((await host.tool("overlay__errors")).json().errors, []);
});

test("in Firefox, a reload does not post a form again, and a frame is within reach", { skip }, async (t) => {
  const open = useFirefox(t);
  const host = await startHost(t);
  const methods = [];
  const server = createServer(({ url, method }, response) => {
    response.setHeader("content-type", "text/html");
    if (url !== "/order")
      return response.end('<form method="post" action="/order"></form><script>document.forms[0].submit()</script>');
    methods.push(method);
    response.end(`<script src="${host.url}/overlay.js"></script><iframe srcdoc="<p>Thanks</p>"></iframe>`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), server.closeAllConnections()));
  open(`http://localhost:${server.address().port}/`);
  await host.listed("overlay__reload");
  assert.deepEqual([(await host.tool("overlay__reload")).json().reloaded, methods], [true, ["POST", "GET"]]);
  assert.equal((await host.tool("overlay__element", { selector: "iframe >>> p" })).json().elements[0].text, "Thanks");
  const [image, note] = (await host.tool("overlay__screenshot")).content;
  assert.deepEqual([image.type, /Not drawn/.test(note.text)], ["image", false]);
});

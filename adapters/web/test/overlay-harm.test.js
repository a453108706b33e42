// The model's tools, and its edits, must not harm what the user is doing.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { startHookedHost } from "./host.js";
import { composer, html, justType, panel, pick, pictureChip, send, served } from "./overlay.js";
import { develop } from "./vite.js";
import { endTurn } from "./work.js";

/** Serves a form whose answer is a page, and counts the orders. */
async function order(t, script = "") {
  const methods = [];
  const routes = { "/": html(`${script}<form method="post" action="/order#done"><button>Order</button></form>`) };
  const { host, page } = await served(t, routes);
  routes["/order"] = (response, { method }) => {
    methods.push(method);
    response
      .setHeader("content-type", "text/html")
      .end(`<script src="${host.url}/overlay.js"></script><p>${method}</p>`);
  };
  await page.getByText("Order").click();
  await page.getByText("POST").waitFor();
  await page.locator(".launcher:not([data-offline])").waitFor();
  return { host, page, methods };
}

browserTest("a page that answered a form is not reloaded", async (t) => {
  const { host, methods } = await order(t);
  const { isError, text } = await host.tool("overlay__reload");
  assert.deepEqual([isError, methods], [true, ["POST"]]);
  assert.match(text, /not reloaded: the page is the answer to a form/);
});

browserTest("a form that the overlay did not see is not posted again either", async (t) => {
  const { host, page, methods } = await order(
    t,
    '<script>onpagehide = () => sessionStorage.removeItem("aiui-overlay-posted")</script>',
  );
  const { reloaded, url } = (await host.tool("overlay__reload")).json();
  assert.deepEqual([reloaded, url, methods], [true, page.url(), ["POST", "GET"]]);
  assert.match(url, /\/order#done$/);
});

browserTest("a reload is refused while it would lose what was typed, in a frame too", async (t) => {
  const { host, page } = await served(t, {
    "/": html(
      '<label>Street <input value="High St"></label><input type="checkbox"><iframe srcdoc="<div contenteditable aria-label=Notes></div>"></iframe>',
    ),
  });
  await host.listed("overlay__reload");
  await page.getByRole("checkbox").check();
  for (const [field, name] of [
    [page.getByLabel("Street"), "Street"],
    [page.frameLocator("iframe").getByLabel("Notes"), "Notes"],
  ]) {
    await field.fill("Private words");
    const { text } = await host.tool("overlay__reload");
    assert.match(text, new RegExp(`not reloaded: it would lose what the user has typed in <\\w+> \\W+${name}`));
    assert.ok(text.includes(page.url()) && !text.includes("Private"), text);
    await field.fill("");
  }
  assert.equal((await host.tool("overlay__reload")).json().reloaded, true);
});

browserTest("during a turn the tools go to the tab that sent the prompt, through reloads", async (t) => {
  const host = await startHookedHost(t);
  const routes = {
    "/cart": html('<h1>Cart</h1><a href="/form" target="_blank" rel="opener">Form</a>'),
    "/form": html("<h1>Form</h1><input>"),
  };
  const { page } = await served(t, routes, { host, path: "/cart" });
  await page.reload();
  // A tab that is opened from another starts with a copy of its storage.
  const [other] = await Promise.all([page.context().waitForEvent("page"), page.getByText("Form").click()]);
  await justType(page);
  await host.beginTurn(await send(page, host, "Fix the cart."));
  await other.locator(".launcher:not([data-offline])").waitFor();
  await other.locator("body > input").fill("Half done");
  const heading = async () => {
    await other.evaluate(() => dispatchEvent(new Event("focus")));
    const { url, elements } = (await host.tool("overlay__element", { selector: "h1" })).json();
    return [url, elements[0].text];
  };

  assert.deepEqual(await heading(), [page.url(), "Cart"]);
  assert.equal((await host.tool("overlay__reload")).json().url, page.url());
  assert.deepEqual(await heading(), [page.url(), "Cart"]);
  await page.reload({ waitUntil: "commit" });
  assert.equal((await host.tool("overlay__errors")).json().url, page.url());
  assert.equal((await host.tool("overlay__screenshot")).content[1].text.split("\n")[0], `url: ${page.url()}`);
  assert.equal(await other.locator("body > input").inputValue(), "Half done");

  await page.close();
  await endTurn(host);
  await host.hook("UserPromptSubmit", { prompt: "look at the form", prompt_id: "typed" });
  while ((await (await fetch(`${host.url}/health`)).json()).pageTools.clients > 1);
  assert.deepEqual(await heading(), [other.url(), "Form"]);
});

browserTest("with no hooks the tools go to the sender's tab until the answer", async (t) => {
  const { host, page } = await served(t, { "/": html("<h1>Cart</h1>"), "/form": html("<h1>Form</h1>") });
  await justType(page);
  const prompt = await send(page, host, "Fix the cart.");
  const other = await page.context().newPage();
  await other.goto(`${page.url()}form`);
  await other.locator(".launcher:not([data-offline])").waitFor();
  assert.equal((await host.tool("overlay__errors")).json().url, page.url());
  await host.reply(prompt, "Done.");
  assert.equal((await host.tool("overlay__errors")).json().url, other.url());
});

browserTest("keys that are typed during a reload go where the user was writing", async (t) => {
  const { host, page } = await served(t, {
    "/": html('<p>Total</p><input id="search"><script>search.focus()</script>'),
  });
  async function reloadWhile(typing) {
    let load;
    const loading = new Promise((resolve) => (load = resolve));
    await page.route("**/overlay-panel.js*", (route) => loading.then(() => route.continue()), { times: 1 });
    await page.reload();
    await typing();
    load();
    await pictureChip(page).waitFor();
  }
  await pick(page, page.getByText("Total"));
  await pictureChip(page).waitFor();
  await page.keyboard.type("Make it bl, please");
  for (let left = ", please".length; left > 0; left--) await page.keyboard.press("ArrowLeft");
  await reloadWhile(async () => {
    await page.keyboard.press("Backspace");
    await page.keyboard.type("ol");
  });
  await page.keyboard.type("d");
  await panel(page).getByLabel("Note on pick 1").fill("And ");
  await reloadWhile(() => page.keyboard.type("re"));
  await page.keyboard.type("d.");
  assert.match((await send(page, host)).content, /^Make it bold, please\n\nOn pick 1: And red\.\n/);
  assert.equal(await page.locator("#search").inputValue(), "");
});

browserTest("a field with autoFocus that remounts leaves the focus in the empty composer", async (t) => {
  const { app, host, url } = await develop(t, "react", {
    files: {
      "src/App.tsx": 'export function App() { return <p key="one">Edit one <input id="search" autoFocus /></p>; }',
    },
  });
  const page = await visit(t, url);
  await page.locator("#search").waitFor();
  await justType(page);
  await send(page, host, "Reword it.");
  app.edit("src/App.tsx", /one/g, "two");
  await page.getByText("Edit two").waitFor();
  await page.keyboard.type("Thanks");
  assert.deepEqual([await composer(page).inputValue(), await page.locator("#search").inputValue()], ["Thanks", ""]);
});

browserTest("Vite's reload waits for a pause in the typing, since keys between two pages are lost", async (t) => {
  const { app, url } = await develop(t, "plain", { files: { "main.js": 'document.title = "One";' } });
  const page = await visit(t, "about:blank");
  await page.clock.install();
  const opened = page.waitForEvent("websocket", (socket) => socket.url().includes(new URL(url).host));
  await page.goto(url);
  await justType(page);
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.type("Make ");
  const ordered = (await opened).waitForEvent("framereceived", ({ payload }) => payload.includes("full-reload"));
  app.edit("main.js", "One", "Two");
  await ordered;
  for (const key of "it bold") {
    await page.clock.runFor(300);
    await page.keyboard.type(key);
  }
  assert.equal(await page.title(), "One");
  await page.clock.resume();
  await page.waitForFunction(() => document.title === "Two");
  assert.equal(await composer(page).inputValue(), "Make it bold");
});

browserTest("a form's answer in a frame is not posted again", async (t) => {
  const methods = [];
  const { host, page } = await served(t, {
    "/": html('<iframe src="/form"></iframe>'),
    "/form": html('<form method="post" action="/order"><button>Order</button></form>'),
    "/order": (response, { method }) => (
      methods.push(method),
      response.setHeader("content-type", "text/html").end("Thanks")
    ),
  });
  await page.frameLocator("body > iframe").getByText("Order").click();
  await page.frameLocator("body > iframe").getByText("Thanks").waitFor();
  await host.listed("overlay__reload");
  assert.deepEqual([(await host.tool("overlay__reload")).json().reloaded, methods], [true, ["POST"]]);
});

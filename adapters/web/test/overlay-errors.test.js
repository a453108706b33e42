// The errors of the page and of its server, as the model gets them.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { chips, justType, overlaid, panel, partOf, send, served } from "./overlay.js";

const HTML = "text/html; charset=utf-8";
const errorPage = (rest = "") => `<!doctype html><overlay><style>${"h1 { color: red } ".repeat(500)}</style>
  <h1>ZeroDivisionError at /cart</h1><pre>division by zero</pre><table><tr><th>DB_PASSWORD=plumotter</table>${rest}`;
const labels = (page) => chips(page).locator("b").allTextContents();

browserTest(
  "an error page's status and text go with the prompt, masked and within 2 KiB, unless removed",
  async (t) => {
    const { host, page } = await served(t, { "/": [500, HTML, errorPage("<p>é😀</p>".repeat(2000))] });
    await justType(page);
    await chips(page).getByText("status 500").waitFor();
    const prompt = await send(page, host, "It is broken.");
    assert.deepEqual(partOf(prompt, "Error page").slice(0, 5), [
      "Error page: status 500",
      "ZeroDivisionError at /cart",
      "division by zero",
      "DB_PASSWORD=•••",
      "é😀",
    ]);
    const bytes = Buffer.byteLength(/^Error page[^]*?(?=^Page$)/m.exec(prompt.content)[0]);
    assert.ok(bytes > 1900 && bytes <= 2048, `it has ${bytes} bytes`);

    await panel(page).getByRole("button", { name: "Remove Error page" }).click();
    assert.doesNotMatch((await send(page, host, "Again.")).content, /division/);
    const { pageStatus, errorPages } = (await host.tool("overlay__errors")).json();
    assert.deepEqual([pageStatus, errorPages[0].text.split("\n")], [500, partOf(prompt, "Error page").slice(1)]);

    await page.evaluate(() => history.pushState(null, "", "/home"));
    assert.doesNotMatch((await send(page, host, "And here?")).content, /Error page/);
  },
);

browserTest("the text of a 5xx response goes with the prompt, if it is from the page's origin", async (t) => {
  const { host, page } = await served(t, {
    "/": [200, HTML, "<overlay><p>Cart</p>"],
    "/html": [500, HTML, errorPage()],
    "/json": [503, "application/json", '{"error":"no database","token":"q8Zr2LmV0s"}'],
    "/endless": (response) => response.writeHead(502).write("upstream gone"),
    "/refused": [422, "text/plain", "private-4xx"],
    "/foreign": [500, "text/plain", "private-origin"],
    "/image": [500, "image/png", "private-bytes"],
  });
  await justType(page);
  const read = await page.evaluate(async () => {
    const own = await (await fetch("/html", { method: "POST" })).text();
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    xhr.open("GET", "/json");
    await new Promise((resolve) => Object.assign(xhr, { onloadend: resolve }).send());
    for (const url of ["/refused", `http://127.0.0.1:${location.port}/foreign`, "/image", "/endless"]) await fetch(url);
    return [own.includes("plumotter"), xhr.response.error];
  });
  assert.deepEqual(read, [true, "no database"]);
  await chips(page).getByText("GET /endless → 502").waitFor();
  assert.deepEqual(await labels(page), ["Server error", "Server error", "Server error", "6 failed requests", "Page"]);
  assert.doesNotMatch((await host.tool("overlay__errors")).text, /division|database|upstream/);

  const prompt = await send(page, host, "It is broken.");
  assert.deepEqual(
    ["POST /html", "GET /json", "GET /endless"].map((request) => partOf(prompt, `Server error: ${request}`)),
    [
      ["Server error: POST /html → 500", "ZeroDivisionError at /cart", "division by zero", "DB_PASSWORD=•••"],
      ["Server error: GET /json → 503", '{"error":"no database","token":"•••"}'],
      ["Server error: GET /endless → 502", "upstream gone"],
    ],
  );
  assert.doesNotMatch(prompt.content, /private-/);
  assert.doesNotMatch((await send(page, host, "And now?")).content, /Server error/);
});

browserTest("a 5xx page gives what it would show, and not the frames and dumps that it folds away", async (t) => {
  const frames = '<div class="source hidden"><pre>def process_action(*)</pre></div>'.repeat(2000);
  const folded = '<div style="display:none">session</div><div style="display: none;">env</div><p hidden>more</p>';
  const { host, page } = await served(t, {
    "/": [200, HTML, "<overlay><p>Cart</p>"],
    "/boom": [500, HTML, `<h1>NoMethodError</h1>${frames}<code>app/controllers/teas_controller.rb:14</code>${folded}`],
    "/shy": [500, HTML, '<body class="hidden"><h1>Shown by a script</h1>'],
  });
  await justType(page);
  await page.evaluate(() => fetch("/boom").then(() => fetch("/shy")));
  await chips(page).getByText("GET /boom → 500").waitFor();
  await chips(page).getByText("GET /shy → 500").waitFor();
  const prompt = await send(page, host, "It is broken.");
  assert.deepEqual(
    ["/boom", "/shy"].map((path) => partOf(prompt, `Server error: GET ${path}`).slice(1)),
    [["NoMethodError", "app/controllers/teas_controller.rb:14"], ["Shown by a script"]],
  );
});

browserTest("a plugin's faults are chips for as long as they stand", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<script>
    window.faults = [{ kind: "compile", site: "src/App.tsx:12", text: "Unexpected token: }" }, { kind: "exception", text: "API_KEY=plumotter refused" }];
    (globalThis[Symbol.for("aiui.faults")] ??= []).push(async () => faults, () => faults, () => { throw new Error("broken source"); });
  </script>`,
  );
  await justType(page);
  await chips(page).getByText("App.tsx:12").waitFor();
  const prompt = await send(page, host, "It is broken.");
  assert.deepEqual(partOf(prompt, "Compile error"), ["Compile error: src/App.tsx:12", "Unexpected token: }"]);
  assert.deepEqual(partOf(prompt, "Server exception"), ["Server exception", "API_KEY=••• refused"]);
  assert.deepEqual((await host.tool("overlay__errors")).json().compileErrors, [
    { at: "src/App.tsx:12", text: "Unexpected token: }" },
  ]);
  await page.evaluate(() => (window.faults.shift(), dispatchEvent(new Event("aiui.faults"))));
  await chips(page).getByText("Compile error").waitFor({ state: "detached" });
  assert.deepEqual(await labels(page), ["Server exception", "Page"]);
});

browserTest("an error keeps its causes, an object its message, and only secrets are masked", async (t) => {
  const { host, page } = await overlaid(t, "<p>Cart</p>");
  await host.listed("overlay__errors");
  await page.evaluate(() => {
    const bare = (error) => Object.assign(error, { stack: "" });
    console.error(bare(new Error("not saved", { cause: bare(new TypeError("no id", { cause: { code: 7 } })) })));
    console.error(bare(new AggregateError([bare(new RangeError("too many"))], "all failed")));
    console.error({
      status: 422,
      error: { message: "email taken", fields: ["email"] },
      response: { data: "private", headers: { a: "private" } },
    });
    const loop = bare(new Error("loop"));
    console.error(Object.assign(loop, { cause: loop }));
    console.error("Invalid password: must be 8 characters. Unexpected token: }");
    console.error("401 for Bearer q8Zr2LmV0s, Authorization: Token abcdef");
  });
  assert.deepEqual(
    (await host.tool("overlay__errors")).json().errors.map(({ text }) => text),
    [
      "Error: not saved\nCaused by: TypeError: no id\nCaused by: {code: 7}",
      "AggregateError: all failed\nCaused by: RangeError: too many",
      '{status: 422, error: {message: "email taken", fields: ["email"]}, response: {data: …, headers: …}}',
      `${"Error: loop\nCaused by: ".repeat(4)}…`,
      "Invalid password: must be 8 characters. Unexpected token: }",
      "401 for Bearer •••, Authorization: Token •••",
    ],
  );
});

browserTest("a page that loads the overlay twice runs it once", async (t) => {
  const { host, page } = await served(t, {
    "/": [200, HTML, "<overlay><overlay><script>console.error('Oops')</script>"],
  });
  await justType(page);
  const { errors } = (await host.tool("overlay__errors")).json();
  const { pageTools } = await (await fetch(`${host.url}/health`)).json();
  assert.deepEqual(
    [await page.locator("aiui-overlay").count(), pageTools.clients, errors.map(({ count }) => count)],
    [1, 1, [1]],
  );
});

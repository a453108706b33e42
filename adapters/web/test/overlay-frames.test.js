// One overlay serves a page and its frames of the same origin.
import assert from "node:assert/strict";
import { browserTest, site } from "./browser.js";
import {
  chips,
  coloursAt,
  composer,
  hover,
  html,
  justType,
  partOf,
  pick,
  picker,
  pickRegion,
  pictureOf,
  send,
  served,
  startPicking,
  stepsOf,
} from "./overlay.js";

const MARK = "#e11d74";
const FRAME =
  '<iframe id="app" src="/inner" style="position: absolute; left: 100px; top: 50px; width: 400px; height: 300px; border: 10px solid"></iframe>';
const INNER = `<!doctype html><body style="margin: 0; height: 2000px"><style>button, p { margin: 0; width: 100px; height: 40px; border: 0; display: block }</style>
  <button style="background: #00ff00" onclick="fetch('/missing'); throw new RangeError('no tea')" data-source-loc="inner.html:2">Buy</button><p>Note</p>
  <input type="password" aria-label="PIN"><div style="position: fixed; right: 0; bottom: 0; width: 50px; height: 50px; background: #0000ff"></div>`;
const framed = (t, inner = INNER, outer = html(FRAME)) =>
  served(t, { "/": outer, "/inner": [200, "text/html", inner] });
const inFrame = (page, text) => page.frameLocator("#app").getByText(text);

browserTest("a pick, a region, the key and the picture reach into a frame", async (t) => {
  const { host, page } = await framed(t);
  await inFrame(page, "Note").click(); // the key then goes to the frame
  await pick(page, inFrame(page, "Buy"));
  await pickRegion(page, [105, 55], [260, 135]);
  const prompt = await send(page, host, "Why green?");
  const { selector, source, box } = prompt.picks[0];
  assert.deepEqual([selector, source, box], ["iframe#app >>> button", "inner.html:2", "100×40 at 110,60"]);
  assert.deepEqual(
    partOf(prompt, "Pick 2").flatMap((line) => /^has: .*text (.*)/.exec(line)?.[1] ?? []),
    ['"Buy"', '"Note"'],
  );
  assert.deepEqual(await coloursAt(page, pictureOf(prompt), [200, 80], [212, 80], [490, 340], [505, 200], [515, 200]), [
    "#00ff00",
    MARK,
    "#0000ff",
    "#ffffff",
    "#000000",
  ]);
  for (const asked of [selector, "button"]) {
    const [found] = (await host.tool("overlay__element", { selector: asked })).json().elements;
    assert.deepEqual([found.text, found.box.x, found.inWindow], ["Buy", 110, true]);
  }
});

browserTest("the wheel scrolls a frame while picking, and the arrow keys pass in and out of it", async (t) => {
  const { host, page } = await framed(t);
  await startPicking(page);
  await hover(page, inFrame(page, "Buy"));
  for (const key of ["ArrowUp", "Space", "ArrowDown", "ArrowRight", "Space"]) await page.keyboard.press(key);
  await page.mouse.wheel(0, 45);
  await page.waitForFunction(() => frames[0].scrollY === 45);
  await page.getByRole("button", { name: "Done" }).click();
  const prompt = await send(page, host, "These.");
  assert.deepEqual(
    prompt.picks.map(({ selector, box }) => [selector, box]),
    [
      ["iframe#app", "420×320 at 100,50"],
      ["iframe#app >>> p", "100×40 at 110,55"],
    ],
  );
  assert.deepEqual(await coloursAt(page, pictureOf(prompt), [190, 80], [490, 340]), ["#ffffff", "#0000ff"]);
  assert.equal(
    (await host.tool("overlay__element", { selector: "#app >>> button" })).json().elements[0].inWindow,
    false,
  );
});

browserTest("a frame's errors, requests and steps are the page's, after it has loaded anew too", async (t) => {
  const { host, page } = await framed(t);
  page.removeAllListeners("pageerror");
  await page.evaluate(
    () =>
      new Promise((onload) =>
        Object.assign(document.querySelector("#app"), { onload }).contentWindow.location.reload(),
      ),
  );
  await page.frameLocator("#app").getByLabel("PIN").fill("sesame");
  await inFrame(page, "Buy").click();
  await page.frames()[1].evaluate(() => console.error("Bad PIN sesame", { tries: { left: 2 } }));
  await justType(page);
  await chips(page).getByText("1 failed request").waitFor();
  const prompt = await send(page, host, "It is broken.");
  assert.deepEqual(stepsOf(prompt).slice(1, 4), [
    'typed in <input type="password"> "PIN"',
    'clicked <button> "Buy", source inner.html:2',
    "error: Uncaught RangeError: no tea",
  ]);
  const { errors, failedRequests } = (await host.tool("overlay__errors")).json();
  assert.deepEqual(
    [...errors, ...failedRequests].map(({ text }) => text.split("\n")[0]),
    ["Uncaught RangeError: no tea", "Bad PIN ••• {tries: {left: 2}}", `GET ${page.url()}missing → 404`],
  );
});

for (const [where, outer] of [
  ["both have", html(FRAME + FRAME)],
  ["only the frames have", [200, "text/html", FRAME + FRAME]],
]) {
  browserTest(`there is one overlay, in the outer page, when ${where} the script`, async (t) => {
    const { host, page } = await framed(t, "<overlay><script>console.error('Early')</script><p>Note</p>", outer);
    await justType(page);
    const overlays = await Promise.all(page.frames().map((frame) => frame.locator("aiui-overlay").count()));
    const { pageTools } = await (await fetch(`${host.url}/health`)).json();
    const { errors } = (await host.tool("overlay__errors")).json();
    assert.deepEqual(
      [overlays, pageTools.clients, errors.map(({ text, count }) => [text, count])],
      [[1, 0, 0], 1, [["Early", 2]]],
    );
  });
}

browserTest("a frame cannot take the focus from the composer, but the user can give it", async (t) => {
  const { page } = await framed(t);
  await justType(page);
  const field = page.frameLocator("#app").getByLabel("PIN");
  await field.evaluate((input) => input.focus());
  await page.keyboard.type("ours");
  await field.click();
  await page.keyboard.type("theirs");
  assert.deepEqual([await composer(page).inputValue(), await field.inputValue()], ["ours", "theirs"]);
});

browserTest("of another origin's frame it says that it cannot look inside", async (t) => {
  const { host, page } = await served(t, {
    "/": html(`<iframe src="${await site(t, "<button>Pay</button>")}"></iframe>`),
  });
  await startPicking(page);
  await hover(page, page.locator("body > iframe"));
  await page.getByText("another origin: cannot pick inside").waitFor();
  await picker(page).press("Enter");
  assert.equal(
    partOf(await send(page, host, "Why?"), "Pick 1").at(-1),
    "The frame is of another origin, so what it shows cannot be read.",
  );
  for (const selector of ["iframe >>> button", "button"])
    assert.match(
      (await host.tool("overlay__element", { selector })).text,
      /a frame of another origin cannot be searched/,
    );
});

// The picture beside the browser's own, and what is said of the parts that cannot be drawn.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, site } from "./browser.js";
import { PNG, root } from "./host.js";
import { chips, coloursAt, hover, overlaid, partOf, pick, pictureOf, send, served, startPicking } from "./overlay.js";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");
const shade = (n) => `background: hsl(${(n * 47) % 360} 70% 75%)`;
const cells = (n) =>
  `<td style="${shade(n)}">Row ${n}<td>${n === 3 ? "A name that makes its column wide" : "Ann"}<td>${"word ".repeat(n % 23)}<td><button>Edit</button>`;
const table = (
  rows,
  style = "",
) => `<style>th { position: sticky; top: 0; background: gold } td, th { border: 1px solid #888; padding: 4px } button { border: 1px solid }</style>
  <table style="${style}"><thead><tr><th>Id<th>Name<th>Notes<th></thead>${rows}</table>`;
const tiles = (style, tileStyle = "") =>
  `<div style="${style}">${many(600, (n) => `<div style="width: 170px; height: 90px; ${shade(n)}; ${tileStyle}"><b>${n}</b></div>`)}</div>`;
const lines = many(80, (n) => `line ${n} ${"of text ".repeat(30)}\n`);

/** Each is scrolled down by 4,000 pixels if it can be, and so is any `.scrolled` in it by its own offsets. */
const PAGES = {
  "a table, with a sticky header and a fixed menu in an unseen row": table(
    many(
      400,
      (n) =>
        `<tr>${cells(n)}${n === 300 ? '<div style="position: fixed; top: 100px; right: 0; width: 90px; height: 90px; background: red"></div>' : ""}`,
    ),
  ),
  "a table with collapsed borders": table(
    many(400, (n) => `<tr>${cells(n)}`),
    "border-collapse: collapse; width: 100%",
  ),
  "a table with cells that span rows": table(
    many(400, (n) => `<tr>${n % 70 ? "" : `<td rowspan="70" style="${shade(n)}">Group`}${cells(n)}`),
  ),
  "a table of many bodies, in a box that scrolls": `<div class="scrolled" data-to="0 3000" style="height: 400px; overflow: auto">${table(many(200, (n) => `<tbody><tr>${cells(n)}<tr hidden><td>`))}</div>`,
  "a grid": tiles(
    "display: grid; grid-template-columns: repeat(4, 1fr); gap: 9px; padding: 20px",
    "position: relative; top: 3px",
  ),
  "a flex box from right to left": tiles(
    "display: flex; flex-wrap: wrap; justify-content: center; gap: 9px; direction: rtl",
  ),
  "inline blocks": tiles("", "display: inline-block; margin: 4px"),
  "rows on a subgrid": `<div style="display: grid; grid-template-columns: auto 1fr">${many(
    400,
    (n) =>
      `<div style="display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; ${shade(n)}"><b>${n === 1 ? "A wide first column" : n}</b><i>Tea</i></div>`,
  )}</div>`,
  "an ordered list": `<ol start="5" style="font-size: 30px; padding-left: 100px">${many(400, (n) => `<li style="${shade(n)}">Step`)}</ol>`,
  counters: `<style>body { counter-reset: part; font-size: 40px } h2 { counter-increment: part; counter-reset: step } h2::before { content: "Part " counter(part, upper-roman) ": " }
    div { counter-reset: step } p::before { counter-increment: step; content: counter(part) "-" counters(step, ".") " " }</style>${many(40, () => "<h2>Tea</h2><p>Boil</p><section><div><p>Wait</p></div></section>")}`,
  "a gradient on a short body": '<body style="height: 200px; background: linear-gradient(red, blue)"><p>Tea</p>',
  "a gradient on a long body": '<body style="height: 5000px; background: linear-gradient(red, lime, blue)">',
  "a fixed gradient": '<body style="height: 5000px; background: linear-gradient(red, blue) fixed">',
  "scrolled text": `<pre class="scrolled" data-to="100 300" style="height: 200px; overflow: auto; font-size: 20px">${lines}</pre>
    <textarea class="scrolled" data-to="0 300" style="width: 600px; height: 200px; resize: none; font-size: 20px">${lines}</textarea>`,
  "a box that scrolls from right to left": `<div dir="rtl" class="scrolled" data-to="-450 0" style="overflow: auto">${tiles("display: flex; width: max-content")}</div>`,
  "an icon that is defined out of sight, in a colour from a variable": `<body style="--tint: red">${tiles("").replace("<b>44</b>", '<svg width="80" height="80"><use href="#dot"/></svg>')}
    <div><svg style="display: none"><symbol id="dot"><circle cx="40" cy="40" r="40" style="fill: var(--tint)"/></symbol></svg></div>`,
  "a page that changes while it is copied": `<p id="busy"></p>${table(many(400, (n) => `<tr>${cells(n)}`))}
    <script>setInterval(() => busy.replaceChildren(document.createElement("i")), 5)</script>`,
  "a long select, a frame and a box below the page's text": `<select>${many(500, (n) => `<option ${n === 300 ? "selected" : ""}>Tea ${n}`)}</select>
    <iframe style="border: 0" srcdoc="<body style='background: lime; margin: 0; height: 150px'>Framed"></iframe>
    <div style="position: absolute; z-index: -1; inset: 0 0 auto auto; width: 200px; height: 200px; background: red"></div><style>select { appearance: none }</style>`,
  "a zoomed page": `<style>html { zoom: 1.5 }</style>${table(many(400, (n) => `<tr>${cells(n)}`))}`,
};

/**
 * Runs in the page. It counts the pixels of one picture that have no like within a pixel of their place in the other.
 */
async function countDifferent(pngs) {
  const [a, b] = await Promise.all(
    pngs.map(async (png) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
      const pen = new OffscreenCanvas(innerWidth, innerHeight).getContext("2d");
      pen.drawImage(image, 0, 0);
      return pen.getImageData(0, 0, innerWidth, innerHeight).data;
    }),
  );
  const near = [0, -1, 1].flatMap((dy) => [0, -1, 1].map((dx) => 4 * (dy * innerWidth + dx)));
  const isLike = (at, other) =>
    Math.abs(a[at] - b[other]) + Math.abs(a[at + 1] - b[other + 1]) + Math.abs(a[at + 2] - b[other + 2]) < 200;
  let count = 0;
  for (let at = 0; at < a.length; at += 4)
    count += isLike(at, at) || near.some((step) => isLike(at, at + step)) ? 0 : 1;
  return count;
}

browserTest("the picture is the browser's own, however much is out of sight", async (t) => {
  const routes = Object.values(PAGES).map((html, index) => [
    `/${index}`,
    [200, "text/html", `<!doctype html><overlay>${html}`],
  ]);
  const { host, page } = await served(t, Object.fromEntries(routes), { path: "/0" });
  for (const [index, name] of Object.keys(PAGES).entries()) {
    await t.test(name, async () => {
      await page.goto(new URL(`/${index}`, page.url()).href);
      await page.locator(".launcher:not([data-offline])").evaluate((button) => {
        button.hidden = true;
        scrollTo(0, 4000);
        for (const box of document.querySelectorAll(".scrolled")) box.scrollTo(...box.dataset.to.split(" "));
      });
      const pngs = [
        (await page.screenshot()).toString("base64"),
        (await host.tool("overlay__screenshot")).content[0].data,
      ];
      const different = await page.evaluate(countDifferent, pngs);
      assert.ok(different < 100, `${different} pixels differ`);
    });
  }
});

browserTest("under zoom, the outline and the picture's frame are on the element", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<style>html { zoom: 1.5 } body { margin: 0 }</style>
    <div id="total" style="margin: 100px; width: 100px; height: 40px; background: #00ff00"></div>`,
  );
  await startPicking(page);
  await hover(page, page.locator("#total"));
  assert.deepEqual(await page.locator("aiui-overlay .outline").boundingBox(), {
    x: 150,
    y: 150,
    width: 150,
    height: 60,
  });
  await page.keyboard.press("Enter");
  const picture = pictureOf(await send(page, host, "Why?"));
  assert.deepEqual(await coloursAt(page, picture, [295, 205], [302, 180], [310, 180]), [
    "#00ff00",
    "#e11d74",
    "#ffffff",
  ]);
});

browserTest("what can be read is drawn, and the model is told of the rest", async (t) => {
  const foreign = await site(t, "<p>Foreign</p>");
  const green =
    '<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100"><path d="M0 0h100v100H0z" fill="#00ff00"/></svg>';
  const { host, page } = await served(t, {
    "/open.svg": [200, "image/svg+xml", green],
    "/closed.png?token=abc": (response) => response.writeHead(200, { "content-type": "image/png" }).end(PNG),
    "/": [
      200,
      "text/html",
      `<!doctype html><overlay><style>body { display: flex; margin: 0 } body > * { width: 100px; height: 100px; border: 0 }</style>
      <canvas id="moving"></canvas><canvas id="still"></canvas><img id="open"><img id="closed"><iframe src="${foreign}"></iframe><video></video><p>Total</p>
      <script>
        const paint = (canvas) => { const gl = canvas.getContext("webgl"); gl.clearColor(0, 0, 1, 1); gl.clear(gl.COLOR_BUFFER_BIT); };
        paint(still);
        (function frame() { paint(moving); requestAnimationFrame(frame); })();
        const [allowed, closed_] = document.images;
        allowed.src = "http://127.0.0.1:" + location.port + "/open.svg";
        closed_.src = "http://127.0.0.1:" + location.port + "/closed.png?token=abc";
      </script>`,
    ],
  });
  await pick(page, page.getByText("Total"));
  await chips(page).getByText("3 not drawn").waitFor();
  const prompt = await send(page, host, "Why?");
  const gaps = partOf(prompt, "Not drawn").slice(1);
  assert.deepEqual(gaps.map((gap) => gap.split(/[,;] /)[0]).sort(), [
    "<canvas> 100×100 at 100,0: left blank",
    "<iframe> 100×100 at 400,0: hatched",
    "an image: hatched",
  ]);
  assert.match(prompt.content, /another origin.*\/closed\.png\?token=•••$/m);
  const colours = await coloursAt(page, pictureOf(prompt), [50, 50], [150, 50], [250, 50], [350, 50], [450, 50]);
  assert.deepEqual(colours.slice(0, 3), ["#0000ff", "#ffffff", "#00ff00"]);
  for (const hatched of colours.slice(3)) assert.match(hatched, /^#([b-d].)\1\1$/);
  const [image, note] = (await host.tool("overlay__screenshot")).content;
  assert.deepEqual([image.type, note.text.split("\n").slice(2, 5).sort()], ["image", gaps.sort()]);
});

browserTest("a web font that cannot be had is named", async (t) => {
  const folder = join(root, "node_modules", "playwright-core"); // any font will do, and this package has one
  const font = readFileSync(
    join(
      folder,
      readdirSync(folder, { recursive: true }).find((name) => name.endsWith(".ttf")),
    ),
  );
  const { host, page } = await served(t, {
    "/font.ttf": (response) => response.writeHead(200, { "access-control-allow-origin": "*" }).end(font),
    "/far.css": [200, "text/css", "@font-face { font-family: Far; src: url(/font.ttf) }"],
    "/": [
      200,
      "text/html",
      `<overlay><style>@font-face { font-family: "Near by"; src: url(/font.ttf) }</style>
      <script>document.write('<link rel="stylesheet" href="http://127.0.0.1:' + location.port + '/far.css">')</script>
      <p style="font-family: 'Near by'">One</p><p style="font-family: Far">Two</p>`,
    ],
  });
  await page.evaluate(() => document.fonts.ready);
  await pick(page, page.getByText("One"));
  assert.deepEqual(partOf(await send(page, host, "Why?"), "Not drawn").slice(1), [
    "the font Far: its text is in another font",
  ]);
});

browserTest("no copy of a password can be read in the picture", async (t) => {
  const { host, page } = await overlaid(
    t,
    `<style>* { font-size: 24px } p::after { content: attr(title) }</style><input type="password" aria-label="Password">
    <input id="plain"><input id="hint"><textarea></textarea><pre style="height: 40px; overflow: auto"></pre><p></p><x-field></x-field>`,
  );
  await host.listed("overlay__screenshot");
  async function screenshotWith(password, unseen) {
    await page.getByLabel("Password").fill(password);
    await page.evaluate(
      ([password, unseen]) => {
        const find = (selector) => document.querySelector(selector);
        document.activeElement.blur();
        find("#plain").value = `It is ${password}`;
        find("#hint").placeholder = find("textarea").value = find("p").title = password;
        find("pre").replaceChildren(
          ...Array(9)
            .fill([password.slice(0, 3), `${password.slice(3)}\n`])
            .flat(),
        );
        find("pre").scrollTop = 30;
        const root = find("x-field").shadowRoot ?? find("x-field").attachShadow({ mode: "open" });
        root.innerHTML = `<input type="password" value="${unseen}"><input value="${unseen}">`;
      },
      [password, unseen],
    );
    return (await host.tool("overlay__screenshot")).content[0].data;
  }
  assert.equal(
    (await screenshotWith("another 1", "first one")) === (await screenshotWith("hunter 22", "next time")),
    true,
  );
});

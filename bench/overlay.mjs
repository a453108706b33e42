// Measures a pick on pages of growing length: from a click on a button above them, to the prompt at the host.
// Then it measures what the record of steps adds to a click.
import assert from "node:assert/strict";
import { browserTest, visit } from "../adapters/web/test/browser.js";
import { justType, overlaid } from "../adapters/web/test/overlay.js";
import { develop } from "../adapters/web/test/vite.js";
import { pageClock } from "./clock.mjs";

/* global addEventListener, document, MutationObserver, window */

const LENGTHS = [10, 200, 3000];
const RUNS = 3;
/** The longest page may take this many times what the shortest takes. */
const MOST_RATIO = 3;

const many = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("");
const STYLE = `<style>body { font: 14px sans-serif } table { border-collapse: collapse; width: 100% }
  td, th, li, article { padding: 8px; border: 1px solid #ccc }
  main { display: grid; grid-template-columns: repeat(4, 1fr); gap: 8px }</style>`;
const PAGES = {
  table: (count) =>
    `<table><thead><tr><th>Order<th>Name<th>Email<th>Status<th>Total</thead>${many(
      count,
      (n) => `<tr><td>${n}<td>Customer ${n}<td>customer${n}@example.com<td>Paid<td>${n * 7}.00`,
    )}</table>`,
  list: (count) =>
    `<ol>${many(count, (n) => `<li><b>Order ${n}</b> <a href="#${n}">Customer ${n}</a> <i>Paid</i>`)}</ol>`,
  grid: (count) =>
    `<main>${many(count, (n) => `<article><h3>Tea ${n}</h3><p>${n * 7}.00</p><button>Add</button></article>`)}</main>`,
};

/**
 * Runs in the page. It notes when the composer first has a key, when the picture is there, and the longest wait for a
 * timer.
 */
function watch() {
  const { shadowRoot } = document.querySelector("aiui-overlay");
  const times = (window.times = { freeze: 0 });
  let clickedAt;
  let tickAt;
  const note = (name) => (times[name] ??= performance.now() - clickedAt);
  shadowRoot.addEventListener("pointerup", ({ timeStamp }) => (clickedAt = tickAt = timeStamp), {
    capture: true,
    once: true,
  });
  shadowRoot.addEventListener("input", () => note("typing"), true);
  new MutationObserver(() => shadowRoot.querySelector(".part img") && note("picture")).observe(shadowRoot, {
    subtree: true,
    childList: true,
  });
  setInterval(() => {
    if (!clickedAt) return;
    times.freeze = Math.max(times.freeze, performance.now() - tickAt);
    tickAt = performance.now();
  }, 10);
}

async function measure(host, page) {
  // Playwright's own searches for an element read all the page, so none is made while the clock runs.
  await page.keyboard.press("Alt+A");
  await page.waitForFunction(() => document.querySelector("aiui-overlay").shadowRoot.querySelector(".sheet"));
  await page.mouse.move(20, 18);
  await page.evaluate(watch);
  const processor = await (
    await pageClock(page)
  )(async () => {
    await page.mouse.down();
    await page.mouse.up();
    await page.keyboard.type("Why?\n");
    const { content, meta } = await host.prompt();
    assert.deepEqual(
      [content.split("\n")[0], /text: (.*)/.exec(content)[1], meta.file_name],
      ["Why?", '"Export"', "page.png"],
    );
  });
  return { processor, ...(await page.evaluate(() => window.times)) };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const printRow = (...cells) => console.log(cells.map((cell) => String(cell).padStart(16)).join(""));

for (const [name, make] of Object.entries(PAGES)) {
  browserTest(name, async (t) => {
    const costs = [];
    printRow(name, "main thread", "to typing", "to the picture", "longest freeze");
    for (const length of LENGTHS) {
      const runs = [];
      for (let run = 0; run < RUNS; run++) {
        const { host, page } = await overlaid(t, `${STYLE}<button>Export</button>${make(length)}`, {
          viewport: { width: 1280, height: 720 },
        });
        runs.push(await measure(host, page));
        await page.close();
      }
      const figures = ["processor", "typing", "picture", "freeze"].map((figure) =>
        median(runs.map((run) => run[figure])),
      );
      costs.push(figures[0]);
      printRow(length, ...figures.map((ms) => `${Math.round(ms)} ms`));
    }
    const ratio = costs.at(-1) / costs[0];
    console.log(
      `${LENGTHS.at(-1)} take ${ratio.toFixed(1)} times what ${LENGTHS[0]} take, and may take ${MOST_RATIO} times\n`,
    );
  });
}

const CLICKS = 300;
/** A step's search for its source goes up through the components, and along their siblings. */
const REACT_APP = `const Nest = ({ depth, children }) => (depth > 0 ? <div><Nest depth={depth - 1}>{children}</Nest></div> : children);
const Buy = ({ n }) => <button>Buy {n}</button>;
const Row = ({ n }) => <tr><td>Tea {n}</td><td><input /></td><td><Buy n={n} /></td></tr>;
export const App = () => <Nest depth={30}><table><tbody>{Array.from({ length: 3000 }, (_, n) => <Row key={n} n={n} />)}</tbody></table></Nest>;`;

/** Runs in the page, before the overlay and again after it. The time between the two listeners is the overlay's. */
function timeListeners(place) {
  window.spent ??= [];
  for (const type of ["pointerdown", "mousedown", "focus", "focusin", "pointerup", "mouseup", "click"]) {
    const note = () => {
      if (place === "after") return void (window.spent[window.spent.length - 1] += performance.now() - window.began);
      if (type === "pointerdown") window.spent.push(0);
      window.began = performance.now();
    };
    addEventListener(type, note, true);
  }
}

browserTest("steps", async (t) => {
  const { url } = await develop(t, "react", { files: { "src/App.tsx": REACT_APP } });
  const page = await visit(t, "about:blank");
  await page.addInitScript(timeListeners, "before");
  await page.goto(url);
  const button = page.locator("tr:last-child button");
  await button.scrollIntoViewIfNeeded();
  const { x, y } = await button.boundingBox();
  await page.evaluate(timeListeners, "after");
  printRow("the panel", "mean", "median", "99th percentile");
  for (const panel of ["not loaded", "open"]) {
    if (panel === "open") await justType(page);
    await page.evaluate(() => window.spent.splice(0));
    for (let click = 0; click < CLICKS; click++) await page.mouse.click(x + 5, y + 5);
    const spent = (await page.evaluate(() => window.spent)).toSorted((a, b) => a - b);
    assert.equal(spent.length, CLICKS);
    const figures = [spent.reduce((sum, ms) => sum + ms) / CLICKS, median(spent), spent[Math.floor(CLICKS * 0.99)]];
    printRow(panel, ...figures.map((ms) => `${ms.toFixed(2)} ms`));
  }
});

// Measures the console against the built binary: with 5,000 prompts, and at rest among 10,000 log files. It needs
// Linux.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { browserTest, visit } from "../adapters/web/test/browser.js";
import { button, field, fillHistory, openConsole } from "../adapters/web/test/console.js";
import { startHost } from "../adapters/web/test/host.js";
import { pageClock } from "./clock.mjs";

/* global document, requestAnimationFrame */

const PROMPTS = 5000;
const LOG_FILES = 10_000;
const REST_MS = 10_000;
const SCROLL_PX_PER_FRAME = 400;
const MS_PER_TICK = 10;

const answer = (n) =>
  `Answer ${n} has **bold text** and \`code\`.\n\n- one\n- two\n\n\`\`\`js\nconst n = ${n};\nconsole.log(n);\n\`\`\``;
const report = (name, value) => console.log(`${name.padEnd(44)}${value}`);

function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.floor(share * (sorted.length - 1))].toFixed(1);
  return `median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms, of ${sorted.length}`;
}

function serverMs(host) {
  const [user, system] = readFileSync(`/proc/${host.process.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

/** Runs in the page. It scrolls up to the first prompt, and returns how long each frame took. */
async function scrollToStart(pixels) {
  const view = document.querySelector(".scroller");
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  while (view.querySelector(".prompt").textContent !== "question 1") {
    view.scrollBy({ top: -pixels });
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}

browserTest(`${PROMPTS} prompts`, async (t) => {
  const host = await startHost(t);
  await fillHistory(host, PROMPTS, answer);
  const page = await visit(t, "about:blank");
  await page.goto(host.url);
  await page.waitForSelector(".answer");
  report("opening, to the latest answer", `${await page.evaluate(() => Math.round(performance.now()))} ms`);

  const clock = await pageClock(page);
  let frames;
  const scrolling = await clock(async () => (frames = await page.evaluate(scrollToStart, SCROLL_PX_PER_FRAME)));
  report("a frame, scrolling through all of them", spread(frames));
  report("  processor time in it", `${(scrolling / frames.length).toFixed(1)} ms`);
  report("elements in the page", await page.evaluate(() => document.querySelectorAll("*").length));

  await button(page, "Jump to the latest").click();
  await field(page).focus();
  const typing = await clock(() => page.keyboard.type("x".repeat(100), { delay: 30 }));
  report("processor time for a key", `${(typing / 100).toFixed(1)} ms`);
  const arriving = await clock(async () => {
    for (let n = 1; n <= 20; n++) {
      await host.reply(await host.post("one more"), `Later ${n}.`);
      await page.waitForFunction(
        (text) => document.querySelector(".rows").lastElementChild.textContent.endsWith(text),
        `Later ${n}.`,
      );
    }
  });
  report("processor time for a prompt and its answer", `${(arriving / 20).toFixed(1)} ms`);
});

browserTest(`${LOG_FILES} log files`, async (t) => {
  const host = await startHost(t);
  await fillHistory(host, 1);
  const page = await openConsole(t, host);
  const header = `${JSON.stringify({ msg: "log opened", cwd: host.dir })}\n`;
  for (let pid = 1; pid <= LOG_FILES; pid++)
    writeFileSync(join(host.cache, "logs", `20200101T000000000-${pid}.1.jsonl`), header);
  const clock = await pageClock(page);
  async function rest(name) {
    const before = serverMs(host);
    const pageMs = await clock(() => sleep(REST_MS));
    const share = (ms) => `${((100 * ms) / REST_MS).toFixed(1)}%`;
    report(name, `server ${share(serverMs(host) - before)} of a core, page ${share(pageMs)}`);
  }
  await rest("at rest");
  await button(page, "Log").click();
  await page.waitForSelector(".log li");
  await rest("at rest, with the log open");
  await button(page, "Close").click();

  const began = performance.now();
  await button(page, "Show log").click();
  await page.waitForSelector(".log li");
  report("Show log", `${Math.round(performance.now() - began)} ms`);
});

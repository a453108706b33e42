import { byId, element, stayAtEnd } from "./dom.js";

const KEPT_LINES = 1000;
const view = byId("log-view", HTMLElement);
const list = byId("log-lines", HTMLElement);
const empty = byId("log-empty", HTMLElement);
const filter = byId("log-filter", HTMLInputElement);

/** @typedef {{time: string, level: string, msg: string, prompt?: string, tag?: string}} Line */

/** @type {Line[]} */
let lines = [];
/** @type {AbortController | undefined} */
let following;

/** @param {Line} line */
const matches = (line) => (line.prompt ?? "").startsWith(filter.value.trim());

/** @param {Line} line */
function row(line) {
  const fields = Object.entries(line).filter(([name]) => !["time", "level", "msg", "tag"].includes(name));
  return element("li", { className: line.level },
    element("time", { dateTime: line.time }, new Date(line.time).toTimeString().slice(0, 8)),
    element("span", { className: "message" }, line.msg),
    element("span", { className: "fields" }, fields.map(([name, value]) => `${name}=${String(value).slice(0, 500)}`).join("  ")));
}

function redraw() {
  empty.textContent = filter.value.trim() ? "No recent line is about that prompt." : "Nothing has been logged yet.";
  list.replaceChildren(...lines.filter(matches).map(row));
  view.scrollTop = view.scrollHeight;
}
filter.oninput = redraw;

/** @param {Line[]} added */
function append(added) {
  lines = [...lines, ...added].slice(-KEPT_LINES);
  stayAtEnd(view, () => {
    list.append(...added.slice(-KEPT_LINES).filter(matches).map(row));
    while (list.childElementCount > KEPT_LINES) list.firstElementChild?.remove();
  });
}

/** @param {string} promptId */
export function filterLog(promptId) {
  filter.value = promptId;
  redraw();
  filter.focus();
}

/** A browser allows a host six connections, so a hidden console gives up the one that it holds. */
export function stopLog() {
  following?.abort();
}

/** Shows the server's recent lines, and then new ones until it goes away. */
export async function followLog() {
  stopLog();
  following = new AbortController();
  try {
    const response = await fetch("/console/log", { signal: following.signal });
    lines = [];
    redraw();
    if (!response.ok || !response.body) return empty.replaceChildren(`No log: ${(await response.json()).error}.`);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", next = await reader.read(); !next.done; next = await reader.read()) {
      const parts = (rest + next.value).split("\n");
      rest = parts.pop() ?? "";
      append(parts.map((part) => JSON.parse(part)));
    }
  } catch {
    // The server has gone, which the banner says. The lines so far stay.
  }
}

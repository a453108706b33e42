import { ChannelError, ask } from "/client.js";
import { restore } from "./composer.js";
import { byId, element, stayAtEnd } from "./dom.js";
import { fileChip } from "./files.js";
import { filterLog } from "./log.js";

const view = byId("history", HTMLElement);

const STEPS = [
  ["written", "Written", "It is in Claude Code's pipe"],
  ["seen", "Seen", "Claude Code reported it, or a reply has begun"],
  ["answered", "Answered", "A final reply exists"],
];

const HEADINGS = { "not-sent": "Not sent", unknown: "It may or may not have been sent", unanswered: "Sent, with no answer" };
const SILENCE_MS = 20_000;
const SILENCE = "No sign yet that Claude saw this. It may be busy; if it is idle, run: aiui-claude-channel doctor";

/** The line under a prompt that shows how far it has got. */
function receipt() {
  const steps = STEPS.map(([, label, title]) => element("span", { className: "step", title }, label));
  const state = element("span", {}, "Sending…");
  const node = element("p", { className: "receipt" }, state);
  /** @type {(promptId: string, status: string) => void} */
  const show = (promptId, status) => {
    if (state.isConnected) {
      node.replaceChildren(...steps, element("button", { type: "button", className: "link", onclick: () => filterLog(promptId) }, "Show log"));
    }
    const reached = STEPS.findIndex(([name]) => name === status);
    for (const [index, step] of steps.entries()) {
      step.classList.toggle("reached", index <= reached);
      step.ariaHidden = String(index > reached);
    }
    node.dataset.status = status;
  };
  return { node, show, giveUp: () => state.remove() };
}

/** @type {(error: unknown, edit: () => void) => HTMLElement} */
function problem(error, edit) {
  const outcome = error instanceof ChannelError ? error.outcome : "not-sent";
  return element("div", { className: outcome === "not-sent" ? "problem" : "problem mild" },
    element("strong", {}, HEADINGS[outcome]),
    element("p", {}, error instanceof Error ? error.message : String(error)),
    outcome !== "unanswered" && element("button", { type: "button", className: "link", onclick: edit }, "Put it back in the composer"));
}

/** @type {(text: string, files: File[]) => Promise<void>} */
export async function sendPrompt(text, files) {
  const status = receipt();
  const exchange = element("li", { className: "exchange" },
    element("div", { className: "prompt" }, element("ul", { className: "files" }, ...files.map((file) => fileChip(file))), text && element("p", {}, text)),
    status.node);
  byId("exchanges", HTMLElement).append(exchange);
  view.scrollTop = view.scrollHeight;

  const add = (/** @type {HTMLElement} */ node) => stayAtEnd(view, () => exchange.append(node));
  const hint = element("p", { className: "note" }, SILENCE);
  const silence = setTimeout(() => status.node.dataset.status === "written" && add(hint), SILENCE_MS);
  try {
    const answer = await ask(text, {
      files,
      meta: {}, // the console's own address would only mislead the model
      onProgress({ promptId, status: reached, text: note }) {
        hint.remove();
        status.show(promptId, reached);
        if (note) add(element("p", { className: "note" }, note));
      },
    });
    add(element("p", { className: "answer" }, answer));
  } catch (error) {
    status.giveUp();
    add(problem(error, () => restore(text, files)));
  }
  clearTimeout(silence);
  hint.remove();
}

// The page serves its own copy of the client, so it loads whether or not the channel is running.
import { agentToolkit, ask, connectSession } from "/client.js";

/** @type {Record<string, number>} */
const PRICES = { sencha: 8, oolong: 11, rooibos: 6 };
const ADDITION = "cart/";

const find = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

/** @type {(selector: string, text: string) => void} */
function show(selector, text) {
  find(selector).textContent = text;
}

const { url } = await (await fetch("/channel.json")).json();

// The cart lives on the bus, so every tab shows the same one. The last writer of a slot wins, so
// each addition has a slot of its own, which never changes: then no tab can undo another's.
const session = connectSession({ url, role: "app", label: "Tea shop", onOffline: (reason) => show("#state", reason) });

/** @type {() => [slot: string, addition: {tea: string, count: number}][]} */
const additions = () => Object.entries(session.slots()).filter(([slot]) => slot.startsWith(ADDITION));

/** @type {(tea: string, count: number) => void} */
const add = (tea, count) => session.set(ADDITION + crypto.randomUUID(), { tea, count });

function cart() {
  /** @type {Record<string, number>} */
  const counts = {};
  for (const [, { tea, count }] of additions()) counts[tea] = (counts[tea] ?? 0) + count;
  return counts;
}

const total = () => Object.entries(cart()).reduce((sum, [tea, count]) => sum + PRICES[tea] * count, 0);

// Slots do not outlive the server, so the tab keeps a copy, for a reload during a restart.
const kept = JSON.parse(sessionStorage.getItem("cart") ?? "[]");
session.onSlots(() => {
  sessionStorage.setItem("cart", JSON.stringify(additions()));
  const items = Object.entries(cart()).sort().map(([tea, count]) => `${count} × ${tea}`);
  show("#cart", items.length > 0 ? `${items.join(", ")}: €${total()}` : "Empty");
});
for (const [slot, addition] of kept) session.set(slot, addition);

session.onState((state) => show("#state", state));
for (const [tea, price] of Object.entries(PRICES)) {
  find("#products").append(Object.assign(document.createElement("button"), { textContent: `${tea} €${price}`, onclick: () => add(tea, 1) }));
}

// The model sees these as shop__add_to_cart and shop__report.
const toolkit = agentToolkit("shop", { url });
toolkit.registerTool({
  name: "add_to_cart",
  description: "Add tea to the cart, and return the new total in euros.",
  inputSchema: {
    type: "object",
    properties: { tea: { enum: Object.keys(PRICES) }, count: { type: "integer", minimum: 1 } },
    required: ["tea", "count"],
  },
  run({ tea, count }) {
    add(tea, count);
    return { total: total() };
  },
});
toolkit.registerReporter("cart", cart);
toolkit.registerReporter("prices", () => PRICES);

// The button is off while a question is out, so a double click sends one. The question stays in its field.
const button = find("form button");
button.disabled = false;
find("form").onsubmit = async (event) => {
  event.preventDefault();
  button.disabled = true;
  show("output", session.state === "open" ? "Sending…" : "Waiting for the channel…");
  try {
    show("output", await ask(find("input").value, { url, onProgress: ({ status, text }) => show("output", text ?? `${status}…`) }));
  } catch (error) {
    const { outcome, message } = /** @type {import("/client.js").ChannelError} */ (error);
    show("output", outcome === "not-sent" ? `Not sent, so you can ask again: ${message}` : message);
  }
  button.disabled = false;
};

import { agentToolkit, ask, connectSession } from "/client.js";

/** @type {Record<string, number>} */
const PRICES = { sencha: 8, oolong: 11, rooibos: 6 };

const find = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

// The cart lives on the bus, so every tab shows the same one.
const session = connectSession({ role: "app", label: "Tea shop" });
/** @type {() => Record<string, number>} */
const cart = () => session.get("cart") ?? {};
const total = () => Object.entries(cart()).reduce((sum, [tea, count]) => sum + PRICES[tea] * count, 0);

/** @type {(tea: string, count: number) => void} */
const add = (tea, count) => session.set("cart", { ...cart(), [tea]: (cart()[tea] ?? 0) + count });

session.onState((state) => (find("#state").textContent = state));
session.on("cart", () => {
  const items = Object.entries(cart()).map(([tea, count]) => `${count} × ${tea}`);
  find("#cart").textContent = `${items.join(", ")}: €${total()}`;
});
for (const [tea, price] of Object.entries(PRICES)) {
  find("#products").append(Object.assign(document.createElement("button"), { textContent: `${tea} €${price}`, onclick: () => add(tea, 1) }));
}

// The model sees these as shop__add_to_cart and shop__report.
const toolkit = agentToolkit("shop");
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

find("form").onsubmit = async (event) => {
  event.preventDefault();
  const show = (/** @type {string} */ text) => (find("output").textContent = text);
  show("Sending…");
  await ask(find("input").value, { onProgress: ({ status, text }) => show(text ?? `${status}…`) }).then(show, (error) => show(error.message));
};

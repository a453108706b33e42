// The page serves its own copy of the client, so it loads whether or not the channel is running.
import { agentToolkit, ask, connectSession, follow } from "/client.js";

/** @type {Record<string, number>} */
const PRICES = { sencha: 8, oolong: 11, rooibos: 6 };
const ADDITION = "cart/";
const MOST_AT_ONCE = 99;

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

/**
 * Resolves once the hub has the addition, and rejects if it refuses it. The cart shows it meanwhile.
 * @type {(tea: string, count: number) => Promise<void>}
 */
function add(tea, count) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-"); // an http page has no randomUUID, but on localhost
  return new Promise((resolve, reject) =>
    session.set(
      ADDITION + id,
      { tea, count },
      {
        onSettled: (refusal) => (refusal ? reject(new Error(`Not added: ${refusal}`)) : resolve()),
      },
    ),
  );
}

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
  const items = Object.entries(cart())
    .sort()
    .map(([tea, count]) => `${count} × ${tea}`);
  show("#cart", items.length > 0 ? `${items.join(", ")}: €${total()}` : "Empty");
});
for (const [slot, addition] of kept) session.set(slot, addition);

session.onState((state) => show("#state", state));
for (const [tea, price] of Object.entries(PRICES)) {
  const onclick = () =>
    add(tea, 1).then(
      () => show("#refusal", ""),
      (error) => show("#refusal", error.message),
    );
  const textContent = `${tea} €${price}`;
  find("#products").append(Object.assign(document.createElement("button"), { textContent, onclick }));
}

// The model sees these as shop__add_to_cart and shop__report.
const toolkit = agentToolkit("shop", { url });
toolkit.registerTool({
  name: "add_to_cart",
  description: "Add tea to the cart, and return the new total in euros.",
  inputSchema: {
    type: "object",
    properties: { tea: { enum: Object.keys(PRICES) }, count: { type: "integer", minimum: 1, maximum: MOST_AT_ONCE } },
    required: ["tea", "count"],
  },
  async run({ tea, count }) {
    // The server checks the schema, but not in every case, so a page checks for itself too.
    if (!Object.hasOwn(PRICES, tea) || !Number.isInteger(count) || count < 1 || count > MOST_AT_ONCE) {
      throw new Error(`give one of the teas, and a count from 1 to ${MOST_AT_ONCE}`);
    }
    await add(tea, count);
    return { total: total() };
  },
});
toolkit.registerReporter("cart", cart);
toolkit.registerReporter("prices", () => PRICES);

const button = find("form button");
const question = find("input");

/**
 * Shows a question's progress and its answer. The button is off meanwhile, so a double click asks once.
 * @param {(options: import("/client.js").FollowOptions & {url: string}) => Promise<string>} getAnswer
 */
async function showAnswer(getAnswer) {
  button.disabled = true;
  try {
    const answer = await getAnswer({ url, onProgress: ({ status, text }) => show("output", text ?? `${status}…`) });
    sessionStorage.setItem("answer", answer);
    show("output", answer);
  } catch (error) {
    const { outcome, message } = /** @type {import("/client.js").ChannelError} */ (error);
    show("output", outcome === "not-sent" ? `Not sent, so you can ask again: ${message}` : message);
  }
  button.disabled = false;
}

find("form").onsubmit = (event) => {
  event.preventDefault();
  if (!question.value.trim()) return show("output", "Write a question first.");
  for (const name of ["asked", "answer"]) sessionStorage.removeItem(name);
  show("output", session.state === "open" ? "Sending…" : "Waiting for the channel…");
  const onSent = (/** @type {string} */ id) => sessionStorage.setItem("asked", id);
  void showAnswer((options) => ask(question.value, { ...options, onSent }));
};

// Claude's own edit may reload the page. The question and answer stay, and an answer that is due is followed by id.
question.value = sessionStorage.getItem("question") ?? question.value;
question.oninput = () => sessionStorage.setItem("question", question.value);
button.disabled = false;
const [asked, answered] = [sessionStorage.getItem("asked"), sessionStorage.getItem("answer")];
if (answered !== null) show("output", answered);
else if (asked) void showAnswer((options) => follow(asked, options));

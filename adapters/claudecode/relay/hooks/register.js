// The relay runs inside Claude Code. It keeps one call of its aiui server's tool "relay" open. The call
// reports the session's state, and is answered with an order: to submit a prompt, or to end a turn.
// When the state changes, a new call takes the place of the open one.

import { forgetLogin, whyForbidden } from "./policy.js";

/** @typedef {import("./host.js").Host} Host */
/** @typedef {"postponed" | "forbidden" | "blocked" | "pushed" | "aborted"} OutcomeKind */

const FIRST_PAUSE_MS = 50;
// A call of a server that is not connected costs nothing. Any other has run the user's tool hooks.
const LONGEST_PAUSE_MS = { unconnected: 1000, other: 30_000 };
// How long the next call waits for a submission, which it would slow down.
const SUBMISSION_MS = 250;
const KEPT_IDS = 2000;

const session = {
  status: "idle",
  /** The id of the main agent's turn, while one runs. */
  turn: "",
  subagentTurns: new Set(),
  /** How many submissions and slash commands are under way. */
  inputs: 0,
  /** From an Esc until the user has typed, the host takes nothing from a plugin. */
  refusing: false,
  commands: 0,
};

/** The prompts that have been submitted, and whether the relay did that. @type {Map<string, boolean>} */
const submitted = new Map();
/** What the server has yet to hear. @type {{ kind: OutcomeKind, id: string, cause?: string }[]} */
const outcomes = [];
let isServing = false;
let isSubmitting = false;
let lastReported = "";
let wake = () => {};

/** @param {import("./host.js").On} on */
export function register(on) {
  on("session.start", ($, e, next) => {
    if (e.isInteractive && !isServing) {
      isServing = true;
      $.clock.after(0, () => serve($));
    }
    return next(e);
  });
  on("session.state", ($, e, next) => {
    change({ status: e.status });
    return next(e);
  });
  on("session.stop", ($, e, next) => {
    change({ refusing: true });
    return next(e);
  });
  on("turn.start", ($, e, next) => {
    if (e.agentId) session.subagentTurns.add(e.turnId);
    change(e.agentId ? {} : { turn: e.turnId });
    return next(e);
  });
  on("turn.complete", ($, e, next) => {
    session.subagentTurns.delete(e.turnId);
    change(e.turnId === session.turn ? { turn: "" } : {});
    return next(e);
  });
  on("command.run", ($, e, next) => {
    forgetLogin();
    if (isUsers(e.origin)) change({ refusing: false, commands: session.commands + 1 });
    return asInput(() => next(e));
  });
  on("prompt.submit", ($, e, next) => {
    const id = e.origin.kind === "plugin" ? undefined : promptIdOf(e.text);
    const wasRelayed = id && submitted.get(id);
    if (id) remember(id, false);
    if (isUsers(e.origin)) change({ refusing: false });
    if (!wasRelayed) return asInput(() => next(e));
    tell("pushed", id);
    return { drop: "The aiui relay has brought this prompt already." };
  });
}

/** @param {{ kind: string }} origin */
const isUsers = ({ kind }) => kind === "composer" || kind === "bridge";

/** @param {string} text */
const promptIdOf = (text) => /^\s*<channel source="(?:[^"]*:)?aiui"[^>]*? prompt_id="(\w+)"/.exec(text)?.[1];

/**
 * @param {string} id
 * @param {boolean} byRelay
 */
function remember(id, byRelay) {
  submitted.set(id, byRelay);
  if (submitted.size > KEPT_IDS) submitted.delete(submitted.keys().next().value ?? "");
}

/** The host calls itself busy while a background agent runs, but that holds no prompt up. */
function state() {
  const { status, turn, subagentTurns, inputs } = session;
  if (status === "waiting") return "waiting";
  return turn || inputs > 0 || (status === "busy" && subagentTurns.size === 0) ? "working" : "idle";
}

const snapshot = () => ({ state: state(), refusing: session.refusing, commands: session.commands });

/** @param {Partial<typeof session>} changes */
function change(changes) {
  Object.assign(session, changes);
  if (outcomes.length > 0 || (!isSubmitting && JSON.stringify(snapshot()) !== lastReported)) wake();
}

/**
 * @param {OutcomeKind} kind
 * @param {string} id
 * @param {string} [cause]
 */
function tell(kind, id, cause) {
  outcomes.push({ kind, id, cause });
  wake();
}

/**
 * Counts the session as busy during some work.
 * @template T
 * @param {() => Promise<T>} work
 */
async function asInput(work) {
  change({ inputs: session.inputs + 1 });
  try {
    return await work();
  } finally {
    change({ inputs: session.inputs - 1 });
  }
}

/** @param {Host} $ */
async function serve($) {
  const server = (await $.env.get("AIUI_RELAY")) || "aiui";
  if (server === "off") return;
  const run = crypto.randomUUID();
  for (let number = 1, pause = 0; ; number++) {
    const woken = new Promise((resolve) => (wake = () => resolve(undefined)));
    const failure = await Promise.race([call($, server, { run, number }), woken]);
    if (!failure) {
      pause = 0;
      continue;
    }
    const longest = /no connected/.test(failure) ? LONGEST_PAUSE_MS.unconnected : LONGEST_PAUSE_MS.other;
    pause = Math.min(Math.max(2 * pause, FIRST_PAUSE_MS), longest);
    await Promise.race([$.clock.sleep(pause), woken]);
  }
}

/**
 * Makes one call, and obeys its order. Returns why it failed, if it did.
 * @param {Host} $
 * @param {string} server
 * @param {{ run: string, number: number }} name
 */
async function call($, server, name) {
  const news = outcomes.splice(0);
  lastReported = JSON.stringify(snapshot());
  let order, text;
  try {
    const report = { ...name, ...snapshot(), at: Date.now(), outcomes: news };
    const { isError, content } = await $.mcp.call(server, "relay", report, { asApp: true });
    if (isError) throw new Error(content[0]?.text);
    [order, text] = [JSON.parse(content[0].text), content[1]?.text];
  } catch (error) {
    outcomes.unshift(...news);
    return String(error);
  }
  if (order.abort) await abort($, order.abort);
  if (order.submit) {
    isSubmitting = true;
    await Promise.race([submit($, order.submit, text, order.now), $.clock.sleep(SUBMISSION_MS)]);
    isSubmitting = false;
    change({});
  }
  return undefined;
}

/**
 * @param {Host} $
 * @param {string} id
 * @param {string} text
 * @param {boolean} [now] joins the running turn
 */
async function submit($, id, text, now) {
  const cause = await whyForbidden(
    () => $.settings.read({ source: "policy" }),
    () => readLogin($),
  );
  if (submitted.get(id) === false) return tell("pushed", id);
  if (cause) return tell("forbidden", id, cause);
  if (session.refusing || (!now && state() !== "idle")) return tell("postponed", id);
  remember(id, true);
  const { drop } = await asInput(() => $.prompt.submit({ text, wait: !now })).catch(() => ({ drop: "failed" }));
  if (drop === undefined) return;
  submitted.delete(id);
  // The relay may have been loaded after the Esc.
  if (/^the session was stopped/.test(drop)) session.refusing = true;
  tell(session.refusing ? "postponed" : "blocked", id);
}

/** @param {Host} $ */
async function readLogin($) {
  const { stdout } = await $.process.run(["claude", "auth", "status"], { timeoutMs: 10_000 });
  return { ...JSON.parse(stdout), hasGatewayToken: Boolean(await $.env.get("ANTHROPIC_AUTH_TOKEN")) };
}

/**
 * @param {Host} $
 * @param {string} id the turn's id as the hooks know it, which is not the one that the relay is given
 */
async function abort($, id) {
  const turnId = session.turn;
  try {
    if ((await $.session.info()).promptId !== id) return;
    await $.turn.abort({ turnId });
    tell("aborted", id);
  } catch {
    // The turn has ended by itself.
  }
}

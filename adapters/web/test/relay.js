// Plays the relay, the mod that keeps a call of the server's tool "relay" open.

/** `report` makes a new call with the session's state, and `order` waits for that call's answer. */
export function connectRelay(host) {
  let number = 0;
  let call;
  function report(state, more) {
    call = host.tool("relay", { run: "run", number: ++number, at: Date.now(), state, ...more });
    call.catch(() => {}); // most calls are never answered
  }
  report("idle");
  return { report, order: async () => (await call).json() };
}

/** Drops the next push, as Claude Code does where channels are off, and begins that prompt's turn through the relay. */
export async function takeUpByRelay(host, relay) {
  const prompt = await host.prompt();
  await relay.order();
  await host.beginTurn(prompt);
  relay.report("working");
  return prompt;
}

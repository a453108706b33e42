// A scripted conversation with each kind of sender, for the accessibility check and the picture in the docs.
import { site, visit } from "./browser.js";
import { attach, openConsole, send } from "./console.js";

/* global aiui */

const SHOP = `<!doctype html><title>Tea shop</title>
  <body style="margin: 22px 26px; background: #fbf7ef; color: #2b2417; font: 15px/1.5 Inter, system-ui">
  <h2 style="margin: 0 0 8px">Your cart</h2>
  <div style="display: grid; grid-template-columns: 1fr auto; gap: 4px">
    <span>2 × Sencha</span><span>€16.00</span><span>1 × Oolong</span><span>€11.00</span>
    <b style="margin-top: 8px">Total</b><b style="margin-top: 8px">€NaN</b>
  </div>`;

const FIX = `The oolong's price arrives as a string with its currency, so the sum is \`NaN\`. I fixed it in **cart.ts**:

\`\`\`diff
- const total = sum(items.map((item) => item.count * item.price));
+ const total = sum(items.map((item) => item.count * parsePrice(item.price)));
\`\`\``;

const TESTS = `The test still expected the old rounding. All pass now:

| Package | Tests | Time |
|---|--:|--:|
| \`cart\` | 14 | 0.2 s |
| \`checkout\` | 31 | 1.1 s |`;

/** Plays the conversation, and returns the console, with Claude at work on the last prompt. */
export async function playScene(t, host, options) {
  const shop = await visit(t, await site(t, SHOP), { viewport: { width: 320, height: 170 }, deviceScaleFactor: 2 });
  await shop.evaluate(async (url) => {
    window.aiui = await import(`${url}/client.js`);
    aiui.connectSession({ role: "app", label: "Tea shop" }).set("cart", { sencha: 2, oolong: 1 });
    aiui
      .agentToolkit("shop")
      .registerTool({ name: "add_to_cart", description: "Add tea to the cart, and return the new total.", run() {} });
  }, host.url);
  const page = await openConsole(t, host, options);

  await attach(page, { name: "cart.png", mimeType: "image/png", buffer: await shop.screenshot() });
  await send(page, "Why is the total not a number?");
  await host.reply(await host.prompt(), FIX);
  await host.reply(await host.post("make test failed. Fix it.\n--- FAIL: TestTotal: got 27.00, want 27"), TESTS);

  await shop.evaluate(() => void aiui.ask("Make the total stand out more.").catch(() => {}));
  const last = await host.prompt();
  await host.beginTurn(last);
  await host.reply(last, "Reading the cart's styles", false);
  await page.getByText("Claude is working").waitFor();
  await page.getByText("Reading the cart's styles").waitFor();
  return page;
}

// The console's notifications.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { button, connected, openConsole } from "./console.js";
import { startHost } from "./host.js";
import { endTurn } from "./work.js";

/** Stands in for the system's notifications, which a headless browser lacks, and for the user who gives `answer`. */
function fakeNotifications(answer) {
  Object.assign(window, { shown: [], asked: 0 });
  window.Notification = class {
    static get permission() {
      return sessionStorage.getItem("permission") ?? "default";
    }
    static async requestPermission() {
      window.asked++;
      sessionStorage.setItem("permission", answer);
      return answer;
    }
    constructor(title, { body }) {
      window.shown.push(Object.assign(this, { title, body, open: true }));
    }
    close() {
      this.open = false;
    }
  };
}

async function notifyingConsole(t, answer) {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await page.addInitScript(fakeNotifications, answer);
  await page.reload();
  await connected(page);
  return { host, page };
}

const shown = (page) =>
  page.evaluate(() => window.shown.map(({ title, body, open }) => [title.split(" · ")[0], body, open]));
const switchIs = (page, pressed) => page.getByRole("button", { name: "Notify", pressed }).waitFor();
const setHidden = (page, hidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

async function answer(host, page, text) {
  await host.reply(await host.post("A question"), text);
  await page.locator(".answer", { hasText: text }).waitFor();
}

browserTest("the console notifies only once that is switched on, and only while it is hidden", async (t) => {
  const { host, page } = await notifyingConsole(t, "granted");
  await setHidden(page, true);
  await answer(host, page, "While off");
  await setHidden(page, false);
  assert.deepEqual([await shown(page), await page.evaluate(() => window.asked)], [[], 0]);
  await button(page, "Notify").click();
  await switchIs(page, true);
  await page.reload();
  await switchIs(page, true);
  await answer(host, page, "While shown");

  await setHidden(page, true);
  await host.beginTurn(await host.post("Deploy"));
  await host.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command: "a secret" } });
  await page.getByText("waiting for permission").waitFor();
  assert.deepEqual(await shown(page), [["Permission needed", "Claude asks to use Bash.", true]]);
  await endTurn(host, "Deployed.");
  await page.getByText("Claude is idle").waitFor();
  await page.locator(".answer", { hasText: "Deployed." }).waitFor();
  assert.deepEqual(await shown(page), [
    ["Permission needed", "Claude asks to use Bash.", false],
    ["Claude answered", "Deployed.", true],
  ]);

  await setHidden(page, false);
  await button(page, "Notify").click();
  await switchIs(page, false);
  await setHidden(page, true);
  await answer(host, page, "Off again");
  assert.deepEqual(
    (await shown(page)).map(([, , open]) => open),
    [false, false],
  );
});

browserTest("if the browser refuses notifications, the switch stays off and says why", async (t) => {
  const { page } = await notifyingConsole(t, "denied");
  await button(page, "Notify").click();
  await page.getByText("Allow notifications in the site's settings").waitFor();
  await switchIs(page, false);
});

// What the user made outlives a closed tab, a killed server and an upgrade, and comes back as it was.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { browserTest, visit } from "./browser.js";
import {
  attach,
  button,
  connected,
  draftFiles,
  exchange,
  field,
  openConsole,
  PUT_BACK,
  safeToLeave,
  send,
  textFile,
} from "./console.js";
import { PNG, startHost, startUsualHost } from "./host.js";
import * as overlay from "./overlay.js";

const draftOf = async (page) => [await field(page).inputValue(), await draftFiles(page)];
const fileShown = (page, name) => page.locator(".composer .name", { hasText: name }).waitFor();
const wouldAsk = (page) => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

async function newTab(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** Closes a tab as the user does, and waits until its last words have reached the others. */
async function closeTab(page) {
  const url = new URL("/client.js", page.url()).href;
  const other = await newTab(page.context(), url);
  await safeToLeave(page);
  await page.close({ runBeforeUnload: true });
  await other.waitForFunction(() => localStorage.length > 0);
}

/** Sends the draft, and returns its text with the content of its first file. */
async function sendDraft(page, host) {
  await field(page).press("Enter");
  const { content, meta } = await host.prompt();
  return [content, readFileSync(meta.file_path, "utf8")];
}

async function failTurn(host, prompt) {
  await host.beginTurn(prompt);
  await host.hook("StopFailure", { error: "rate_limit", last_assistant_message: "Rate limit reached" });
}

browserTest("a closed tab's draft and unsent prompt come up in the next new tab, and in no other", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  const context = page.context();
  await host.stop();
  await send(page, "never sent");
  await exchange(page, "Not sent").waitFor();
  await host.start();
  await field(page).fill("half a thought");
  await attach(page, textFile("notes.txt", "the notes"));
  const bystander = await newTab(context, host.url);
  await connected(bystander);
  await closeTab(page);
  await bystander.reload();

  const next = await newTab(context, host.url);
  await fileShown(next, "notes.txt");
  await exchange(next, "never sent").getByText("Not sent").waitFor();
  for (const other of [bystander, await newTab(context, host.url)]) {
    await other.getByText("Ask your Claude Code session").waitFor();
    assert.deepEqual(await draftOf(other), ["", []]);
  }
  assert.deepEqual(await sendDraft(next, host), ["half a thought", "the notes"]);
});

browserTest("a closed tab's picks and picture come up in the next tab, and a reloaded tab's do not", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<p>Total</p>");
  const [context, url] = [page.context(), page.url()];
  await overlay.pick(page, page.getByText("Total"));
  await overlay.pictureChip(page).waitFor();
  await page.keyboard.type("Make it bold.");
  await page.keyboard.press("Escape");
  await safeToLeave(page);
  await page.reload();
  await page.locator("aiui-overlay .panel").waitFor({ state: "attached" });
  assert.equal(await page.evaluate(() => localStorage.length), 0);
  await closeTab(page);

  const next = await newTab(context, url);
  await overlay.launcher(next).click();
  await overlay.pictureChip(next).waitFor();
  const { content, picks, meta } = await overlay.send(next, host);
  assert.deepEqual([content.split("\n")[0], picks[0].text, meta.file_name], ["Make it bold.", '"Total"', "page.png"]);
});

browserTest("the overlay keeps the place in a long answer through a reload", async (t) => {
  const { host, page } = await overlay.overlaid(t, "");
  await overlay.justType(page);
  const answer = Array.from({ length: 80 }, (_, n) => `## Part ${n}.`).join("\n");
  await host.reply(await overlay.send(page, host, "Explain"), answer);
  const part = page.getByRole("heading", { name: "Part 70." });
  await part.scrollIntoViewIfNeeded();
  const { y } = await part.boundingBox();
  await page.reload();
  await part.waitFor();
  assert.ok(Math.abs((await part.boundingBox()).y - y) < 2);
});

browserTest("a duplicated tab has files of its own", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await field(page).fill("Read this");
  await attach(page, textFile("notes.txt", "the notes"));
  await safeToLeave(page);
  // A window that a page opens gets a copy of its sessionStorage, as a duplicate does.
  const [copy] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
  await fileShown(copy, "notes.txt");
  await safeToLeave(copy);
  await sendDraft(page, host);
  await page.getByText("Sent", { exact: true }).waitFor();
  await copy.reload();
  await fileShown(copy, "notes.txt");
  assert.deepEqual(await sendDraft(copy, host), ["Read this", "the notes"]);
});

browserTest("where files cannot be stored, the browser asks before a file or a picture is left", async (t) => {
  const refuseFiles = (page) =>
    page.evaluate(() => {
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("Error preparing Blob/File data to be stored in object store", "UnknownError");
      };
    });
  const { host, page } = await overlay.overlaid(t, "<p>Total</p>");
  await refuseFiles(page);
  await overlay.pick(page, page.getByText("Total"));
  await overlay.pictureChip(page).waitFor();
  assert.equal(await wouldAsk(page), true);
  await overlay.send(page, host, "Why?");
  await safeToLeave(page);

  const consolePage = await openConsole(t, host);
  await refuseFiles(consolePage);
  await field(consolePage).fill("Words alone are kept.");
  assert.equal(await wouldAsk(consolePage), false);
  await attach(consolePage, textFile("notes.txt"));
  assert.equal(await wouldAsk(consolePage), true);
});

/** Fills a tab's storage as release 1.1.0 left it. Each file is [id, name, type, bytes]. */
function storeAsReleased(page, lists, files) {
  return page.evaluate(
    async ([lists, files]) => {
      const done = (task, type) => new Promise((resolve) => task.addEventListener(type, () => resolve(task.result)));
      const opening = indexedDB.open("aiui-drafts");
      opening.onupgradeneeded = () => opening.result.createObjectStore("files");
      const writing = (await done(opening, "success")).transaction("files", "readwrite");
      for (const [id, name, type, bytes] of files) {
        const file = new File([new Uint8Array(bytes)], name, { type });
        writing.objectStore("files").put({ file, savedAt: Date.now() }, id);
      }
      await done(writing, "complete");
      for (const [key, list] of Object.entries(lists)) sessionStorage.setItem(key, JSON.stringify(list));
    },
    [lists, files],
  );
}

browserTest("the overlay's words, pick and picture that release 1.1.0 stored open whole", async (t) => {
  const { host, page } = await overlay.overlaid(t, "<p>Total</p>");
  const box = { x: 8, y: 16, width: 984, height: 18 };
  const pick = { id: "p1", path: "/", element: { tag: "p", selector: "p", text: "Total", box } };
  await storeAsReleased(
    page,
    {
      "aiui-overlay-draft": [{ text: "Make it bold.", files: [] }],
      "aiui-overlay-picks": [{ picks: [pick], omitted: [], files: [] }],
      "aiui-overlay-pictures": [
        { id: "s1", files: [{ id: "f1", name: "page.png" }], windowWidth: 1000, boxes: { p1: box } },
      ],
    },
    [["f1", "page.png", "image/png", [...PNG]]],
  );
  await page.reload();
  await overlay.launcher(page).click();
  await overlay.pictureChip(page).waitFor();
  const { content, picks, meta } = await overlay.send(page, host);
  assert.deepEqual([content.split("\n")[0], picks[0].text, meta.file_name], ["Make it bold.", '"Total"', "page.png"]);
});

browserTest("a draft and an unsent prompt that release 1.1.0 stored open whole", async (t) => {
  const host = await startHost(t);
  const page = await visit(t, `${host.url}/client.js`);
  const failure = { at: 1.7e12, state: "not-sent", began: { at: 1.7e12 }, error: "the server is not running" };
  await storeAsReleased(
    page,
    {
      "aiui-console-draft": [{ text: "a draft", files: [{ id: "a", name: "a.txt" }] }],
      "aiui-console-outbox": [
        { key: "0f", text: "unsent", files: [{ id: "b", name: "b.txt" }], ...failure },
        { key: "1f", text: "not begun", files: [], at: 1.7e12, state: "queued" },
      ],
    },
    ["a", "b"].map((id) => [id, `${id}.txt`, "text/plain", [...Buffer.from(`in ${id}`)]]),
  );
  await page.goto(host.url);
  await fileShown(page, "a.txt");
  await safeToLeave(page);
  await page.reload();
  await fileShown(page, "a.txt");
  assert.deepEqual(await sendDraft(page, host), ["a draft", "in a"]);
  await button(exchange(page, "The server is not running"), PUT_BACK).click();
  assert.deepEqual(await sendDraft(page, host), ["unsent", "in b"]);
  await exchange(page, "not begun").getByText("The page was left before its turn came.").waitFor();
});

browserTest("a sent prompt of which a killed server stored nothing stays, and is put back whole", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await attach(page, textFile("notes.txt", "the notes"));
  await send(page, "Read this");
  await page.getByText("Sent", { exact: true }).waitFor();
  await host.prompt();
  await host.stop("SIGKILL");
  rmSync(join(host.cache, "history"), { recursive: true }); // as if the kill had come before the write
  await host.start();
  await exchange(page, "No answer").getByText("has no record of this prompt").waitFor();
  await safeToLeave(page);
  await page.reload();
  await button(exchange(page, "Read this"), PUT_BACK).click();
  assert.deepEqual(await sendDraft(page, host), ["Read this", "the notes"]);
});

browserTest("a history that is cleared takes this tab's sent prompts with it", async (t) => {
  const host = await startHost(t);
  const page = await openConsole(t, host);
  await send(page, "A secret");
  await page.getByText("Sent", { exact: true }).waitFor();
  await fetch(`${host.url}/prompts`, { method: "DELETE" });
  await page.getByText("Ask your Claude Code session").waitFor();
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /A secret/);
});

browserTest(
  "with the server away, the sender puts files back at once, and another tab at a second click",
  async (t) => {
    const host = await startHost(t);
    const [page, other] = [await openConsole(t, host), await openConsole(t, host)];
    await attach(page, textFile("trace.txt", "the trace"));
    await send(page, "Why?");
    await failTurn(host, await host.prompt());
    for (const tab of [page, other]) await exchange(tab, "No answer").waitFor();
    await host.stop();
    for (const tab of [page, other]) await button(tab, PUT_BACK).click();
    await fileShown(page, "trace.txt");
    await other.getByText('"trace.txt" could not be fetched from the server. Put the prompt back again').waitFor();

    await host.start();
    await connected(other);
    await field(other).fill("Why? Please.");
    await button(other, PUT_BACK).click();
    await fileShown(other, "trace.txt");
    assert.deepEqual(await draftOf(other), ["Why? Please.", ["trace.txt"]]);
    assert.deepEqual(await sendDraft(page, host), ["Why?", "the trace"]);
  },
);

browserTest("a picture that the server scaled is put back as the original, in any tab", async (t) => {
  const host = await startHost(t);
  const [page, other] = [await openConsole(t, host), await openConsole(t, host)];
  const wide = await page.evaluate(() => Object.assign(document.createElement("canvas"), { width: 9000 }).toDataURL());
  const buffer = Buffer.from(wide.split(",")[1], "base64");
  await attach(page, { name: "wide.png", mimeType: "image/png", buffer });
  await send(page, "Look");
  await failTurn(host, await host.prompt());
  for (const tab of [page, other]) {
    await button(tab, PUT_BACK).click();
    await fileShown(tab, "wide.png");
    await field(tab).press("Enter");
    assert.deepEqual(readFileSync((await host.prompt()).meta.file_original), buffer);
  }
});

browserTest("the console finds a session that started before the old one had gone, and keeps its draft", async (t) => {
  const old = await startUsualHost(t);
  const page = await openConsole(t, old);
  await field(page).fill("Still there?");
  const next = await startUsualHost(t, old);
  assert.notEqual(next.port, old.port);
  await old.stop();
  await next.post("From the new one");
  await exchange(page, "From the new one").waitFor();
  await field(page).press("Enter");
  assert.equal((await next.prompt()).content, "Still there?");
});

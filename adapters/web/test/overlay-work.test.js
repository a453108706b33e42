// A day's work: notes, following up, putting back, and the model's reload.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { browserTest, site, visit } from "./browser.js";
import { startHost } from "./host.js";
import {
  chips,
  coloursAt,
  composer,
  html as plainPage,
  justType,
  overlaid,
  panel,
  partOf,
  pick,
  pictureChip,
  pictureOf,
  send,
  served,
  startPicking,
} from "./overlay.js";

const MARK = "#e11d74";
const note = (page, number) => panel(page).getByRole("textbox", { name: `Note on pick ${number}` });
const press = (page, name) => panel(page).getByRole("button", { name }).click();
const wordsOf = ({ content }) => content.split("\n\nThis comes from")[0];
const html = (body) => plainPage(`<style>p { width: 100px; height: 40px }</style>${body}`);

browserTest("each pick has its own note and number, through a reload, and notes alone make a prompt", async (t) => {
  const { host, page } = await overlaid(t, "<p>One</p><p>Two</p><p>Three</p>");
  await pick(page, ...["One", "Two", "Three"].map((text) => page.getByText(text)));
  await pictureChip(page).waitFor();
  await note(page, 1).click();
  await page.keyboard.type("Drop it.\nMake it bold.\nMake it red.\nAll small.");
  await press(page, "Remove pick 1");
  await page.reload();
  assert.equal(await note(page, 2).inputValue(), "Make it red.");
  const prompt = await send(page, host);
  assert.equal(wordsOf(prompt), "All small.\n\nOn pick 1: Make it bold.\nOn pick 2: Make it red.");
  assert.deepEqual(
    prompt.picks.map(({ text }) => text),
    ['"Two"', '"Three"'],
  );

  await pick(page, page.getByText("One", { exact: true }));
  await note(page, 1).fill("Keep it.");
  assert.equal(wordsOf(await send(page, host)), "On pick 1: Keep it.");
});

browserTest("Follow up brings the picks back as they are now, in another tab too", async (t) => {
  const routes = { "/": html('<p id="pay">Pay</p><p id="old">Old</p><section><p id="sum">Sum</p><p></p></section>') };
  const { host, page } = await served(t, routes);
  await pick(page, page.getByText("Pay"), page.getByText("Old"));
  await note(page, 1).fill("Reword it.");
  await startPicking(page);
  await page.mouse.move(0, 80);
  await page.mouse.down();
  await page.mouse.move(150, 130);
  await page.mouse.up();
  await host.reply(await send(page, host, "These."), "Done.");

  routes["/"] = html('<p></p><p></p><p id="pay">Pay now</p><section><p id="sum">Sum</p><p></p></section>');
  const other = await page.context().newPage();
  await other.goto(page.url());
  await justType(other);
  await press(other, "Follow up");
  await pictureChip(other).waitFor();
  await press(other, "Follow up");
  await chips(other).getByText("not on the page").waitFor();
  const prompt = await send(other, host, "Larger.");
  assert.equal(wordsOf(prompt), "Larger.");
  assert.deepEqual(
    prompt.picks.map(({ text, box }) => [text, box]),
    [
      ['"Pay now"', "100×40 at 0,80"],
      ['"Old"', "100×40 at 0,40"],
      [undefined, "150×50 at 0,120"],
    ],
  );
  assert.equal(prompt.picks[0]["text when it was picked"], '"Pay"');
  assert.match(partOf(prompt, "Pick 2").at(-1), /no longer on the page/);
  assert.match(prompt.picks[2].has, /selector p#sum, text "Sum"/);
  assert.deepEqual(await coloursAt(other, pictureOf(prompt), [102, 100]), [MARK]);
});

browserTest(
  "after a reload a reworded element is found, a moved one followed, and a deleted one not taken for its neighbour",
  async (t) => {
    const list = (...items) => `<ul>${items.map((item) => `<li>${item}`).join("")}</ul>`;
    const routes = { "/": html(`<button>Pay</button>${list("Tea", "Cups", "Pots")}`) };
    const { host, page } = await served(t, routes);
    await pick(page, page.getByText("Pay"), page.getByText("Tea"), page.getByText("Cups"));
    await pictureChip(page).waitFor();
    routes["/"] = html(`<button>Pay now</button>${list("Cups", "Pots")}`);
    await page.reload();
    const prompt = await send(page, host, "These.");
    assert.deepEqual(
      prompt.picks.map(({ text }) => text),
      ['"Pay now"', '"Tea"', '"Cups"'],
    );
    assert.deepEqual(
      [1, 2, 3].map((number) => /no longer/.test(partOf(prompt, `Pick ${number}`))),
      [false, true, false],
    );
    assert.equal(prompt.picks[2].selector, "li:nth-child(1)");
  },
);

browserTest("a prompt that is put back has its words, notes, picks, errors and picture again", async (t) => {
  const { host, page } = await served(t, { "/": html('<p style="background: #00ff00">One</p><p>Two</p>') });
  await page.evaluate(() => console.error("Oops"));
  await pick(page, page.getByText("One"), page.getByText("Two"));
  await note(page, 2).fill("Bold.");
  const first = await send(page, host, "These.");
  await host.beginTurn(first);
  await host.hook("StopFailure", { error: "overloaded" });
  await page.getByText("One", { exact: true }).evaluate((element) => (element.style.background = "#0000ff"));
  await press(page, "Put it back in the composer");
  await pictureChip(page).waitFor();
  await press(page, "Put it back in the composer");
  assert.deepEqual([await composer(page).inputValue(), await note(page, 2).inputValue()], ["These.", "Bold."]);
  assert.deepEqual(await chips(page).locator("b").allTextContents(), ["<p>", "<p>", "Picture", "1 error", "Page"]);
  const second = await send(page, host);
  assert.deepEqual(
    [wordsOf(second), second.picks.map(({ text }) => text), pictureOf(second)],
    [wordsOf(first), ['"One"', '"Two"'], pictureOf(first)],
  );
  assert.deepEqual(await coloursAt(page, pictureOf(second, 2), [80, 20]), ["#0000ff"], "the page has changed since");

  await page.reload();
  await press(page, "Put it back in the composer");
  await pictureChip(page).waitFor();
  assert.equal(pictureOf(await send(page, host)), pictureOf(first));
});

browserTest("a removed picture stays removed until it is asked for, or the prompt is sent", async (t) => {
  const { host, page } = await overlaid(t, "<p>One</p><p>Two</p>");
  const pickAndRemove = async () => {
    await pick(page, page.getByText("One", { exact: true }));
    await press(page, "Remove the picture");
  };
  await pickAndRemove();
  await page.reload();
  await composer(page).waitFor();
  await pick(page, page.getByText("Two"));
  const { picks, meta } = await send(page, host, "These.");
  assert.deepEqual([picks.length, meta.file_path], [2, undefined]);
  for (const button of ["Add a picture", "Restore"]) {
    await pickAndRemove();
    await press(page, button);
    assert.equal((await send(page, host, "This.")).meta.file_name, "page.png");
  }
});

browserTest("overlay__reload returns once the page is back, and the draft is whole", async (t) => {
  const requests = new EventEmitter();
  const requested = once(requests, "late");
  const routes = { "/": html('<p id="total">Total 7</p>'), "/late.js": (response) => requests.emit("late", response) };
  const { host, page } = await served(t, routes);
  await pick(page, page.locator("#total"));
  await page.keyboard.type("Still wrong");
  routes["/"] = html('<p id="total">Total 8</p><script async src="/late.js"></script>');
  const reloading = host.tool("overlay__reload");
  const [response] = await requested;
  await pictureChip(page).waitFor();
  response.end("console.error('Late')");
  const { reloaded, pageStatus, errors } = (await reloading).json();
  assert.deepEqual([reloaded, pageStatus, errors.map(({ text }) => text)], [true, 200, ["Late"]]);
  assert.equal((await host.tool("overlay__element", { selector: "#total" })).json().elements[0].text, "Total 8");
  const prompt = await send(page, host);
  assert.deepEqual(
    [wordsOf(prompt), prompt.picks[0].text, prompt.meta.file_name],
    ["Still wrong", '"Total 8"', "page.png"],
  );

  // At once after a prompt, it waits for the page to hear that the prompt has arrived.
  routes["/"] = html("<p>Total 9</p>");
  await send(page, host, "Again.");
  assert.equal((await host.tool("overlay__reload")).json().reloaded, true);
});

browserTest("overlay__reload refuses where it would lose a file, or the overlay", async (t) => {
  const { host, page } = await overlaid(
    t,
    "<p>Total</p><script>IDBObjectStore.prototype.put = () => { throw new Error('full'); }</script>",
  );
  await justType(page);
  await panel(page)
    .locator("input[type=file]")
    .setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("Notes") });
  await panel(page).getByText("notes.txt").waitFor();
  assert.match((await host.tool("overlay__reload")).text, /not reloaded: the user is recording, or has work/);

  const other = await startHost(t);
  await visit(t, await site(t, `<script src="${other.url}/overlay.js" data-open></script>`));
  await other.listed("overlay__reload");
  assert.match((await other.tool("overlay__reload")).text, /not reloaded: the overlay came from a bookmarklet/);
});

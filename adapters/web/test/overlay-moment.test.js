// A picture, its boxes and its viewport are of one moment, and the last is the moment of sending.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import {
  chips,
  coloursAt,
  composer,
  fileCount,
  html,
  justType,
  launcher,
  panel,
  partOf,
  pick,
  picker,
  pictureChip,
  pictureOf,
  send,
  served,
} from "./overlay.js";

const MARK = "#e11d74";
const [RED, GREEN, BLUE] = ["#ff0000", "#00ff00", "#0000ff"];
const CART = html(`<p id="total" style="width: 50%; height: 100px; background: ${GREEN}">Total 1</p>
  <button onclick="total.outerHTML = total.outerHTML.replace(/#\\w+/, ['${BLUE}', '${RED}'][window.clicks++]).replace(/Total \\d/, 'Total ' + (clicks + 1))">Add</button>
  <script>window.clicks = 0</script>`);

const add = (page) => page.getByRole("button", { name: "Add", exact: true });
const sizeOf = (png) => [16, 20].map((offset) => Buffer.from(png, "base64").readUInt32BE(offset));
async function colourOfEach(page, prompt, point) {
  const pictures = Array.from({ length: fileCount(prompt) }, (_, index) => pictureOf(prompt, index + 1));
  return (await Promise.all(pictures.map((png) => coloursAt(page, png, point)))).flat();
}

browserTest("the picture shows what the user last saw, as the text does", async (t) => {
  const { host, page } = await served(t, { "/": CART });
  await pick(page, page.locator("#total"));
  await pictureChip(page).waitFor();
  await add(page).click();
  await pick(page, add(page));
  await chips(page).getByText("<button>").waitFor();
  await pictureChip(page).waitFor();
  await add(page).click();
  const prompt = await send(page, host, "It is wrong.");
  assert.deepEqual([prompt.picks[0].text, await colourOfEach(page, prompt, [200, 50])], ['"Total 3"', [RED]]);
  assert.equal(partOf(prompt, "Pictures"), undefined);
});

browserTest("a change that no event tells of is in the picture too", async (t) => {
  const { host, page } = await served(t, {
    "/": html(
      '<p>Total</p><input style="font-size: 80px; width: 300px"><x-card></x-card><script>document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML = "<p>Card</p>"</script>',
    ),
  });
  const pictures = new Set();
  for (const change of [
    "0",
    'document.querySelector("input").value = "7"',
    'document.querySelector("x-card").shadowRoot.firstChild.append("s")',
  ]) {
    await pick(page, page.getByText("Total", { exact: true }));
    await pictureChip(page).waitFor();
    await page.evaluate(change);
    pictures.add(pictureOf(await send(page, host, "Why?")));
  }
  assert.equal(pictures.size, 3);
});

browserTest("after the window is narrowed, the picture, the box and the viewport are all narrow", async (t) => {
  const { host, page } = await served(t, { "/": CART });
  await pick(page, page.locator("#total"));
  await pictureChip(page).waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  const prompt = await send(page, host, "It is cramped.");
  assert.deepEqual(
    [fileCount(prompt), sizeOf(pictureOf(prompt)), prompt.picks[0].box],
    [1, [390, 800], "195×100 at 0,0"],
  );
  assert.match(prompt.content, /viewport: 390×800 /);
});

browserTest("a menu that has closed keeps its picture, beside one of the page as it is now", async (t) => {
  const { host, page } = await served(t, {
    "/": html(`<p id="menu" style="width: 300px; height: 100px; background: ${BLUE}">Sign out</p>`),
  });
  await pick(page, page.locator("#menu"));
  await pictureChip(page).waitFor();
  await page.locator("#menu").evaluate((menu) => (menu.hidden = true));
  await page.setViewportSize({ width: 800, height: 600 });
  const prompt = await send(page, host, "Rename it.");
  assert.deepEqual(await colourOfEach(page, prompt, [200, 50]), [BLUE, "#ffffff"]);
  assert.deepEqual(partOf(prompt, "Pick 1").slice(-4), [
    'text: "Sign out"',
    "box: 300×100 at 0,0",
    "framed in: picture 1",
    "It is hidden now.",
  ]);
  assert.match(
    partOf(prompt, "Pictures").slice(1).join("\n"),
    /^1: \d+ s ago, .* viewport 1000×600 .*\n2: now, .* viewport 800×600 /,
  );

  await host.reply(prompt, "Done.");
  await panel(page).getByRole("button", { name: "Follow up" }).click();
  const again = await send(page, host, "Again.");
  assert.deepEqual(partOf(again, "Pick 1").slice(-3), ["box: none", "framed in: no picture", "It is hidden now."]);
  assert.doesNotMatch(again.content, /picks framed/);
});

browserTest("Add a picture keeps each, in order, through a reload", async (t) => {
  const { host, page } = await served(t, { "/": CART });
  const addPicture = async (name) => {
    await panel(page).getByRole("button", { name: "Add a picture" }).click();
    await chips(page).getByRole("button", { name, exact: true }).waitFor();
  };
  await justType(page);
  await addPicture("Picture");
  for (const name of ["Picture 2", "Picture 3"]) {
    await add(page).click();
    await addPicture(name);
  }
  await host.tool("overlay__reload");
  await panel(page).getByRole("button", { name: "Remove Page" }).click();
  const prompt = await send(page, host, "Watch the total.");
  assert.doesNotMatch(prompt.content, /localhost/);
  assert.deepEqual(await colourOfEach(page, prompt, [200, 50]), [GREEN, BLUE, RED]);
  assert.deepEqual([prompt.meta.file_name, prompt.meta.file_name_3], ["page.png", "page-3.png"]);

  await pick(page, page.locator("#total"));
  await pictureChip(page).waitFor();
  await add(page).click();
  await addPicture("Picture 2");
  assert.deepEqual(await colourOfEach(page, await send(page, host, "Before and after."), [200, 50]), [GREEN, BLUE]);
});

browserTest("on a phone whose page overflows sideways, the screen counts and not the window", async (t) => {
  const { host, page } = await served(
    t,
    {
      "/": html(`<meta name="viewport" content="width=device-width, initial-scale=1"><div style="display: flex; width: 614px; height: 3000px">
      <p id="near" style="width: 450px; height: 100px; background: ${GREEN}"></p><p id="far" style="width: 164px; height: 100px; background: ${RED}"></p></div>`),
    },
    { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true },
  );
  const screenBox = (locator) =>
    locator.evaluate((element) => {
      const { right, bottom } = element.getBoundingClientRect();
      return [right - visualViewport.offsetLeft, bottom - visualViewport.offsetTop].map(Math.round);
    });
  const far = async () => (await host.tool("overlay__element", { selector: "#far" })).json().elements[0];
  await host.listed("overlay__element");
  assert.deepEqual(
    [await page.evaluate(() => innerWidth), await screenBox(launcher(page)), (await far()).inWindow],
    [614, [374, 784], false],
  );

  await page.locator("#far").evaluate((element) => element.scrollIntoView({ block: "nearest", inline: "end" }));
  await page.waitForFunction(() => document.querySelector("aiui-overlay").getBoundingClientRect().left === 224);
  assert.deepEqual([(await far()).inWindow, (await far()).box.x], [true, 226]);
  await page.touchscreen.tap(354, 764);
  await picker(page).waitFor();
  await page.mouse.move(300, 50);
  await page.touchscreen.tap(300, 50);
  await composer(page).fill("It overflows.");
  const [right, bottom] = await screenBox(panel(page).getByRole("button", { name: "Send" }));
  assert.ok(right <= 390 && bottom <= 800, `Send ends at ${right},${bottom}`);
  await page.touchscreen.tap(right - 15, bottom - 15);
  const prompt = await host.prompt();
  assert.match(
    prompt.content,
    /selector: p#far\n {2}box: 164×100 at 226,0\n[^]*viewport: 390×800 at 1x, scrolled to 224,0, .*overflows sideways, to 614/,
  );
  const picture = pictureOf(prompt);
  assert.deepEqual(
    [sizeOf(picture), await coloursAt(page, picture, [100, 50], [224, 50], [300, 50])],
    [
      [390, 800],
      [GREEN, MARK, RED],
    ],
  );
});

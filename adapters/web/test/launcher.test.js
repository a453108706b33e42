// The overlay's button.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { hover, launcher, overlaid, picker } from "./overlay.js";

async function centreOf(page) {
  const { x, y, width, height } = await launcher(page).boundingBox();
  return [Math.round(x + width / 2), Math.round(y + height / 2)];
}

browserTest("the button is dragged off what it covers, stays there and in view, and is still pressed", async (t) => {
  const { page } = await overlaid(
    t,
    `
    <button style="position: fixed; right: 20px; bottom: 20px; width: 30px; height: 30px"
    onclick="this.textContent = 'Paid'">Pay</button>`,
  );
  await hover(page, launcher(page));
  await page.mouse.down();
  await page.mouse.move(500, 150, { steps: 5 });
  await page.mouse.up();
  await page.getByText("Pay").click();
  await page.getByText("Paid").waitFor();
  assert.deepEqual([await centreOf(page), await picker(page).count()], [[500, 150], 0]);

  const other = await page.context().newPage();
  await other.goto(page.url());
  assert.deepEqual(await centreOf(other), [500, 150]);
  await other.setViewportSize({ width: 400, height: 60 });
  assert.deepEqual(await centreOf(other), [200, 24]);
  await launcher(page).click();
  await picker(page).waitFor();
});

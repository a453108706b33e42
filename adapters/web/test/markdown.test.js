// How answers are drawn, in the console.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { startHost } from "./host.js";

/** Returns the drawn answer. */
async function answered(t, ...paragraphs) {
  const host = await startHost(t);
  await host.reply(await host.post("Why?"), paragraphs.join("\n\n"));
  const page = await visit(t, host.url, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.locator(".markdown > :not(.unseen)").first().waitFor();
  return page.locator(".markdown");
}

browserTest("it takes two tildes to strike text through", async (t) => {
  const text = "Run git diff HEAD~1..HEAD~3 in ~/a or ~/b~, for ~5 s.";
  const answer = await answered(t, text, "It is ~~HEAD~2~~ gone.");
  assert.deepEqual(await answer.locator("p").allTextContents(), [text, "It is HEAD~2 gone."]);
  assert.deepEqual(await answer.locator("del").allTextContents(), ["HEAD~2"]);
});

browserTest("bold may begin or end with punctuation in Chinese, Japanese and Korean", async (t) => {
  const english = "a**b:**c, 2 * 3 * 4";
  const answer = await answered(
    t,
    "**注意：**这里**重要**",
    "これは**「大事」**です",
    "**스크립트(JS)**는 `**注意：**`",
    english,
  );
  assert.deepEqual(await answer.locator("strong").allTextContents(), ["注意：", "重要", "「大事」", "스크립트(JS)"]);
  assert.deepEqual(await answer.locator("p").allTextContents(), [
    "注意：这里重要",
    "これは「大事」です",
    "스크립트(JS)는 **注意：**",
    english,
  ]);
});

browserTest("<br> breaks a line in a table's cell, and is text in code and in a sentence", async (t) => {
  const answer = await answered(
    t,
    "| a<BR/>b | c |\n|-|-|\n| one<br>**two<br />three** | `<br>` <b> |",
    "Use <br> here.",
  );
  assert.deepEqual(await answer.locator("th, td, p").allInnerTexts(), [
    "a\nb",
    "c",
    "one\ntwo\nthree",
    "<br> <b>",
    "Use <br> here.",
  ]);
});

browserTest("right-to-left text starts at the right, and code and English at the left", async (t) => {
  const answer = await answered(
    t,
    "## כותרת",
    "`npm` هو مدير الحزم.",
    "English",
    "- אחד\n\n- שניים\n\n  ```\n  run();\n  ```",
    "> ציטוט",
    "| The name in Hebrew |\n|-|\n| שם |",
    "| המחיר בשקלים |\n|-|\n| 11 |",
  );
  const sides = await answer.locator("h2, p, pre code, td").evaluateAll((blocks) =>
    blocks.map((block) => {
      const range = new Range();
      range.selectNodeContents(block);
      const [text, box] = [range.getBoundingClientRect(), block.getBoundingClientRect()];
      return text.left - box.left < box.right - text.right ? "left" : "right";
    }),
  );
  assert.deepEqual(sides, ["right", "right", "left", "right", "right", "left", "right", "right", "right"]);
  const style = (css, name) => answer.locator(css).evaluate((element, name) => getComputedStyle(element)[name], name);
  assert.deepEqual([await style("ul", "paddingLeft"), await style("blockquote", "borderRightWidth")], ["0px", "3px"]);
});

browserTest("code in a list keeps its tabs and its spaces, and is copied so", async (t) => {
  const [tabbed, spaced, deep] = ["all:\n\tcc\ta.c", "all:\n    cc\ta.c", "if a {\n\t\tb()\n\t  c()\n\n}"];
  const fenced = (code, indent) => `\`\`\`\n${code}\n\`\`\``.replace(/^/gm, indent);
  const answer = await answered(
    t,
    `- Wrong:\n${fenced(spaced, "  ")}\n- Right:\n${fenced(tabbed, "  ")}`,
    `1. Go\n   - Deeper\n\n${fenced(deep, "     ")}`,
    `* By tabs\n${fenced(tabbed, "\t")}`.replaceAll("\n", "\r\n"),
    `> - Quoted\n${fenced(tabbed, ">   ")}`,
    fenced(tabbed, ""),
  );
  assert.deepEqual(await answer.locator("pre").allTextContents(), [spaced, tabbed, deep, tabbed, tabbed, tabbed]);
  await answer.locator(".code-bar button").nth(1).click();
  assert.equal(await answer.page().evaluate(() => navigator.clipboard.readText()), tabbed);
});

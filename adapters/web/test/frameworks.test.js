// From a pick in a real Vite app to the right line at the host, and the answer back in the page.
import assert from "node:assert/strict";
import { join } from "node:path";
import { browserTest, visit } from "./browser.js";
import { hover, panel, pick, send, startPicking } from "./overlay.js";
import { sitesOf } from "./sites.js";
import { develop, project, startSession, startVite } from "./vite.js";

const text = (page, words) => page.locator("#app").getByText(words, { exact: true });

/** Claude's fix makes Vite reload the whole page, between a note and the answer. */
async function answerShows(page, app, host, prompt) {
  await host.reply(prompt, "Editing the page.", false);
  await panel(page).getByText("Editing the page.").waitFor();
  const reloaded = page.waitForEvent("load");
  app.edit("index.html", "Tea shop", "Fixed shop");
  await reloaded;
  await host.reply(prompt, "It is **fixed**.");
  await panel(page).locator("strong", { hasText: "fixed" }).waitFor();
  await panel(page).getByText("Editing the page.").waitFor();
}

for (const [react, versions] of [
  ["React 19", "current"],
  ["React 18", "older"],
]) {
  browserTest(`${react}: each pick has its line, after a change of branch and a hot update too`, async (t) => {
    const { app, host, url } = await develop(t, "react", { versions });
    const page = await visit(t, url);
    await text(page, "Pay").click();
    await startPicking(page);
    await hover(page, text(page, "Cart"));
    await page.getByText("Card <h2> Card.jsx:4").waitFor();
    await page.keyboard.press("Escape");

    await pick(page, ...["Cart", "Oolong €11", "Pay", "Paid", "Stamped", "Raw"].map((words) => text(page, words)));
    const prompt = await send(page, host, "Align these.");
    const main = app.lineOf("src/main.jsx", "<App");
    assert.deepEqual(sitesOf(prompt), [
      ["Card", "src/Card.jsx:4", app.lineOf("src/App.tsx", "<Card")],
      ["App", app.lineOf("src/App.tsx", "<li"), main],
      ["App", app.lineOf("src/App.tsx", ">Pay<"), main],
      ["Status", app.lineOf("src/App.tsx", ">Paid<"), app.lineOf("src/App.tsx", "<Status")],
      ["App", "cms/footer.md:7:1", main],
      ["App", "not known", undefined],
    ]);
    assert.equal(prompt.picks[5]["inside an element from"], app.lineOf("src/App.tsx", "dangerously"));
    await answerShows(page, app, host, prompt);

    // The pick is made before the edit, which puts another button on its old line.
    await pick(page, text(page, "Save for later"));
    app.edit("src/App.tsx", "<h1>Tea shop</h1>", "\n<h1>Tea house</h1>");
    await text(page, "Tea house").waitFor();
    assert.equal((await send(page, host, "And this.")).picks[0].source, app.lineOf("src/App.tsx", "Save for later"));
  });

  browserTest(`${react}: with a script tag and no plugin, a line is right or is left out`, async (t) => {
    const app = project("react", { versions });
    const host = await startSession(t, app);
    app.edit("vite.config.js", ", aiui()", "");
    app.edit("index.html", "<div", `<script src="${host.url}/overlay.js"></script><div`);
    const page = await visit(t, await startVite(t, app));
    await text(page, "Pay").click();
    app.edit("src/App.tsx", "<h1>Tea shop</h1>", "\n<h1>Tea house</h1>");
    await text(page, "Tea house").waitFor();
    await pick(page, ...["Cart", "Oolong €11", "Save for later", "Paid"].map((words) => text(page, words)));
    const { picks } = await send(page, host, "Align these.");
    const sources = picks.map(({ source }) => source.replace(`${app.dir}/`, ""));
    // React 19 does not record which branch has come to use an element.
    const paid = react === "React 19" ? "src/App.tsx (the line is not known)" : app.lineOf("src/App.tsx", ">Paid<");
    assert.deepEqual(sources, [
      "src/Card.jsx:4",
      app.lineOf("src/App.tsx", "<li"),
      app.lineOf("src/App.tsx", "Save for later"),
      paid,
    ]);
  });
}

/** As in Reka UI, an inner component makes the element. */
const VUE_LIBRARY = {
  "node_modules/kit/package.json": '{"name":"kit","type":"module","main":"index.js"}',
  "node_modules/kit/index.js": `import { h } from "vue";
    const Primitive = { name: "Primitive", render: () => h("button", "Mute") };
    export const Toggle = { name: "Toggle", render: () => h(Primitive) };`,
};

browserTest("Vue: each pick has its line, in slots and after a hot update too", async (t) => {
  const app = project("vue", { files: VUE_LIBRARY });
  // Vue turns a long run of static elements into one string of HTML.
  const list = [...Array(25).keys()].map((index) => `<i>Tea ${index}</i>`).join("\n");
  app.edit(
    "src/App.vue",
    /(import Card.*)([^]*)<\/main>/,
    `$1\nimport { Toggle as MuteSwitch } from "kit";$2\n<MuteSwitch />\n<p>${list}</p></main>`,
  );
  const host = await startSession(t, app);
  const page = await visit(t, await startVite(t, app));
  const warnings = [];
  page.on("console", (message) => message.text().includes("Vue warn") && warnings.push(message.text()));
  const expected = () => [
    ["Card", app.lineOf("src/Card.vue", "<h2"), app.lineOf("src/App.vue", "<Card")],
    ["App", app.lineOf("src/App.vue", "<button"), undefined],
    ["MuteSwitch", "not known", app.lineOf("src/App.vue", "<MuteSwitch")],
    [undefined, app.lineOf("src/App.vue", "Tea 12"), undefined],
  ];
  async function pickAll() {
    await pick(page, ...["Cart", "Pay", "Mute", "Tea 12"].map((words) => text(page, words)));
    const prompt = await send(page, host, "Align these.");
    assert.deepEqual(sitesOf(prompt), expected());
    return prompt;
  }
  await answerShows(page, app, host, await pickAll());
  assert.equal(await text(page, "Mute").evaluate((element) => element.attributes.length), 0);

  app.edit("src/App.vue", "<h1>Tea shop</h1>", "\n\n<h1>Tea house</h1>");
  await text(page, "Tea house").waitFor();
  await pickAll();

  // This moves the template, and Vue sees no change in it.
  app.edit("src/Card.vue", /^/, "<!-- A card. -->\n");
  await page.locator(`[data-source-loc="${expected()[0][1]}"]`, { hasText: /^Cart$/ }).waitFor();
  await pickAll();
  assert.deepEqual(warnings, []);
});

browserTest("Vue: with a script tag and no plugin, a pick has its file", async (t) => {
  const app = project("vue", { files: VUE_LIBRARY });
  const host = await startSession(t, app);
  app.edit("src/App.vue", /(import Card.*)([^]*)<\/main>/, '$1\nimport { Toggle } from "kit";$2<Toggle /></main>');
  app.edit("vite.config.js", ", aiui()", "");
  app.edit("index.html", "<div", `<script src="${host.url}/overlay.js"></script><div`);
  const page = await visit(t, await startVite(t, app));
  await pick(page, text(page, "Cart"), text(page, "Pay"), text(page, "Mute"));
  const file = (name) => join(app.dir, "src", name);
  assert.deepEqual(sitesOf(await send(page, host, "Align these.")), [
    ["Card", `${file("Card.vue")} (the line is not known)`, file("App.vue")],
    ["App", `${file("App.vue")} (the line is not known)`, undefined],
    ["Toggle", "not known", file("App.vue")],
  ]);
});

browserTest("Svelte: each pick has its line, unless a preprocessor has moved it", async (t) => {
  const banner = `export default { preprocess: { markup: ({ content, filename }) => ({ code: (filename.endsWith("Note.svelte") ? "\\n" : "") + content }) } };`;
  const app = project("svelte", { files: { "svelte.config.js": banner, "src/Note.svelte": "<p>Fresh</p>\n" } });
  app.edit("src/App.svelte", /(import Card.*)([^]*)<\/main>/, '$1 import Note from "./Note.svelte";$2<Note /></main>');
  const host = await startSession(t, app);
  const page = await visit(t, await startVite(t, app));
  await pick(page, text(page, "Cart"), text(page, "Pay"), text(page, "Fresh"));
  const prompt = await send(page, host, "Align these.");
  assert.deepEqual(sitesOf(prompt), [
    ["Card", app.lineOf("src/Card.svelte", "<h2"), app.lineOf("src/App.svelte", "<Card")],
    ["App", app.lineOf("src/App.svelte", "<button"), undefined],
    ["Note", "src/Note.svelte (the line is not known)", app.lineOf("src/App.svelte", "<Note")],
  ]);
  await answerShows(page, app, host, prompt);

  await pick(page, text(page, "Pay"));
  app.edit("src/App.svelte", "<h1>Tea shop</h1>", "\n\n<h1>Tea house</h1>");
  await text(page, "Tea house").waitFor();
  assert.equal((await send(page, host, "And this.")).picks[0].source, app.lineOf("src/App.svelte", "<button"));
});

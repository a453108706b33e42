// How an element is named, and found again.
import assert from "node:assert/strict";
import { browserTest, visit } from "./browser.js";
import { html, panel, partOf, pick, pickRegion, pictureChip, send, served } from "./overlay.js";
import { develop } from "./vite.js";

const linesOf = (prompt, number) => partOf(prompt, `Pick ${number}`).slice(2, -1);

browserTest("with no source, a control has its name, role and state, and an icon its control", async (t) => {
  const { host, page } = await served(t, {
    "/": html(`<label><input type="checkbox" name="gift" checked> Gift <b hidden>secretly</b>wrap</label>
      <p><span id="to">Send to</span><input name="email" type="email" aria-labelledby="to" required><input name="phone" disabled placeholder="Phone"></p>
      <button aria-label="Delete" aria-expanded="false" style="padding: 9px"><svg width="20" height="20"><path d="M0 0h20v20H0z"/></svg></button>
      <label>Size <select><option value="2">Large</select></label>`),
  });
  await pick(
    page,
    ...["[name=gift]", "[name=email]", "[name=phone]", "body svg", "body select"].map((css) => page.locator(css)),
  );
  const prompt = await send(page, host, "These.");
  assert.deepEqual(
    [1, 2, 3, 4, 5].map((number) => linesOf(prompt, number)),
    [
      [
        'selector: input[name="gift"]',
        'role: "checkbox"',
        'accessible name: "Gift wrap"',
        'name: "gift"',
        'type: "checkbox"',
        "state: checked",
      ],
      [
        'selector: input[name="email"]',
        'role: "textbox"',
        'accessible name: "Send to"',
        'name: "email"',
        'type: "email"',
        "state: required, invalid",
      ],
      [
        'selector: input[name="phone"]',
        'text: "Phone"',
        'role: "textbox"',
        'name: "phone"',
        'type: "text"',
        "state: disabled",
      ],
      ["selector: svg", 'part of: <button> "Delete", collapsed, selector button'],
      ["selector: select", 'text: "Large"', 'role: "combobox"', 'accessible name: "Size"'],
    ],
  );
  const [{ role, accessibleName, state }] = (await host.tool("overlay__element", { selector: "[name=gift]" })).json()
    .elements;
  assert.deepEqual([role, accessibleName, state], ["checkbox", "Gift wrap", "checked"]);
});

browserTest("a region over text lists the elements whose words it touches", async (t) => {
  const { host, page } = await served(t, {
    "/": html(
      '<style>* { font: 20px/40px monospace }</style><h1 style="margin: 0">Tea shop</h1><p id="a">One cup</p><p id="b">Two cups</p>',
    ),
  });
  const listed = async (from, to) => {
    await pickRegion(page, from, to);
    const { content } = await send(page, host, "Too tight.");
    return [...content.matchAll(/has: .*selector (.*)/g)].map(([, rest]) => rest);
  };
  assert.deepEqual(await listed([20, 10], [200, 75]), ['h1, text "Tea shop"', 'p#a, text "One cup"']);
  assert.deepEqual(await listed([20, 85], [60, 115]), ['p#b, text "Two cups"']);
});

browserTest("Follow up finds an element whose classes have changed, by its source and its text", async (t) => {
  const { app, host, url } = await develop(t, "react", {
    files: {
      "src/Footer.jsx": 'export const Footer = () => <footer><button className="link">Save</button></footer>;',
      "src/App.tsx": `import { Footer } from "./Footer.jsx";
      export function App() {
        return <main>
          <button className="bg-blue px-2">Save</button>
          <h2 className="bg-blue">Title</h2>
          <ul>{["Sencha", "Oolong"].map((tea) => <li key={tea}>{tea}<i className="bg-blue">Add</i></li>)}</ul>
          <button className="gone">Drop</button>
          <Footer />
        </main>;
      }`,
    },
  });
  const page = await visit(t, url);
  await pick(
    page,
    ...["main > button.px-2", "main h2", "li:nth-child(2) i", "button.gone"].map((css) => page.locator(css)),
  );
  await host.reply(await send(page, host, "Make these red."), "Done.");
  app.write(
    "src/App.tsx",
    app
      .read("src/App.tsx")
      .replaceAll("bg-blue", "bg-red")
      .replace("Title", "Heading")
      .replace(/<button className="gone.*/, "")
      .replace("<ul>", "\n<ul>"),
  );
  await page.getByText("Heading").waitFor();
  await panel(page).getByRole("button", { name: "Follow up" }).click();
  await pictureChip(page).waitFor();
  const prompt = await send(page, host, "Darker.");
  assert.deepEqual(
    prompt.picks.map(({ selector, source }) => [selector, source]),
    [
      ["button.bg-red.px-2", "src/App.tsx:4"],
      ["h2.bg-red", "src/App.tsx:5"],
      ["li:nth-child(2) > i.bg-red", "src/App.tsx:7"],
      ["button.gone", "src/App.tsx (the line is not known)"],
    ],
  );
  assert.deepEqual(
    [1, 2, 3, 4].map((number) => /no longer/.test(partOf(prompt, `Pick ${number}`))),
    [false, false, false, true],
  );
});

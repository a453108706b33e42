// Takes docs/console.png and docs/overlay.png. They look best where the font Inter is installed.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { browserTest, visit } from "./browser.js";
import { field } from "./console.js";
import { folder, root, startHost } from "./host.js";
import { chips, composer, pick, pictureChip, send } from "./overlay.js";
import { playScene } from "./scene.js";
import { develop } from "./vite.js";
import { beginCommand, edit, endTurn, read, save } from "./work.js";

const SHARP = { deviceScaleFactor: 1.5, reducedMotion: "reduce" };

const SHOP = {
  "src/App.tsx": `import "./shop.css";
import "./card.css";
import { TeaCard } from "./TeaCard";

export function App() {
  return (
    <>
      <nav><b>Leaf &amp; Kettle</b><span>Teas</span><span>Pots</span><button>Cart</button></nav>
      <h1>This season’s teas</h1>
      <p>Picked in spring, and packed the week that you order.</p>
      <main>
        <TeaCard name="Sencha" taste="Grassy and bright" price="€8.00" colour="#b7d98b" />
        <TeaCard name="Oolong" taste="Roasted, with a long finish" price="€11.00" colour="#e7b575" />
        <TeaCard name="Rooibos" taste="Sweet, and free of caffeine" price="€7.00" colour="#de8f7a" />
      </main>
    </>
  );
}`,
  "src/TeaCard.jsx": `export function TeaCard({ name, taste, price, colour }) {
  return (
    <article>
      <div style={{ background: colour }} />
      <h2>{name}</h2>
      <p>{taste}</p>
      <footer>
        <b>{price}</b>
        <button>Add to cart</button>
      </footer>
    </article>
  );
}`,
  "src/shop.css": `body { margin: 0 36px; background: #f7f3ec; color: #2b2417; font: 14px/1.5 Inter, system-ui; }
nav { display: flex; align-items: center; gap: 22px; height: 60px; border-bottom: 1px solid #e4ddd0; }
nav b { flex: 1; }
h1 { margin: 56px 0 0; font-size: 32px; }
h2 { margin: 12px 0 0; font-size: 17px; }
p { margin: 2px 0 22px; color: #6d6558; }
main { display: grid; grid-template-columns: repeat(3, 216px); gap: 18px; }
article { padding: 12px; border-radius: 14px; background: white; box-shadow: 0 1px 3px #0002; }
article div { height: 220px; border-radius: 8px; }
button { padding: 7px 12px; border: 0; border-radius: 8px; background: #3d342b; color: white; font: inherit; }
footer { display: flex; justify-content: space-between; }
`,
  "src/card.css": "footer {\n  align-items: start;\n}\n",
};

async function openDiff(page, path) {
  await page.getByRole("button", { name: path }).click();
  await page.locator(".diff").waitFor();
}

async function take(page, name) {
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs", name) });
}

browserTest("the console's picture is taken", async (t) => {
  const project = join(folder(), "tea-shop");
  mkdirSync(project);
  const host = await startHost(t, project);
  const page = await playScene(t, host, { viewport: { width: 1080, height: 1330 }, ...SHARP });
  await read(host, "src/cart.css");
  save(host, "src/cart.css", ".total {\n  font-size: 1rem;\n}\n");
  await edit(host, "src/cart.css", "1rem", "1.5rem");
  await beginCommand(host, "Run the tests");
  await page.getByText("Run the tests").waitFor();
  await openDiff(page, "src/cart.css");
  await field(page).focus();
  await take(page, "console.png");
});

browserTest("the overlay's picture is taken", async (t) => {
  const { host, url } = await develop(t, "react", { files: SHOP });
  const page = await visit(t, url, { viewport: { width: 1180, height: 720 }, ...SHARP });
  await pick(page, page.getByText("€8.00"));
  await host.beginTurn(await send(page, host, "The price sits higher than the button."));
  await read(host, "src/TeaCard.jsx");
  await edit(host, "src/card.css", "align-items: start", "align-items: baseline");
  await endTurn(host, "They now share a baseline.");
  await page.locator(".answer").waitFor();
  await openDiff(page, "src/card.css");
  await pick(page, page.getByRole("button", { name: "Add to cart" }).nth(1));
  await chips(page).getByText("TeaCard.jsx").waitFor();
  await pictureChip(page)
    .locator("img[src]")
    .evaluate((thumbnail) => thumbnail.decode());
  await composer(page).fill("Make this one green");
  await take(page, "overlay.png");
});

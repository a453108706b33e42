// The comments that Rails and Phoenix leave in development. The pages are written here, in the form that each gives.
import assert from "node:assert/strict";
import { browserTest } from "./browser.js";
import { overlaid, pick, send } from "./overlay.js";
import { sitesOf } from "./sites.js";

async function promptFor(t, html, ...words) {
  const { host, page } = await overlaid(t, html);
  await pick(page, ...words.map((text) => page.getByText(text, { exact: true })));
  const loaded = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .map(({ name }) => name)
      .join(),
  );
  assert.doesNotMatch(loaded, /overlay-(react|vue|svelte)/);
  return send(page, host, "Align these.");
}

browserTest("Rails: a pick has the file of its view or partial", async (t) => {
  const row = (name) =>
    `<!-- BEGIN app/views/teas/_tea.html.erb\n--><li>${name}</li><!-- END app/views/teas/_tea.html.erb -->`;
  const prompt = await promptFor(
    t,
    `<!-- BEGIN app/views/layouts/application.html.erb --><body>
    <!-- BEGIN app/views/teas/index.html.erb --><!-- BEGIN the list --><ul>${row("Sencha")}${row("Oolong")}</ul><p>Two teas</p>
    <!-- END app/views/teas/index.html.erb --><footer>Since May</footer></body><!-- END app/views/layouts/application.html.erb -->`,
    "Oolong",
    "Two teas",
    "Since May",
  );
  const file = (name) => `app/views/${name}.html.erb (the line is not known)`;
  assert.deepEqual(sitesOf(prompt), [
    [undefined, file("teas/_tea"), "app/views/teas/index.html.erb"],
    [undefined, file("teas/index"), "app/views/layouts/application.html.erb"],
    [undefined, file("layouts/application"), undefined],
  ]);
});

browserTest("Rails: once Turbo has swapped the body, the first page's layout is no longer named", async (t) => {
  const { host, page } = await overlaid(t, "<!-- BEGIN app/views/layouts/shop.html.erb --><body><p>Teas</p></body>");
  await page.evaluate(() => {
    const view = "app/views/admin/index.html.erb";
    const body = document.createElement("body");
    body.innerHTML = `<nav>Admin</nav><!-- BEGIN ${view} --><p>Orders</p><!-- END ${view} -->`;
    history.pushState(null, "", "/admin");
    document.body.replaceWith(body);
  });
  await pick(page, page.getByText("Admin", { exact: true }), page.getByText("Orders", { exact: true }));
  assert.deepEqual(sitesOf(await send(page, host, "Align these.")), [
    [undefined, "not known", undefined],
    [undefined, "app/views/admin/index.html.erb (the line is not known)", undefined],
  ]);
});

browserTest("Phoenix: a pick has its line, in components, slots and a library's components", async (t) => {
  const prompt = await promptFor(
    t,
    `<body><!-- <ShopWeb.CartLive.render> lib/cart_live.ex:10 (shop) -->
    <!-- @caller lib/cart_live.ex:12 (shop) --><!-- <ShopWeb.Parts.card> lib/parts.ex:30 (shop) --><section data-phx-loc="31">
      <h2 data-phx-loc="32">Cart</h2>
      <!-- <:inner_block> lib/cart_live.ex:12 (shop) --><p data-phx-loc="13">Two teas</p><!-- </:inner_block> -->
    </section><!-- </ShopWeb.Parts.card> -->
    <!-- @caller lib/cart_live.ex:15 (shop) --><!-- <Phoenix.Component.link> lib/phoenix_component.ex:3000 (phoenix_live_view) -->
    <a data-phx-loc="3001">Pay</a><!-- </Phoenix.Component.link> -->
    <p>No line</p><!-- </ShopWeb.CartLive.render> -->`,
    "Cart",
    "Two teas",
    "Pay",
    "No line",
  );
  assert.deepEqual(sitesOf(prompt), [
    ["ShopWeb.Parts.card", "lib/parts.ex:32", "lib/cart_live.ex:12"],
    ["ShopWeb.CartLive.render", "lib/cart_live.ex:13", undefined],
    ["Phoenix.Component.link", "not known", "lib/cart_live.ex:15"],
    ["ShopWeb.CartLive.render", "not known", undefined],
  ]);
  assert.equal(prompt.picks[3]["inside an element from"], "lib/cart_live.ex:10");
});

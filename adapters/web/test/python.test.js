// Real Django and Flask apps through the proxy, with the recipe for source lines as docs/reference/stacks.md prints it.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { browserTest, visit } from "./browser.js";
import { root, startHost } from "./host.js";
import { chips, coloursAt, justType, panel, partOf, pick, pictureOf, send } from "./overlay.js";
import { freePort } from "./ports.js";
import { startProxy } from "./proxy.js";

const apps = join(root, "adapters/web/test/apps");
const python = join(apps, "python/.venv/bin/python");
const manual = readFileSync(join(root, "docs/reference/stacks.md"), "utf8");

/** Returns the manual's block of Python that begins with a comment. */
function recipe(comment) {
  const blocks = [...manual.matchAll(/^```python\n(.*?)^```/gms)].map(([, code]) => code);
  return blocks.find((code) => code.startsWith(`# ${comment}\n`)) ?? assert.fail(`the manual has no "${comment}"`);
}

/**
 * Starts a session and a proxy in an empty folder, and opens the proxy's address before the app runs.
 * `make` writes the app, and returns the arguments with which Python serves it on a port.
 */
async function develop(t, make) {
  assert.ok(existsSync(python), `${python} is missing: run make test-browser`);
  const host = await startHost(t);
  const path = (name) => join(host.dir, name);
  const read = (name) => readFileSync(path(name), "utf8");
  const app = {
    copy: (name) => cpSync(join(apps, name), host.dir, { recursive: true }),
    run: (...args) => execFileSync(python, args, { cwd: host.dir, encoding: "utf8", stdio: "pipe" }),
    append: (name, ...texts) => appendFileSync(path(name), `\n${texts.join("\n")}`),
    edit: (name, from, to) => writeFileSync(path(name), read(name).replace(from, to)),
    lineOf: (name, text) =>
      `${path(name)}:${
        read(name)
          .split("\n")
          .findIndex((line) => line.includes(text)) + 1
      }`,
  };
  const port = await freePort();
  const args = make(app, port);
  const url = await startProxy(t, host, String(port));
  const page = await visit(t, url, { reducedMotion: "reduce" });
  await page.getByRole("heading", { name: `Nothing is running at http://localhost:${port}` }).waitFor();

  // Its reloader runs the server as a child, so the whole group is ended.
  const server = spawn(python, args, { cwd: host.dir, stdio: "ignore", detached: true });
  t.after(() => process.kill(-server.pid, "SIGKILL"));
  await page.getByRole("heading", { name: "Tea shop" }).waitFor({ timeout: 60_000 });
  return { app, host, page, url };
}

function django(app, port) {
  app.run("-m", "django", "startproject", "shop", ".");
  app.copy("django");
  app.append("source_lines.py", recipe("source_lines.py"), recipe("source_lines.py, for Django"));
  app.append("shop/settings.py", 'INSTALLED_APPS += ["shop"]', recipe("settings.py, at its end"));
  return ["manage.py", "runserver", String(port)];
}

function flask(app, port) {
  app.copy("flask");
  app.append("source_lines.py", recipe("source_lines.py"), recipe("source_lines.py, for Jinja"));
  app.append("app.py", recipe("app.py, after app is made"));
  return ["-m", "flask", "run", "--debug", "--port", String(port)];
}

const template = (name) => `shop/templates/shop/${name}.html`;
const sourcesOf = ({ picks }) => picks.map(({ source }) => source);

browserTest("Django: a pick has its line, through blocks and includes, before and after an edit", async (t) => {
  const { app, host, page } = await develop(t, django);
  const elements = ["h1", "li.first", "form button", "[name=note]", "[name=tea]"].map((css) =>
    page.locator(`body ${css}`),
  );
  const lines = () => [
    app.lineOf(template("base"), "<h1"),
    app.lineOf(template("tea"), "<li"),
    app.lineOf(template("home"), "<button"),
    app.lineOf(template("home"), "<textarea"),
    "not known",
  ];
  await pick(page, ...elements);
  const prompt = await send(page, host, "Align these.");
  assert.deepEqual(sourcesOf(prompt), lines());
  assert.equal(prompt.picks[4]["inside an element from"], app.lineOf(template("home"), "<form"));

  app.edit(template("home"), "<ul>", "<h2>Teas</h2>\n\n<ul>");
  app.edit(template("tea"), /\n/g, "\r\n\r\n");
  await page.reload();
  await host.reply(prompt, "They are **aligned**.");
  await panel(page).locator("strong", { hasText: "aligned" }).waitFor();
  await pick(page, ...elements);
  assert.deepEqual(sourcesOf(await send(page, host, "And now?")), lines());
});

browserTest("Django: a form with a CSRF token posts, and the recipe changes nothing but tags", async (t) => {
  const { app, page, url } = await develop(t, django);
  await page.locator("[name=tea]").fill("Oolong");
  await page.getByRole("button", { name: "Order" }).click();
  await page.getByText("Ordered Oolong").waitFor();
  assert.equal(page.url(), `${url}?ordered=Oolong`);

  assert.equal(await page.locator("#kept").innerHTML(), "<b>Fresh</b><i>None</i><!-- <u> -->");
  assert.equal(await page.locator("[name=note]").inputValue(), "<b>Hot</b>");
  assert.equal(await page.getByRole("button", { name: "Order" }).getAttribute("title"), "<b>Now</b>");
  assert.equal(await page.evaluate(() => window.markup), "<b>Hi</b>");

  app.append(
    "shop/tests.py",
    `from django.test import SimpleTestCase
class Home(SimpleTestCase):
    def test_has_no_stamp(self):
        self.assertContains(self.client.get("/"), "<h1>Tea shop</h1>")
        print("no stamp")`,
  );
  assert.match(app.run("manage.py", "test", "--verbosity", "0"), /no stamp/);
});

browserTest("Django: a prompt has the exception of a page or a request, and none of the environment", async (t) => {
  const { host, page, url } = await develop(t, django);
  assert.equal((await page.goto(`${url}broken`)).status(), 500);
  await justType(page);
  await page.evaluate(() =>
    fetch("/broken?html").then(() => fetch("/broken?text", { headers: { Accept: "text/plain" } })),
  );
  for (const form of ["html", "text"]) await chips(page).getByText(`/broken?${form}`).waitFor();
  const prompt = await send(page, host, "It is broken.");
  for (const heading of [
    "Error page: status 500",
    "Server error: GET /broken.html",
    "Server error: GET /broken.text",
  ]) {
    const text = partOf(prompt, heading).join("\n");
    assert.match(
      text,
      /ValueError at \/broken\W+the kettle is empty[^]*urls\.py"?, line \d+, in broken\n\s*raise ValueError/,
    );
    assert.doesNotMatch(text, /Request information|META|USER|Python Path|Local vars|…$/);
  }
});

browserTest(
  "Jinja: a pick has its line and its picture, under a policy of nonces, before and after an edit",
  async (t) => {
    const { app, host, page } = await develop(t, flask);
    const elements = [page.locator("body h1"), page.getByText("€11")];
    const lines = () => [app.lineOf("templates/home.html", "<h1"), app.lineOf("templates/parts.html", "<output")];
    assert.equal(await page.locator("#kept").innerHTML(), "<b>Fresh</b>");
    await pick(page, ...elements);
    const prompt = await send(page, host, "Align these.");
    assert.deepEqual(sourcesOf(prompt), lines());
    assert.deepEqual(await coloursAt(page, pictureOf(prompt), [300, 400]), ["#ffffff"]);

    app.edit("templates/parts.html", "<output", "\n\n<output");
    await page.reload();
    await pick(page, ...elements);
    assert.deepEqual(sourcesOf(await send(page, host, "And now?")), lines());
  },
);

browserTest("Django: the model's tools give the error of a template that its edit has broken", async (t) => {
  const { app, host } = await develop(t, django);
  await host.listed("overlay__reload");
  app.edit(template("home"), "<ul>", '{% kettle "DB_PASSWORD=plumotter42" %}<ul>');
  let result;
  // Django drops its cached template a moment after the edit.
  do result = (await host.tool("overlay__reload")).json();
  while (result.pageStatus === 200);
  const [{ text }] = result.errorPages;
  const [file, line] = app.lineOf(template("home"), "kettle").split(":");
  assert.match(text, /^TemplateSyntaxError at \/\nInvalid block tag .*'kettle'/);
  assert.ok(text.includes(`In template ${file}, error at line ${line}`) && text.includes("DB_PASSWORD=•••"), text);
  assert.deepEqual((await host.tool("overlay__errors")).json().errorPages, result.errorPages);
});

// How the Vite plugin and the Next.js wrapper choose a session.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { folder, root, startHost } from "./host.js";
import { importSource } from "./source.js";

const { candidates } = await importSource("dev/choosing.ts");
const { sessionHandler } = await importSource("dev/session.ts");

test("the rules are the command's", async (t) => {
  const { folders, files, links, cases } = JSON.parse(readFileSync(join(root, "testdata/choosing.json"), "utf8"));
  const top = folder();
  for (const path of folders) mkdirSync(join(top, path), { recursive: true });
  for (const path of files) writeFileSync(join(top, path), "");
  for (const [path, target] of Object.entries(links)) symlinkSync(join(top, target), join(top, path), "junction");
  for (const { name, servers, dir, tag, want } of cases) {
    const sessions = servers.map((server) => ({ ...server, cwd: join(top, server.cwd) }));
    await t.test(name, () =>
      assert.deepEqual(
        candidates(sessions, join(top, dir), tag).map(({ tag }) => tag),
        want,
      ),
    );
  }
});

/** Makes a project with a registry of its own. `asker` returns a function that asks as a page does. */
function project(t) {
  const [dir, cache] = [folder(), folder()];
  process.env.AIUI_CACHE = cache;
  const asker = (tag, remoteAddress = "127.0.0.1") => {
    const handle = sessionHandler(dir, tag);
    return () =>
      new Promise((resolve) => {
        handle({ socket: { remoteAddress } }, { writeHead: () => ({ end: (body) => resolve(JSON.parse(body)) }) });
      });
  };
  return { dir, cache, asker, start: (...flags) => startHost(t, dir, flags, { AIUI_CACHE: cache }) };
}

test("a tag's start chooses, and does not guess between two", async (t) => {
  const { asker, start } = project(t);
  const first = await start("--tag", "review-one");
  const early = asker("review…");
  assert.deepEqual(await early(), { url: first.url });
  const second = await start("--tag", "review-two");
  assert.deepEqual(await early(), { url: first.url });
  assert.deepEqual(await asker("review-t")(), { url: second.url });
  assert.deepEqual(await asker("review…")(), {
    error: 'several sessions match the tag "review…": review-one, review-two',
  });
});

test("a suspended session is not responding, and a killed one is not running", async (t) => {
  const { asker, start } = project(t);
  const [host, ask] = [await start(), asker()];
  host.process.kill("SIGSTOP");
  assert.match((await ask()).error, /is not responding/);
  host.process.kill("SIGCONT");
  assert.deepEqual(await ask(), { url: host.url });

  const other = await start();
  host.process.kill("SIGSTOP");
  const [old, fresh] = await Promise.all([ask(), asker()()]);
  assert.equal(old.unresponsive, true, "a page stays with its session");
  assert.deepEqual(fresh, { url: other.url });
  await Promise.all([host.stop("SIGKILL"), other.stop("SIGKILL")]);
  assert.match((await ask()).error, /^no session is running/);
});

test("what takes a dead private session's port is not taken for it", async (t) => {
  const { cache, asker, start } = project(t);
  const [host, ask] = [await start("--private"), asker()];
  const { pid } = host.process;
  const entry = join(cache, "mcp", `${pid}.json`);
  writeFileSync(entry, JSON.stringify({ ...JSON.parse(readFileSync(entry, "utf8")), private: true }));
  assert.deepEqual(await ask(), { url: host.url });
  const earlier = await (await fetch(`${host.url}/health?nonce=earlier`)).json();
  await host.stop("SIGKILL");

  let health;
  const other = createServer((_, response) => response.setHeader("Connection", "close").end(JSON.stringify(health)));
  await once(other.listen(host.port, "127.0.0.1"), "listening");
  t.after(() => other.close());
  for (health of [{ ok: true, pid }, { ok: true, pid, private: true }, earlier]) {
    assert.match((await ask()).error, /does not hold your key/);
  }
});

test("another account on a dead server's port is not taken for it", async (t) => {
  if (!process.env.CI && (process.platform !== "linux" || process.getuid() !== 0)) return t.skip("needs root on Linux");
  const { asker, start } = project(t);
  const host = await start();
  await host.stop("SIGKILL");
  process.seteuid(65534);
  const other = createServer((_, response) => response.end(JSON.stringify({ ok: true, pid: host.process.pid })));
  await once(other.listen(host.port, "127.0.0.1"), "listening").finally(() => process.seteuid(0));
  t.after(() => other.close());
  assert.match((await asker()()).error, /no session/);
});

test("another machine is not told of the session", async (t) => {
  const { asker, start } = project(t);
  await start();
  assert.match((await asker(undefined, "192.0.2.7")()).error, /only from its own machine/);
});

// Runs a real Vite app from a temporary folder, with the package installed from its tarball.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { root, startHost } from "./host.js";

const apps = join(root, "adapters/web/test/apps");
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "aiui-vite-")));
after(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

const npm = (cwd, ...args) => execFileSync("npm", [...args, "--silent", "--offline"], { cwd, encoding: "utf8" }).trim();

/** Returns a folder in which the package is installed. */
function installed() {
  const dir = join(scratch, "installed");
  if (existsSync(dir)) return dir;
  mkdirSync(dir);
  writeFileSync(join(dir, "package.json"), '{"type":"module"}');
  npm(dir, "install", "--no-audit", `./${npm(dir, "pack", root)}`);
  return dir;
}

/** Copies one of the apps, and lays `files` over it. `versions` names the folder under apps that has Vite and the frameworks. */
export function project(name, { versions = "current", files = {} } = {}) {
  const modules = join(apps, versions, "node_modules");
  if (!existsSync(modules)) throw new Error(`${modules} is missing: run make test-browser`);
  const outer = mkdtempSync(join(scratch, `${name}-`));
  const dir = join(outer, "app");
  symlinkSync(modules, join(outer, "node_modules"), "junction");
  cpSync(join(apps, name), dir, { recursive: true });
  cpSync(installed(), dir, { recursive: true });

  const read = (path) => readFileSync(join(dir, path), "utf8");
  const write = (path, text) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  return {
    dir,
    cache: join(outer, "cache"),
    read,
    write,
    vite: join(modules, "vite/bin/vite.js"),
    edit: (path, from, to) => write(path, read(path).replace(from, to)),
    /** Returns `path:line` for the first line that has a text. */
    lineOf: (path, text) => `${path}:${read(path).split("\n").findIndex((line) => line.includes(text)) + 1}`,
  };
}

/** Starts the development server, and returns its URL. */
export async function startVite(t, app) {
  const vite = spawn(process.execPath, [app.vite, "--port", String(await freePort())], { cwd: app.dir, env: { ...process.env, AIUI_CACHE: app.cache } });
  vite.stderr.pipe(process.stderr);
  t.after(() => vite.kill("SIGKILL"));
  for await (const line of createInterface({ input: vite.stdout })) {
    const url = /Local:\s+(\S+)/.exec(stripVTControlCharacters(line))?.[1];
    if (!url) continue;
    vite.stdout.resume();
    return url;
  }
  throw new Error("Vite did not start");
}

/** Vite 5 takes port 0 for its default. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a session that is in the registry which the app's development server reads. */
export const startSession = (t, app, dir = app.dir, flags = []) => startHost(t, dir, flags, { AIUI_CACHE: app.cache });

/** Starts a session in an app's folder, and its development server. */
export async function develop(t, name, options) {
  const app = project(name, options);
  const host = await startSession(t, app);
  return { app, host, url: await startVite(t, app) };
}

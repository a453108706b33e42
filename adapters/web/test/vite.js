// Runs a real app from a temporary folder, with the package installed.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { folder, root, startHost } from "./host.js";
import { freePort } from "./ports.js";

const apps = join(root, "adapters/web/test/apps");
const scratch = folder();

/** Puts the files that the package publishes into an app. package.test.js has npm install them. */
function install(dir) {
  const { name, files } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const path of ["package.json", ...files])
    cpSync(join(root, path), join(dir, "node_modules", name, path), { recursive: true });
  writeFileSync(join(dir, "package.json"), JSON.stringify({ type: "module", dependencies: { [name]: "*" } }));
}

function linkFiles(from, to) {
  const copy = (flags) => spawnSync("cp", [flags, `${from}/.`, to]).status === 0;
  if (!copy("-RPlf") && !copy("-RPf")) throw new Error(`${from} cannot be copied`); // a link cannot cross file systems
}

/**
 * Copies one of the apps, and lays `files` over it. `versions` names the folder under apps that has Vite and the
 * frameworks.
 */
export function project(name, { versions = "current", files = {} } = {}) {
  const modules = join(apps, versions, "node_modules");
  if (!existsSync(modules)) throw new Error(`${modules} is missing: run make test-browser`);
  const outer = mkdtempSync(join(scratch, `${name}-`));
  const dir = join(outer, "app");
  install(dir);
  cpSync(join(apps, name), dir, { recursive: true, filter: (path) => path !== modules });
  // Turbopack follows no symbolic link out of a project, and Astro's packages import from its folder.
  if (versions.startsWith(name)) linkFiles(modules, join(dir, "node_modules"));
  else symlinkSync(modules, join(outer, "node_modules"), "junction");

  const read = (path) => readFileSync(join(dir, path), "utf8");
  // Writing in place first empties the file, which a watcher on a busy machine reports as a change of its own.
  const write = (path, text) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(outer, "written"), text);
    renameSync(join(outer, "written"), join(dir, path));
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
    lineOf: (path, text) =>
      `${path}:${
        read(path)
          .split("\n")
          .findIndex((line) => line.includes(text)) + 1
      }`,
  };
}

/** The environment of a framework's command. None of them may report its use. */
export const environmentOf = (app) => ({
  ...process.env,
  AIUI_CACHE: app.cache,
  NEXT_TELEMETRY_DISABLED: "1",
  ASTRO_TELEMETRY_DISABLED: "1",
});

/**
 * Runs a script that serves on the port after `--port`, and returns the URL that it prints. `app.output` gathers all
 * that it prints.
 */
export async function startServer(t, app, args, { node = process.execPath, cwd = app.dir } = {}) {
  // It has a process group of its own, since Next starts other processes.
  const server = spawn(node, [...args, "--port", String(await freePort())], {
    cwd,
    env: environmentOf(app),
    detached: true,
  });
  app.stop = () =>
    server.exitCode === null && !server.signalCode && process.kill(-server.pid, "SIGKILL") && once(server, "exit");
  t.after(app.stop);
  app.output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      createInterface({ input: stream }).on("line", (line) => {
        app.output += `${stripVTControlCharacters(line)}\n`;
        const url = /Local:?\s+(http\S+)/.exec(app.output)?.[1];
        if (url) resolve(new URL(url).href);
      });
    }
    server.on("exit", () => reject(new Error(`the server did not start:\n${app.output}`)));
  });
}

export const startVite = (t, app) => startServer(t, app, [app.vite]);

/** Starts a session that is in the registry which the app's development server reads. */
export const startSession = (t, app, dir = app.dir, flags = []) => startHost(t, dir, flags, { AIUI_CACHE: app.cache });

/** Starts a session in an app's folder, and its development server. */
export async function develop(t, name, options) {
  const app = project(name, options);
  const host = await startSession(t, app);
  return { app, host, url: await startVite(t, app) };
}

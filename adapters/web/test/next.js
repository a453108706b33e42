// Runs a real Next.js app.
import { join } from "node:path";
import { project, startServer } from "./vite.js";

export const nextApp = (files, versions = "next") => project("next", { versions, files });

export const nextCommand = (app) => join(app.dir, "node_modules/next/dist/bin/next");

/** Starts the development server, and returns its URL once it has compiled a page. */
export async function startNext(t, app, { path = "", args = [], cwd } = {}) {
  const url = await startServer(t, app, [nextCommand(app), "dev", ...args, "--hostname", "localhost"], { cwd });
  await (await fetch(url + path)).text();
  return url;
}

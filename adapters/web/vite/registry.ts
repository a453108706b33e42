// Reads the registry of running servers, by the same rules as the command's --dir.

import { existsSync, realpathSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, sep } from "node:path";

export type Entry = { pid: number; port: number; cwd: string; tag: string; kind?: string; startedAt: string };

const PROBE_TIMEOUT_MS = 2000;

export const urlOf = (entry: Entry) => `http://127.0.0.1:${entry.port}`;

/** Returns the running servers that work on a folder, best first: one with a model, then the nearest, then the newest. */
export async function sessionsFor(folder: string): Promise<Entry[]> {
  const covering = (await readEntries()).filter((entry) => covers(entry.cwd, folder));
  const running = await Promise.all(covering.map(isRunning));
  const hasModel = (entry: Entry) => Number(entry.kind !== "debug");
  return covering
    .filter((_, index) => running[index])
    .sort((a, b) => hasModel(b) - hasModel(a) || real(b.cwd).length - real(a.cwd).length || Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

/** Reports whether two sessions fit a folder equally well, but for their age. */
export const fitEqually = (a: Entry, b: Entry) => a.cwd === b.cwd && a.kind === b.kind;

function registryFolder(): string {
  const { AIUI_CACHE, XDG_CACHE_HOME } = process.env;
  return join(AIUI_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "aiui"), "mcp");
}

async function readEntries(): Promise<Entry[]> {
  const folder = registryFolder();
  if (!existsSync(folder)) return [];
  const names = (await readdir(folder)).filter((name) => name.endsWith(".json"));
  const entries = await Promise.all(names.map((name) => readEntry(join(folder, name))));
  return entries.filter((entry) => entry !== undefined);
}

/** A file that is damaged, or has just been removed, is no entry. */
async function readEntry(path: string): Promise<Entry | undefined> {
  try {
    const entry = JSON.parse(await readFile(path, "utf8"));
    return Number.isInteger(entry.pid) && Number.isInteger(entry.port) && isAbsolute(entry.cwd) ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** An entry outlives a killed server, and another may have its port by now. So the port must answer with the entry's pid. */
async function isRunning(entry: Entry): Promise<boolean> {
  try {
    const response = await fetch(`${urlOf(entry)}/health`, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS), redirect: "error" });
    return (await response.json()).pid === entry.pid;
  } catch {
    return false;
  }
}

/** A session works on its own folder and those below it, but not on a repository or worktree that is nested there. */
function covers(sessionFolder: string, folder: string): boolean {
  const worktree = worktreeOf(real(folder));
  return contains(sessionFolder, folder) && (!worktree || contains(worktree, sessionFolder));
}

function worktreeOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder; // a file in a linked worktree, and else a folder
  return dirname(folder) === folder ? undefined : worktreeOf(dirname(folder));
}

function contains(outer: string, inner: string): boolean {
  const path = relative(real(outer), real(inner));
  return path.split(sep)[0] !== ".." && !isAbsolute(path);
}

const real = (path: string) => (existsSync(path) ? realpathSync.native(path) : path);

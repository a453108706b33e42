// Which sessions a folder or a tag means. The command has the same rules, and testdata/choosing.json holds both to
// them.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

type Session = { cwd: string; tag: string; kind?: string };

/** Returns the sessions that `--dir folder` may mean, with `--tag` if there is one. */
export function candidates<S extends Session>(sessions: S[], folder: string, tag?: string): S[] {
  const covering = sessions.filter(({ cwd }) => covers(cwd, folder));
  return tag ? tagged(covering, tag) : nearest(preferModels(covering));
}

/** Those with that very tag, or else those whose folder has that name, or else those whose tag begins with it. */
function tagged<S extends Session>(sessions: S[], tag: string): S[] {
  const exact = sessions.filter((session) => session.tag === tag);
  if (exact.length > 0) return exact;
  const byFolder = sessions.filter(({ cwd }) => basename(cwd) === tag);
  if (byFolder.length > 0) return preferModels(byFolder);
  const start = tag.replace(/…$/, ""); // as list shows a long one
  return sessions.filter((session) => session.tag.startsWith(start));
}

/** Leaves out the servers of the serve command, unless there are no others. */
function preferModels<S extends Session>(sessions: S[]): S[] {
  const withModel = sessions.filter(({ kind }) => kind !== "debug");
  return withModel.length > 0 ? withModel : sessions;
}

/** The sessions' folders all hold one folder, so the longest is the nearest. */
function nearest<S extends Session>(sessions: S[]): S[] {
  const longest = Math.max(...sessions.map(({ cwd }) => real(cwd).length));
  return sessions.filter(({ cwd }) => real(cwd).length === longest);
}

/** A session works on its own folder and those below it, but not on a repository or worktree that is nested there. */
export function covers(sessionFolder: string, folder: string): boolean {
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

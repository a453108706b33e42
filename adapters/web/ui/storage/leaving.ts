// Protects unsent work when the page is left. It goes to the next new tab, or else the browser asks the user first.

import { randomId } from "../../client/src/internal";
import { tryStorage } from "./session";

const risks: (() => boolean)[] = [];
let storing: Promise<unknown> = Promise.resolve();

/** Has the browser ask before the page is left, whenever wouldLose returns true. */
export function warnBeforeLeaving(wouldLose: () => boolean) {
  risks.push(wouldLose);
  addEventListener("beforeunload", (event) => {
    if (wouldLose()) event.preventDefault();
  });
}

/** Makes readyToReload wait for a write, which must not reject. */
export function holdReloadFor(write: Promise<void>) {
  storing = storing.then(() => write);
}

/** Waits for what is being stored, and reports whether a reload would then lose nothing, and so raise no question. */
export async function readyToReload(): Promise<boolean> {
  await storing;
  return !risks.some((wouldLose) => wouldLose());
}

// A page cannot tell being closed from being reloaded, and sessionStorage ends with its tab. So each page that is left
// writes a backup of its unsent work to localStorage. The same tab removes the backup if it returns, and otherwise the
// next new tab takes it over. The stored names below must not change.

/**
 * This item is unset in a new tab. It is IN_USE while a page runs, which is how a duplicated tab finds it. Between two
 * pages of a tab, it has the name of the backup, or NO_BACKUP.
 */
const TAB_KEY = "aiui-tab";
const IN_USE = "in use";
const NO_BACKUP = "no parcel";
const BACKUP_PREFIX = "aiui-parcel ";

/** What the next new tab would get in its sessionStorage. */
const unsent = new Map<string, string>();
let returned: boolean | undefined;

export const hasUnsentWork = () => unsent.size > 0;

export function setUnsent(key: string, list: readonly object[]) {
  if (list.length > 0) unsent.set(key, JSON.stringify(list));
  else unsent.delete(key);
}

/**
 * Call this before sessionStorage is read. It reports whether the content belongs to this tab alone. If not, it was
 * copied from another tab, which may still use or delete the files that it lists.
 */
export function enterTab(): boolean {
  if (returned !== undefined) return returned;
  addEventListener("pagehide", () => tryStorage(leave));
  addEventListener("pageshow", ({ persisted }) => persisted && tryStorage(arrive));
  warnBeforeLeaving(() => hasUnsentWork() && !tryStorage(canLeave));
  returned = tryStorage(arrive) ?? false;
  return returned;
}

function arrive(): boolean {
  const mark = sessionStorage.getItem(TAB_KEY);
  sessionStorage.setItem(TAB_KEY, IN_USE);
  if (mark === null) takeNewestBackup();
  if (!mark?.startsWith(BACKUP_PREFIX)) return mark === NO_BACKUP;
  const untaken = localStorage.getItem(mark) !== null;
  localStorage.removeItem(mark);
  return untaken;
}

function takeNewestBackup() {
  const name = Object.keys(localStorage)
    .filter((key) => key.startsWith(BACKUP_PREFIX))
    .sort()
    .at(-1);
  if (!name) return;
  const contents: [string, string][] = JSON.parse(localStorage.getItem(name)!);
  // A tab that an earlier release has used lacks TAB_KEY too, and its own work must not be overwritten.
  if (contents.some(([key]) => sessionStorage.getItem(key))) return;
  for (const [key, list] of contents) sessionStorage.setItem(key, list);
  localStorage.removeItem(name);
}

function leave() {
  sessionStorage.setItem(TAB_KEY, NO_BACKUP);
  if (hasUnsentWork()) sessionStorage.setItem(TAB_KEY, writeBackup());
}

function canLeave(): boolean {
  localStorage.removeItem(writeBackup());
  return true;
}

/** Returns the backup's name. The names sort by time. */
function writeBackup(): string {
  const name = `${BACKUP_PREFIX}${Date.now()} ${randomId()}`;
  localStorage.setItem(name, JSON.stringify([...unsent]));
  return name;
}

// Hands a closed tab's unsent work to the next new tab.
//
// A page cannot tell being closed from being reloaded, and sessionStorage ends with its tab. So each page that goes
// leaves a parcel in localStorage. The tab takes it back if it returns, and otherwise a new tab finds it.

import { randomId } from "../client/src/internal";
import { warnBeforeLeaving } from "./leaving";

/** Unset in a new tab, and IN_USE while a page runs, as a duplicate finds it. Between pages, it names the parcel. */
const TAB_KEY = "aiui-tab";
const IN_USE = "in use";
const NO_PARCEL = "no parcel";
const PARCEL_PREFIX = "aiui-parcel ";

/** What the next new tab would get in its sessionStorage. */
const unsent = new Map<string, string>();
let returned: boolean | undefined;

export const hasUnsentWork = () => unsent.size > 0;

export function setUnsent(key: string, list: readonly object[]) {
  if (list.length > 0) unsent.set(key, JSON.stringify(list));
  else unsent.delete(key);
}

/**
 * Call this before sessionStorage is read. It reports whether what is there is this tab's alone.
 * If not, it was copied from another tab, which may still use, and delete, the files that it lists.
 */
export function enterTab(): boolean {
  if (returned !== undefined) return returned;
  addEventListener("pagehide", () => attempt(leave));
  addEventListener("pageshow", ({ persisted }) => persisted && attempt(arrive));
  warnBeforeLeaving(() => hasUnsentWork() && !attempt(canLeave));
  returned = attempt(arrive) ?? false;
  return returned;
}

function arrive(): boolean {
  const mark = sessionStorage.getItem(TAB_KEY);
  sessionStorage.setItem(TAB_KEY, IN_USE);
  if (mark === null) takeNewestParcel();
  if (!mark?.startsWith(PARCEL_PREFIX)) return mark === NO_PARCEL;
  const untaken = localStorage.getItem(mark) !== null;
  localStorage.removeItem(mark);
  return untaken;
}

function takeNewestParcel() {
  const name = Object.keys(localStorage)
    .filter((key) => key.startsWith(PARCEL_PREFIX))
    .sort()
    .at(-1);
  if (!name) return;
  const contents: [string, string][] = JSON.parse(localStorage.getItem(name)!);
  // A tab that an earlier release has used has no mark either, and may have work of its own.
  if (contents.some(([key]) => sessionStorage.getItem(key))) return;
  for (const [key, list] of contents) sessionStorage.setItem(key, list);
  localStorage.removeItem(name);
}

function leave() {
  sessionStorage.setItem(TAB_KEY, NO_PARCEL);
  if (hasUnsentWork()) sessionStorage.setItem(TAB_KEY, writeParcel());
}

function canLeave(): boolean {
  localStorage.removeItem(writeParcel());
  return true;
}

/** Returns its name, which sorts by time. */
function writeParcel(): string {
  const name = `${PARCEL_PREFIX}${Date.now()} ${randomId()}`;
  localStorage.setItem(name, JSON.stringify([...unsent]));
  return name;
}

function attempt<Result>(useStorage: () => Result): Result | undefined {
  try {
    return useStorage();
  } catch {
    return undefined; // storage is full or forbidden, and the user is asked before leaving
  }
}

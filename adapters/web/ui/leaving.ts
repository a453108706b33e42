// Asks the user before the page is left with work that would be lost.

const risks: (() => boolean)[] = [];
let storing: Promise<unknown> = Promise.resolve();

/** Has the browser ask before the page is left, whenever wouldLose returns true. */
export function warnBeforeLeaving(wouldLose: () => boolean) {
  risks.push(wouldLose);
  addEventListener("beforeunload", (event) => {
    if (wouldLose()) event.preventDefault();
  });
}

/** Tells of a write that a reload should wait for. It must not reject. */
export function holdReloadFor(write: Promise<void>) {
  storing = storing.then(() => write);
}

/** Waits for what is being stored, and reports whether a reload would then lose nothing, and so raise no question. */
export async function readyToReload(): Promise<boolean> {
  await storing;
  return !risks.some((wouldLose) => wouldLose());
}

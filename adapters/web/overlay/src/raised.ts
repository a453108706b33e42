// Hears a window's errors. Under Next and in a frame, a script that runs before the overlay has loaded begins this,
// and the overlay then takes over what that has heard.

import type { View } from "./windows";

/** `values` are what was logged, or the one that was thrown. */
export type Raised = { how: "logged" | "Uncaught" | "Unhandled rejection:"; values: unknown[] };

/** `early` is what came before there was a listener. */
type Hearing = { early: Raised[]; listener?: (raised: Raised) => void };

const MOST_EARLY = 50;

/** Each window is listened to once, by whichever script asks first. */
export function hearErrors(view: View): Hearing {
  const key = Symbol.for("aiui.errors");
  if (key in view) return (view as any)[key];
  const hearing: Hearing = { early: [] };
  Object.assign(view, { [key]: hearing });
  function hear(how: Raised["how"], ...values: unknown[]) {
    if (hearing.listener) hearing.listener({ how, values });
    else if (hearing.early.length < MOST_EARLY) hearing.early.push({ how, values });
  }
  const logError = view.console.error;
  view.console.error = (...values) => {
    hear("logged", ...values);
    logError(...values);
  };
  view.addEventListener("error", (event) => "message" in event && hear("Uncaught", event.error ?? event.message));
  view.addEventListener("unhandledrejection", (event) => hear("Unhandled rejection:", event.reason));
  return hearing;
}

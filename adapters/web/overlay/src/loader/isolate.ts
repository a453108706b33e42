// Keeps the overlay's events from the page, whose focus traps, shortcuts and outside-click handlers would act on them.

import { listenEverywhere } from "../windows";

/** Pages catch these on their way down. So they are stopped at the window, and a copy goes straight to the overlay. */
const COPIED = [
  "pointerdown",
  "pointermove",
  "pointerup",
  "pointercancel",
  "click",
  "keydown",
  "keyup",
  "focus",
  "blur",
  "focusin",
  "focusout",
];
/** These are stopped at the window too, and the overlay has no use for them. */
const DROPPED = [
  "mousedown",
  "mousemove",
  "mouseup",
  "mouseover",
  "mouseout",
  "pointerover",
  "pointerout",
  "dblclick",
  "auxclick",
  "contextmenu",
  "keypress",
  "touchstart",
  "touchmove",
  "touchend",
];
/** A copy of these would lose its data or slow the page's scrolling, so they are stopped on their way up. */
const CONTAINED = [
  "wheel",
  "input",
  "beforeinput",
  "paste",
  "copy",
  "cut",
  "dragenter",
  "dragover",
  "dragleave",
  "drop",
];
export const POINTER_LEFT = ["mouseout", "mouseleave", "pointerout", "pointerleave"];
const GUARDED = [...POINTER_LEFT, "pointerdown", "focus", "focusin", "blur", "focusout", "keydown", "keyup"];
const KEY_FIELDS = ["key", "code", "keyCode", "repeat", "isComposing", "altKey", "ctrlKey", "metaKey", "shiftKey"];

/**
 * A guard sees the pointer leave or press, the focus move, and each key, before the page or its frames do.
 * It may stop the event.
 */
export type Guard = (event: Event) => void;

export function isolateEvents(root: ShadowRoot, guards: Set<Guard>) {
  const { host } = root;
  const onWindow = (types: string[], listener: (event: Event) => void) =>
    types.forEach((type) => addEventListener(type, listener, true));
  const isOurs = (event: Event) => event.composedPath().includes(host);
  const comesToUs = (event: Event) => (event as FocusEvent).relatedTarget === host;

  listenEverywhere(GUARDED, (event) => guards.forEach((guard) => guard(event)));
  onWindow(COPIED, (event) => {
    if (!isOurs(event)) return;
    event.stopImmediatePropagation();
    const [target] = event.composedPath();
    // A box is ticked before its click is sent, and a copy would undo that. Its change event stays in the shadow root.
    if (event.type === "click" && /^(radio|checkbox)$/.test((target as HTMLInputElement).type)) return;
    if (target !== host) deliverCopy(event, target); // a copy sent to the host would come back to the window
  });
  onWindow(DROPPED, (event) => {
    if (isOurs(event)) event.stopImmediatePropagation();
  });
  // A focus trap would take the focus back, and a menu would close before it could be picked.
  onWindow(["blur", "focusout"], (event) => {
    if (comesToUs(event)) event.stopImmediatePropagation();
  });
  for (const type of CONTAINED) root.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
}

/** The browser's own shortcuts still work. */
export function swallow(event: Event) {
  event.stopImmediatePropagation();
  if (!(event as KeyboardEvent).ctrlKey && !(event as KeyboardEvent).metaKey) event.preventDefault();
}

export function deliverCopy(event: Event, target: EventTarget) {
  const proceed = target.dispatchEvent(copyOf(event));
  // A copied click presses its button by itself, and the original would press it again.
  if (!proceed || event.type === "click") event.preventDefault();
}

/**
 * A copy is not composed, so it stays inside its shadow root. Firefox makes every KeyboardEvent composed, so a key's
 * copy is a plain event.
 */
function copyOf(event: Event): Event {
  const fields = new Proxy(event, { get: (original, name) => name !== "composed" && original[name as keyof Event] });
  if (!("key" in event)) return new (event.constructor as typeof Event)(event.type, fields);
  const keyFields = KEY_FIELDS.map((name) => [name, (event as any)[name]]);
  return Object.assign(new Event(event.type, fields), Object.fromEntries(keyFields));
}

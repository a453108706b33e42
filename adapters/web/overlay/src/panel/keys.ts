// Sees to it that no key which is meant for the overlay reaches the page.

import { deliverCopy, swallow } from "../loader/isolate";
import { isPointing } from "./menus";
import type { Model } from "./model";

/** A menu that is let go takes the focus back to its button within this time. */
const MENU_CLOSING_MS = 1500;

/** Safari sends the key that ends a composition after its end, with this code. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

export function guardKeys(model: Model) {
  keepFocus(model);
  keepWholePresses(model);
}

/** While a prompt is being made, only the user can take the focus away: by a press on the page, or by Tab. */
function keepFocus(model: Model) {
  const { overlay, view, draft, evidence } = model;
  const { root, guards, raise } = overlay.host;
  /** The overlay's element that is to have the keys. */
  let owner: HTMLElement | undefined;
  let pointing = false;
  let letGoAt = -Infinity;

  function follow() {
    if (pointing && !isPointing(model)) letGoAt = performance.now();
    pointing = isPointing(model);
    if (!view.snapshot.open && !view.snapshot.picking) owner = undefined;
  }
  view.subscribe(follow);
  evidence.subscribe(follow);
  const isWriting = () =>
    view.snapshot.open && (draft.snapshot.text !== "" || performance.now() < letGoAt + MENU_CLOSING_MS);

  function takeBack() {
    if (!owner) return;
    owner.focus({ preventScroll: true });
    if (root.activeElement) return;
    raise(); // a modal dialog has opened, or the element has gone
    root.querySelector<HTMLElement>(view.snapshot.picking ? ".sheet" : "textarea")?.focus({ preventScroll: true });
  }

  root.addEventListener(
    "focusin",
    ({ target }) => {
      owner = target as HTMLElement;
    },
    true,
  );
  // A press in a frame shows only so.
  addEventListener("blur", () => {
    if (document.activeElement?.localName === "iframe") owner = undefined;
  });
  guards.add((event) => {
    const { type, key } = event as KeyboardEvent;
    if (event.composedPath().includes(root.host)) {
      if (type === "keydown")
        owner = key === "Tab" && !view.snapshot.picking ? undefined : (root.activeElement as HTMLElement);
      return;
    }
    if (event.target === window || !/^(pointerdown|focus|focusin|keydown)$/.test(type)) return;
    if (type === "pointerdown" || !(pointing || isWriting())) owner = undefined;
    if (!owner || (type === "keydown" && !event.isTrusted)) return;
    event.stopImmediatePropagation();
    if (type !== "keydown") return queueMicrotask(takeBack);
    takeBack();
    if (root.activeElement) deliverCopy(event, root.activeElement);
  });
}

/** A key that went down in the overlay stays its own, when it repeats and comes up after the panel has closed. */
function keepWholePresses({ overlay: { host } }: Model) {
  const down = new Set<string>();
  host.guards.add((event) => {
    const { type, code, repeat } = event as KeyboardEvent;
    if (type !== "keydown" && type !== "keyup") return;
    const ours = event.composedPath().includes(host.root.host);
    if (!ours && down.has(code) && (repeat || type === "keyup")) swallow(event);
    if (type === "keydown" && ours) down.add(code);
    else if (!repeat) down.delete(code);
  });
}

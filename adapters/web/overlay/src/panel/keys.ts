// Sees to it that no key which is meant for the overlay reaches the page.

import { isForeignFrame } from "../capture/elements";
import { deliverCopy, swallow } from "../loader/isolate";
import { focusedElement } from "../tree";
import type { Model } from "./model";

/** Safari sends the key that ends a composition after its end, with this code. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

export function guardKeys(model: Model) {
  keepFocus(model);
  keepWholePresses(model);
}

/** Once the overlay has the focus, only the user can take it away: by a press on the page, or by Tab. */
function keepFocus({ overlay, view }: Model) {
  const { root, guards, raise } = overlay.host;
  /** The overlay's element that is to have the keys. */
  let owner: HTMLElement | undefined;
  const isShown = () => view.snapshot.open || view.snapshot.picking;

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
  // A press in another origin's frame shows only so.
  addEventListener("blur", () => {
    if (isForeignFrame(focusedElement() ?? root.host)) owner = undefined;
  });
  guards.add((event) => {
    const { type, key } = event as KeyboardEvent;
    if (event.composedPath().includes(root.host)) {
      if (type === "keydown")
        owner = key === "Tab" && !view.snapshot.picking ? undefined : (root.activeElement as HTMLElement);
      return;
    }
    // A frame is not told where its focus goes. Its menus would close as picking starts.
    if (view.snapshot.picking && /^(blur|focusout)$/.test(type)) event.stopImmediatePropagation();
    if (!(event.target as Node).nodeType || !/^(pointerdown|focus|focusin|keydown)$/.test(type)) return;
    if (type === "pointerdown" || !isShown()) owner = undefined;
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

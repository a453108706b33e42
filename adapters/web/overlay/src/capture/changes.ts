// Tells whether the page may look different from a picture of it. Taking another takes too long to do for nothing.

import { HOST_TAG } from "../tree";
import type { View } from "../windows";

const EVENTS = [
  "pointerdown",
  "input",
  "scroll",
  "resize",
  "load",
  "toggle",
  "transitionend",
  "animationend",
  "pagehide",
];
const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };

const isOurs = (target: EventTarget) => (target as Element).localName === HOST_TAG;
const stateOf = (field: Element) => `${(field as HTMLInputElement).value} ${(field as HTMLInputElement).checked}`;

export class ChangeWatch {
  #ended = new AbortController();
  #observer = new MutationObserver((changes) => changes.every(({ target }) => isOurs(target)) || this.end());
  /** A script sets a field's value with no event. */
  #fields = new Map<Element, string>();

  /** Watches a window, of which these elements are in the picture. */
  add(view: View, shown: Set<Element>) {
    if (this.#ended.signal.aborted) return;
    const notice = (event: Event) => event.composedPath().some(isOurs) || this.end();
    const watch = (root: EventTarget) =>
      EVENTS.forEach((type) => root.addEventListener(type, notice, { capture: true, signal: this.#ended.signal }));
    watch(view);
    watch(view.document); // an image's load does not reach the window
    this.#observer.observe(view.document, EVERY_CHANGE);
    for (const element of shown) {
      if (element.matches("canvas, video")) return this.end(); // their pixels change with no sign
      if (element.matches("input, textarea, select")) this.#fields.set(element, stateOf(element));
      if (!element.shadowRoot) continue;
      watch(element.shadowRoot);
      this.#observer.observe(element.shadowRoot, EVERY_CHANGE);
    }
  }

  get changed(): boolean {
    return this.#ended.signal.aborted || [...this.#fields].some(([field, state]) => stateOf(field) !== state);
  }

  /** From then on, the page counts as changed. */
  end() {
    this.#ended.abort();
    this.#observer.disconnect();
    this.#fields.clear();
  }
}

// Records what the user does in this tab, through its loads. Of typing it records the field, and never a value or a key.

import { addressWithoutCode, listen, notify, watchTab } from "../../../client/src/internal";
import type { Origin } from "../locate/origin";
import { quickOrigin } from "../locate/quick";
import { CONTROL, nameOf } from "../names";
import { recall, remember } from "../shared";
import { closest, focusedElement, HOST_TAG } from "../tree";
import { listenEverywhere } from "../windows";
import type { Secrets } from "./secrets";

/** `text` names the element, the address or the problem. Only passwords are masked in it so far. */
export type Step = Origin & {
  kind: "clicked" | "typed in" | "changed" | "submitted" | "opened" | "error" | "request";
  text: string;
  /** When it last happened. */
  at: number;
  count: number;
  /** Something has been typed before it, and may since have got into an address. */
  afterTyping?: boolean;
};

const KEPT_ACTIONS = 20;
const KEPT_PROBLEMS = 10;

export const isProblem = ({ kind }: Step) => kind === "error" || kind === "request";

export class Steps {
  /** Oldest first. */
  list: Step[] = [];
  /** The element of each step of this load. */
  elements = new WeakMap<Step, Element>();
  /** The fields that have been typed in since the page was loaded, which outlive their steps. */
  typedIn = new Set<Element>();
  #listeners = new Set<() => void>();
  #address = "";

  /** They are stored only between two loads, so a click writes nothing, and a duplicated tab starts with none. */
  constructor(private secrets: Secrets) {
    const restore = () => {
      this.list = JSON.parse(recall("steps") ?? "[]");
      remember("steps", "");
      this.#address = "";
      this.#noteAddress();
    };
    restore();
    addEventListener("pageshow", ({ persisted }) => persisted && restore());
    addEventListener("pagehide", () => remember("steps", JSON.stringify(this.masked())));
    watchTab(() => this.#noteAddress());
    this.#watchUser();
  }

  onChange = (listener: () => void) => listen(this.#listeners, listener);

  /** Masks the passwords, which takes too long to do at each click. It returns the list. */
  masked(): Step[] {
    const mask = this.secrets.passwordMasker();
    for (const step of this.list) step.text = mask(step.text);
    return this.list;
  }

  set(list: Step[]) {
    const actions = list.filter((step) => !isProblem(step));
    const recent = list.slice(list.indexOf(actions.at(-KEPT_ACTIONS - 1)!) + 1);
    const surplus = recent.filter(isProblem).slice(0, -KEPT_PROBLEMS);
    this.list = recent.filter((step) => !surplus.includes(step));
    notify(this.#listeners);
  }

  /** A repeat is counted, but each click is a step of its own. */
  add(news: Omit<Step, "at" | "count">, element?: Element) {
    this.#noteAddress();
    const last = this.list.at(-1);
    const repeats =
      last?.kind === news.kind &&
      last.text === news.text &&
      news.kind !== "clicked" &&
      this.elements.get(last) === element;
    const afterTyping = last?.afterTyping || this.typedIn.size > 0;
    const step = { ...news, at: Date.now(), count: repeats ? last.count + 1 : 1, afterTyping };
    if (element) this.elements.set(step, element);
    this.set([...(repeats ? this.list.slice(0, -1) : this.list), step]);
  }

  #noteAddress() {
    const address = addressWithoutCode();
    if (this.#address === address) return;
    this.#address = address;
    this.add({ kind: "opened", text: this.#address });
  }

  /** A click is taken from its press, since a menu that opens on the press leaves the click no target. */
  #watchUser() {
    let pressed: Step | undefined;
    listenEverywhere(
      ["pointerdown", "pointercancel", "click", "beforeinput", "input", "submit"],
      (event: PointerEvent) => {
        const { type, button, detail } = event;
        const path = event.composedPath() as Element[];
        const [target] = path;
        if (!target.matches || path.some(({ localName }) => localName === HOST_TAG)) return;
        if (type === "pointercancel") {
          this.set(this.list.filter((step) => step !== pressed)); // the press began a scroll
        } else if (type === "submit") {
          this.#act("submitted", target);
        } else if (type.endsWith("input")) {
          // A rich text editor may make the edit itself, and then there is only the event before it.
          if (target.matches("[type=checkbox],[type=radio]")) return;
          const typed = target.matches(":read-write:not([type=range])");
          if (typed || target.matches("[type=file]")) this.typedIn.add(target);
          this.#act(typed ? "typed in" : "changed", target);
        } else if (type === "click" ? !detail && target === focusedElement() : !button) {
          const control = closest(target, (element) => element.matches(CONTROL)) ?? target;
          this.#act("clicked", (control.localName === "label" && (control as HTMLLabelElement).control) || control);
          pressed = this.list.at(-1);
        }
      },
    );
  }

  #act(kind: Step["kind"], element: Element) {
    this.add({ kind, text: labelOf(element), ...quickOrigin(element) }, element);
  }
}

/** Such as `<input type="email" name="to"> "Recipient"`. */
export function labelOf(element: Element): string {
  const attributes = ["role", "type", "name"].map((name) => {
    const value = element.getAttribute(name);
    return value ? ` ${name}=${JSON.stringify(value)}` : "";
  });
  // A form, or the page itself, is not named by all that it holds.
  const name = element.matches("form,body,html") ? element.ariaLabel : nameOf(element);
  return `<${element.localName}${attributes.join("")}>${name ? ` ${JSON.stringify(name)}` : ""}`;
}

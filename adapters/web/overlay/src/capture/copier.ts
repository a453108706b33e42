// Steers the library as it copies the page: what it leaves out, and what each copy gets once it is made.

import { MASK, type Secrets } from "../loader/secrets";
import { HOST_TAG } from "../tree";
import { countCounters, type Counted } from "./counters";
import { BLANK } from "./gaps";
import type { Plan } from "./plan";
import { needsStill } from "./media";
import { restoreState } from "./restore";

/** An element that is being copied, with the number of its children so far, and those of them that are made here. */
type Open = { original: Element; children: number; standIns: Map<number, Node> };

/** These are drawn as text. */
const SHOWN_ATTRIBUTES = ["value", "placeholder", "alt", "label"];

export class Copier {
  #counterRules = "";
  /** Outermost first. The library names an original only when it begins, and its copy only when it has finished. */
  #open: Open[] = [];
  #counters: Map<Element, Counted[]>;
  #maskPasswords: (text: string) => string;

  constructor(
    page: Element,
    private plan: Plan,
    private stills: Map<Element, string>,
    private secrets: Secrets,
  ) {
    this.#counters = countCounters(page, plan.shown);
    this.#maskPasswords = secrets.passwordMasker(plan.shown);
    this.#enter(page);
  }

  /** Reports whether the library is to copy a node. */
  begin(node: Node): boolean {
    const parent = this.#open.at(-1)!;
    if (node.nodeType !== Node.ELEMENT_NODE) {
      parent.children++;
      return true;
    }
    const element = node as Element;
    if (this.plan.omitted.has(element) || element.localName === HOST_TAG || element.localName === "head") return false;
    const standIn = this.plan.spacers.get(element) ?? this.#standInFor(element);
    if (standIn) parent.standIns.set(parent.children, standIn);
    else this.#enter(element);
    parent.children++;
    return !standIn;
  }

  finish(node: Node) {
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const copy = node as HTMLElement;
    const { original, standIns } = this.#open.pop()!;
    for (const [index, standIn] of standIns) copy.insertBefore(standIn, copy.childNodes[index] ?? null);
    if (original.localName === "textarea") copy.textContent = (original as HTMLTextAreaElement).value;
    if (original.localName === "img" && this.#isUndrawn(original as HTMLImageElement)) {
      Object.assign(copy, { srcset: "", src: this.plan.unseen.has(original) ? BLANK : "data:," });
    }
    if (this.plan.unseen.has(original)) copy.style?.removeProperty("background-image");
    this.#mask(original, copy);
    this.#applyPlan(original, copy);
    restoreState(original, copy);
  }

  /** Completes the library's style rules for the copy's pseudo-elements. */
  finishRules(rules: string): string {
    return (rules + this.#counterRules).replace(/(?<=\bcontent: ).*/g, this.#maskPasswords);
  }

  #enter(original: Element) {
    this.#open.push({ original, children: 0, standIns: new Map() });
  }

  /** An image that is out of sight is not fetched, and one that is broken on the page is broken in the picture. */
  #isUndrawn(image: HTMLImageElement): boolean {
    return this.plan.unseen.has(image) || (image.complete && image.naturalWidth === 0);
  }

  /** The library would draw these wrongly, and a textarea's copy cannot be scrolled. */
  #standInFor(element: Element): HTMLElement | undefined {
    const isScrolledText = element.localName === "textarea" && element.scrollTop + Math.abs(element.scrollLeft) > 0;
    if (!isScrolledText && !needsStill(element)) return undefined;
    const standIn = document.createElement(isScrolledText ? "div" : "img");
    const style = getComputedStyle(element);
    for (const name of style) standIn.style.setProperty(name, style.getPropertyValue(name));
    if (isScrolledText) {
      standIn.textContent = this.#maskPasswords((element as HTMLTextAreaElement).value);
      restoreState(element, standIn);
    } else {
      standIn.setAttribute("src", this.stills.get(element) ?? BLANK);
    }
    this.#applyPlan(element, standIn);
    return standIn;
  }

  #applyPlan(original: Element, copy: HTMLElement) {
    Object.assign(copy.style ?? {}, this.plan.styles.get(original));
    for (const [name, value] of Object.entries(this.plan.attributes.get(original) ?? {}))
      copy.setAttribute(name, value);
    for (const { pseudo, css } of this.#counters.get(original) ?? []) {
      const name = `aiui-${this.#counterRules.length}`;
      copy.classList.add(name);
      this.#counterRules += `.${name}${pseudo} { ${css} }\n`;
    }
  }

  #mask(original: Element, copy: HTMLElement) {
    if (this.secrets.isField(original) && original.value) copy.setAttribute("value", MASK);
    for (const name of SHOWN_ATTRIBUTES) {
      if (copy.hasAttribute(name)) copy.setAttribute(name, this.#maskPasswords(copy.getAttribute(name)!));
    }
    copy.normalize(); // a framework may have put one text in several nodes
    for (const child of copy.childNodes) {
      if (child.nodeType === Node.TEXT_NODE) child.nodeValue = this.#maskPasswords(child.nodeValue!);
    }
  }
}

// Keeps the passwords that are typed into the page out of what is captured.

import { listenEverywhere, windows } from "../windows";

export const MASK = "•••";

/** A shorter password would be masked wherever its letters happen to stand. */
const SHORTEST_MASKED = 4;

export class Secrets {
  /**
   * What was last typed into each password field. An error may quote it after the field has been emptied or removed.
   */
  #typed = new Map<Element, string>();

  constructor() {
    listenEverywhere(["input"], (event: Event) => {
      const field = event.composedPath()[0] as Element;
      if (this.isField(field)) this.#typed.set(field, field.value);
    });
  }

  /** A field whose "show password" button is on has the type text, so its past and its other attributes count too. */
  isField(element: Element): element is HTMLInputElement {
    const { localName, type, name, id } = element as HTMLInputElement;
    if (localName !== "input" || /^(button|submit|checkbox|radio)$/.test(type)) return false;
    return (
      this.#typed.has(element) ||
      /passw|pwd|secret|cc-number|cc-csc|one-time-code/i.test(
        [type, name, id, element.getAttribute("autocomplete")].join(" "),
      )
    );
  }

  /**
   * Returns a function that masks what password fields hold or have held, as it is, in JSON and in a URL.
   * It finds the fields of the page and its frames. Those of a shadow root count once they are typed in, or if they are
   * among `others`.
   */
  passwordMasker(others: Iterable<Element> = []): (text: string) => string {
    const filled = [...windows().flatMap(({ document }) => [...document.querySelectorAll("input")]), ...others]
      .filter((field): field is HTMLInputElement => (field as HTMLInputElement).value !== "" && this.isField(field))
      .map((field) => field.value);
    const passwords = [...filled, ...this.#typed.values()].filter((password) => password.length >= SHORTEST_MASKED);
    const spellings = passwords.flatMap((password) => {
      const inForm = new URLSearchParams({ "": password }).toString().slice(1);
      return [password, JSON.stringify(password).slice(1, -1), inForm, inForm.replaceAll("+", "%20")];
    });
    return (text) => spellings.reduce((masked, spelling) => masked.replaceAll(spelling, MASK), text);
  }
}

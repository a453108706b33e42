// What an element is called. This follows the main steps of the accessible name's computation, but it never reads what
// has been typed, and it stops early, since it runs at every click.

import { clip } from "./shared";

export const CONTROL =
  "a[href],button,input,select,textarea,summary,label,[contenteditable],[role=button],[role=link],[role=tab]," +
  "[role^=menuitem],[role=option],[role=checkbox],[role=radio],[role=switch],[role=combobox],[role=slider]";

const LONGEST_NAME = 80;
const MOST_NODES = 100;

export function nameOf(element: Element): string {
  let nodesLeft = MOST_NODES;
  const tidy = (words: string) => words.replace(/\s+/g, " ").trim();
  const wordsIn = (nodes: Iterable<Node | null>): string => {
    let words = "";
    for (const node of nodes) {
      if (nodesLeft-- < 0) break;
      if (node?.nodeType === Node.TEXT_NODE) words += node.nodeValue;
      if (node?.nodeType !== Node.ELEMENT_NODE) continue;
      const inner = node as Element;
      const display = inner.localName === "title" ? "" : getComputedStyle(inner).display;
      if (display === "none" || inner.ariaHidden === "true") continue;
      words += display === "inline" ? wordsOf(inner) : ` ${wordsOf(inner)} `;
    }
    return words;
  };
  const contentOf = (outer: Element) =>
    outer.matches("input,textarea,select,:read-write,[role=textbox]") ? "" : wordsIn(outer.childNodes);
  const wordsOf = (inner: Element) => inner.ariaLabel || inner.getAttribute("alt") || contentOf(inner);
  const joined = (labels: (Element | null)[]) => tidy(labels.map((label) => label && wordsOf(label)).join(" "));

  const root = element.getRootNode() as Document;
  const { value } = element as HTMLInputElement;
  const labels = element.matches(CONTROL) ? (element as HTMLInputElement).labels : null;
  const name =
    joined(
      element
        .getAttribute("aria-labelledby")
        ?.split(" ")
        .map((id) => root.getElementById(id)) ?? [],
    ) ||
    element.ariaLabel ||
    joined([...(labels ?? [])]) ||
    (element.matches("input:is([type=submit],[type=button],[type=reset])") ? value : tidy(wordsOf(element))) ||
    element.getAttribute("title") ||
    element.getAttribute("placeholder");
  return clip(name ?? "", LONGEST_NAME);
}

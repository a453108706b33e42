// CSS counters. The library drops them, and a copy that lacks most of the page could not count anyway.

import { childrenOf } from "../tree";

/** The styles that give a pseudo-element of the copy its text. */
export type Counted = { pseudo: string; css: string };

/** `scope` is the element within which the counter lasts. */
type Counter = { name: string; value: number; scope: Element | undefined };

const PSEUDOS = ["::marker", "::before", "::after"];
const STRING_OR_CALL = /"(?:\\.|[^"\\])*"|counters?\(([^\s,)]+)(?:, ("(?:\\.|[^"\\])*"))?(, [^)]+)?\)/g;

/** It reads the styles of all the page up to the last such element, and only if one of those shown has a counter. */
export function countCounters(page: Element, shown: Set<Element>): Map<Element, Counted[]> {
  const hasCounter = (element: Element) =>
    PSEUDOS.some((pseudo) => /counters?\(/.test(getComputedStyle(element, pseudo).content));
  const waiting = new Set([...shown].filter(hasCounter));
  const found = new Map([...waiting].map((element) => [element, [] as Counted[]]));
  let counters: Counter[] = [];

  function change(style: CSSStyleDeclaration, scope: Element | undefined) {
    const reset = (name: string, value: number) => {
      counters = [...counters.filter((other) => other.name !== name || other.scope !== scope), { name, value, scope }];
      return counters.at(-1)!;
    };
    const innermost = (name: string) => counters.findLast((counter) => counter.name === name) ?? reset(name, 0);
    for (const [name, value] of pairsOf(style.counterReset)) reset(name, value);
    for (const [name, value] of pairsOf(style.counterIncrement)) innermost(name).value += value;
    for (const [name, value] of pairsOf(style.counterSet)) innermost(name).value = value;
  }

  function visitPseudo(element: Element, pseudo: string) {
    if (pseudo === "::marker" && !found.has(element)) return;
    const style = getComputedStyle(element, pseudo);
    if (/^(none|normal)$/.test(style.content)) return;
    change(style, element);
    found.get(element)?.push({ pseudo, css: fixCounters(style.content, counters) });
  }

  function visit(element: Element, parent: Element | undefined) {
    if (waiting.size === 0) return;
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    change(style, parent);
    change(listCounting(element, style), parent);
    visitPseudo(element, "::marker");
    visitPseudo(element, "::before");
    for (const child of childrenOf(element)) visit(child, element);
    visitPseudo(element, "::after");
    counters = counters.filter(({ scope }) => scope !== element);
    waiting.delete(element);
  }

  visit(page, undefined);
  return found;
}

/** Returns how HTML's lists change the counter list-item, which no computed style tells. */
function listCounting(element: Element, { display }: CSSStyleDeclaration) {
  const { start = 1, value } = element as HTMLOListElement & HTMLLIElement;
  return {
    counterReset: element.matches("ol, ul, menu") ? `list-item ${start - 1}` : "",
    counterIncrement: display === "list-item" ? "list-item 1" : "",
    counterSet: element.matches("li[value]") ? `list-item ${value}` : "",
  } as CSSStyleDeclaration;
}

const pairsOf = (list = "") =>
  [...list.matchAll(/(\S+) (-?\d+)/g)].map(([, name, value]) => [name, Number(value)] as const);

/**
 * Each value becomes a counter of the pseudo-element's own, so that the browser still writes it, in whatever numerals.
 */
function fixCounters(content: string, counters: Counter[]): string {
  const resets: string[] = [];
  const fixed = content.replace(STRING_OR_CALL, (all, name, separator, numerals = "") => {
    if (!name) return all;
    const values = counters.filter((counter) => counter.name === name).map(({ value }) => value);
    const calls = (separator && values.length > 0 ? values : [values.at(-1) ?? 0]).map((value) => {
      const own = `aiui${resets.length}`;
      resets.push(`${own} ${value}`);
      return `counter(${own}${numerals})`;
    });
    return calls.join(` ${separator} `);
  });
  return `content: ${fixed} !important; counter-reset: ${resets.join(" ")} !important;`;
}

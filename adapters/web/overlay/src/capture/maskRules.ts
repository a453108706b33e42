// Reads the rules of masking, which are the Go package's. rules.txt says how they are written.

import text from "../../../../../domain/mask/rules.txt";

const entries = [...text.replaceAll("\n  ", "").matchAll(/^([^#\n].*?) = (.*)/gm)];
const values = new Map(entries.map(([, name, value]) => [name, value]));
const compiled = new Map<string, RegExp>();

const expand = (value: string): string => value.replace(/<<(\w+)>>/g, (_, name) => valueOf(name));
export const valueOf = (name: string) => expand(values.get(name)!);

function compile(value: string, flags = ""): RegExp {
  const [, anyCase, source] = /^(\(\?i\))?(.*)/.exec(expand(value))!;
  return new RegExp(source, flags + (anyCase ? "i" : ""));
}

export function rule(name: string): RegExp {
  if (!compiled.has(name)) compiled.set(name, compile(values.get(name)!));
  return compiled.get(name)!;
}

export const is = (name: string, text: string) => rule(name).test(text);

/** Makes a pattern of a list of plain texts. */
export const anyOf = (list: string) => list.replace(/[^\w|]/g, "\\$&");

/** The rules for secrets that are known by what surrounds them. */
export const shapes = entries.flatMap(([, name, value]) => {
  const [, kind, keywords, needed = ""] = /^(around|guess) (.*?)(?: with (.*))?$/.exec(name) ?? [];
  if (!kind) return [];
  return {
    pattern: compile(value, "dg"),
    mustBeRandom: kind === "guess",
    keywords: new RegExp(anyOf(keywords), "i"),
    needed: new RegExp(anyOf(needed)),
  };
});

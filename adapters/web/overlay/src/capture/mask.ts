// Finds the secrets in a log or a URL by their names and their looks, and leaves messages that only talk of one.
// It follows domain/mask, whose rules it reads. testdata/masking.json holds both to the same cases.

import { MASK } from "../loader/secrets";
import { anyOf, is, rule, shapes, valueOf } from "./maskRules";
import { WINDOW, looksRandom, secretAfter, type Span } from "./maskValues";

const PRIVATE_KEY = /(-BEGIN [A-Z ]*PRIVATE KEY-+)((?:\r?\n[\w+/=]+$)+|(?:\\[rn]|[\w+/=])+)/gm;
const PREFIX = new RegExp(String.raw`(?<=^|[^\w-]|\\\w)(?:${anyOf(valueOf("prefixes"))})`, "g");
const NAME = /(?<=\\\w|^|[^\w.\\-])(?:(?:api|secret|access|private|license) (?=key\b))?[\w.-]+/gi;
const NAME_KEYWORD = new RegExp(valueOf("nameKeywords"), "i");

export function maskSecrets(text: string): string {
  let previous = "";
  return text
    .replace(PRIVATE_KEY, (_, start, key) => start + key.replace(/.+/g, MASK))
    .replace(/.+/g, (line) => {
      const secrets = [...secretsIn(line), ...secretsContinuing(previous, line)];
      previous = line;
      return hide(line, secrets);
    });
}

function hide(line: string, secrets: Span[]): string {
  let masked = "";
  let done = 0;
  for (const [start, end] of secrets.sort(([a], [b]) => a - b)) {
    if (start >= done) masked += line.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + line.slice(done);
}

/** Finds a value whose name ends the line before it, by reading the two lines as one, less a diff's sign. */
function secretsContinuing(previous: string, line: string): Span[] {
  const lead = `${previous.slice(-WINDOW).trimEnd()} `;
  const rest = line.replace(/^[+-]/, "");
  const isBareWord = /^\s*[^\s"'<]\S*$/.test(rest);
  if (!/^[\s+-]/.test(line) || !is("continuation", rest) || (isBareWord && !is("blockStart", lead))) return [];
  const shift = line.length - rest.length - lead.length;
  return secretsIn(lead + rest)
    .filter(([start]) => start >= lead.length)
    .map(([start, end]) => [start + shift, end + shift]);
}

const secretsIn = (line: string) => [...surroundedIn(line), ...tokensIn(line), ...namedIn(line)];

function* surroundedIn(line: string): Generator<Span> {
  for (const { pattern, mustBeRandom, keywords, needed } of shapes) {
    if (!keywords.test(line) || !needed.test(line)) continue;
    for (const match of line.matchAll(pattern)) {
      const secret = match.indices!.slice(1).find(Boolean)!;
      const value = line.slice(...secret);
      if (!is("noSecret", value) && (!mustBeRandom || looksRandom(value))) yield secret;
    }
  }
}

function* tokensIn(line: string): Generator<Span> {
  for (const { 0: prefix, index } of line.matchAll(PREFIX)) {
    const start = index + prefix.length;
    const dotted = is("dottedPrefix", prefix);
    const body = rule(dotted ? "dottedBody" : "tokenBody").exec(line.slice(start))?.[0];
    if (body && (dotted || is("randomBody", body))) yield [index, start + body.length];
  }
}

function* namedIn(line: string): Generator<Span> {
  let done = 0;
  for (const { 0: name, index } of line.matchAll(NAME)) {
    if (index < done || !NAME_KEYWORD.test(name)) continue;
    const end = index + name.length;
    const secret = secretAfter(line.slice(Math.max(0, index - WINDOW), index), name, line.slice(end));
    if (!secret || secret[0] === secret[1]) continue;
    done = end + secret[1];
    yield [end + secret[0], done];
  }
}

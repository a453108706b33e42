// Decides whether what follows a name is a secret. domain/mask/values.go does the same, and gives the reasons.

import { is, rule } from "./maskRules";

export type Span = [start: number, end: number];

/** How much of the line around a name decides about its value. It keeps the time linear. */
export const WINDOW = 256;
const SHORTEST_VALUE = 6;
const SHORTEST_GUESS = 8;
const SHORTEST_WORD = 12;
const SHORTEST_KEY = 16;
const VALUE_END = /[\s"'`]|[,;&](?:(?:[\w-]{1,255}|[A-Z][\w -]{0,255})[=:]|[\s"'`]|$)|\\[nr]|<\/|]]>/;

type Kind = "parameter" | "maybeSecret" | "keyVariable" | "secret" | "authorization" | "cookie";
type Firmness = "assigned" | "spaced" | "beside";
/** `sign` is the joiner less its spaces and quotes, and `rest` runs from the value's start to the end of the line. */
type Pair = { before: string; name: string; kind: Kind; firmness: Firmness; sign: string; quote: string; rest: string };

/** Returns where the secret is in `rest`, which follows a name. */
export function secretAfter(before: string, name: string, rest: string): Span | undefined {
  const kind = kindOf(name);
  if (!kind) return;
  if (rest[0] === "=" && /(?:[?&#]|&amp;)$/.test(before)) {
    const value = (text: string) => firstWord(/^=([^&# ]*)/.exec(text)![1]);
    const start = value(head(rest));
    const certain = kind !== "parameter" && kind !== "maybeSecret";
    return (certain || isGuess(start)) && !is("noSecret", start) ? [1, 1 + value(rest).length] : undefined;
  }
  const joiner = rule("joiner").exec(head(rest));
  if (kind === "parameter" || !joiner || is("noJoiner", head(rest))) return;
  const arrow = /^=>\s*/.exec(rest.slice(joiner[0].length - 1))?.[0];
  const firmness = arrow || joiner[2] ? "spaced" : joiner[1] ? "assigned" : "beside";
  const sign = arrow ? "=>" : joiner[0].replace(/^[\s"'\\\]]+|[\s"'\\\]]+$/g, "");
  let start = joiner[0].length + (arrow ? arrow.length - 1 : 0);
  const [opening, quote] = rule("opening").exec(head(rest.slice(start))) ?? [rest.startsWith(":[") ? "[" : "", ""];
  start += opening.length;
  const secret = secretOf({ before, name, kind, firmness, sign, quote, rest: rest.slice(start) });
  return secret && [start + secret[0], start + secret[1]];
}

function kindOf(name: string): Kind | undefined {
  const words = wordsOf(name);
  if (name === "PASS" || name === "PWD" || is("notSecretName", words)) return;
  if (words.endsWith("_authorization_")) return "authorization";
  if (/_cookies?_$/.test(words)) return "cookie";
  if (is("secretName", words)) return "secret";
  if (is("factWord", words)) return;
  if (isVariable(name) && is("secretWord", words)) return "secret";
  if (isVariable(name) && words.includes("_key_")) return "keyVariable";
  return is("maybeSecretName", words) ? "maybeSecret" : is("parameterName", words) ? "parameter" : undefined;
}

function secretOf(pair: Pair): Span | undefined {
  const { kind, firmness, sign, quote, rest } = pair;
  if (kind === "authorization") return credentialsOf(pair);
  if (kind === "maybeSecret") return valueIf(pair, (value) => isKey(value) && (firmness !== "beside" || sign === ","));
  if (kind !== "cookie") return valueIf(pair, (value) => isSecret(pair, value));
  if (!firstWord(head(rest)).includes("=") || (firmness === "beside" && !quote)) return valueIf(pair, isGuess);
  return [0, (quote ? valueIn(rest, quote) : rest.split(/["']/, 1)[0]).length];
}

/** An Authorization header keeps its scheme. */
function credentialsOf(pair: Pair): Span | undefined {
  const { firmness, quote, rest } = pair;
  const scheme = firstWord(head(rest));
  const after = rest.slice(scheme.length).trimStart();
  const start = rest.length - after.length;
  const word = firstWord(head(after));
  if (is("listScheme", scheme) || after.startsWith('token="')) {
    return [start, Math.max(start, (quote ? valueIn(rest, quote) : rest).length)];
  }
  if (is("noSecret", word)) return;
  if (is("wordScheme", scheme) || (!looksRandom(scheme) && isGuess(word) && firmness !== "beside")) {
    return [start, start + firstWord(after).length];
  }
  return valueIf(pair, (value) => isSecret(pair, value));
}

function valueIf({ firmness, sign, quote, rest }: Pair, passes: (value: string) => boolean): Span | undefined {
  const text = head(rest);
  const isCall = is("call", text) || (firmness === "spaced" && is("spacedCall", text));
  if (!quote && (/^(?:[(,]|\|\|$|\?\?$)/.test(sign) || isCall)) return;
  const value = valueIn(text, quote);
  if (value.length >= SHORTEST_VALUE && !is("noSecret", value) && passes(value))
    return [0, valueIn(rest, quote).length];
}

function isSecret(pair: Pair, value: string): boolean {
  const { before, name, kind, firmness, sign, quote, rest } = pair;
  const inSentence = sign === ":" && /[a-z] $/i.test(before.slice(-2)) && /^.[a-z]+$/.test(name);
  if (wordsOf(value) === wordsOf(name)) return false;
  if (kind === "keyVariable" && !isGuess(value) && (firmness !== "assigned" || quote)) return false;
  if (firmness === "beside") return isSecretBeside(pair, value);
  if (quote) return looksRandom(value) || (!inSentence && !(value.includes(" ") && is("message", value)));
  if (isCode(pair, value)) return false;
  if (firmness === "assigned" || /\d/.test(value)) return true;
  if (is("plainWord", value) || (inSentence && value.length < SHORTEST_WORD)) return false;
  const isLast = /^\s*(?:$|[#,}])/.test(head(rest).slice(value.length));
  return isVariable(name) || (isLast && (value.length >= SHORTEST_WORD || is("passwordName", wordsOf(name))));
}

function isSecretBeside(pair: Pair, value: string): boolean {
  const { before, name, sign, quote } = pair;
  const isFlag = name.startsWith("-");
  if (isLowerName(value)) return false;
  if (isGuess(value)) {
    return !isCode(pair, value) && (!!quote || isFlag || isVariable(name) || sign === "is" || is("keyShape", value));
  }
  if (!quote) return (isFlag && value.length >= SHORTEST_WORD) || before.endsWith("ENV ");
  const isSetter = sign === "(" && is("setterName", wordsOf(name));
  return (
    !namesSecret(value) && !value.includes(" ") && (isFlag || isSetter || (isVariable(name) && /[a-z]/.test(value)))
  );
}

/** Reports whether a value with no quotes is a variable or a field, as in the source lines of a trace. */
function isCode({ before, name, firmness, sign, quote, rest }: Pair, value: string): boolean {
  if (quote) return false;
  const spaced = firmness === "spaced";
  const after = head(rest).slice(value.length).trimStart();
  const inCall = before.split("(").length > before.split(")").length || after[0] === ")";
  const inCode = inCall || /^[,;]$/.test(after) || (after[0] === "}" && spaced);
  const isName = namesSecret(value);
  if (is("path", value))
    return isName || inCode || (spaced && (sign === "=" || (!looksRandom(value) && !isVariable(name))));
  if (!is("word", value)) return inCode && isLowerName(value);
  const words = wordsOf(value).split("_").length - 2;
  const isCompound = words > 1 && words <= value.length / 3;
  const isAssignment = spaced && sign === "=" && (/\s$/.test(before) || name.startsWith("self.") || isName);
  if (inCode || isAssignment) return isCompound || isName || value.length < SHORTEST_WORD;
  const isSetting = (sign === ":" && !/[A-Z]/.test(value)) || (firmness === "assigned" && isVariable(name));
  return isCompound && isName && !isSetting;
}

function valueIn(text: string, quote: string): string {
  if (!quote) return firstWord(text);
  return new RegExp(String.raw`^(?:(?!${quote.replaceAll("\\", "\\\\")})\\?.)*`).exec(text)![0];
}

/** Returns the value that begins a text, less the brackets and escapes that close around it. */
const firstWord = (text: string) => text.split(VALUE_END, 1)[0].replace(/[)\]}:\\]+$/, "");
/** Writes a name as the rules read it: dbPass and DB-PASS are both _db_pass_. */
const wordsOf = (name: string) => `_${name.slice(-80)}_`.replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, "_").toLowerCase();
const head = (text: string) => text.slice(0, WINDOW);
const namesSecret = (name: string) => ["secret", "keyVariable"].includes(kindOf(name) ?? "");
const isVariable = (name: string) => !/[a-z]/.test(name) && name.includes("_");
const isLowerName = (value: string) => /^[^A-Z\d]+[12]$/.test(value) && namesSecret(value);
const isGuess = (value: string) => value.length >= SHORTEST_GUESS && looksRandom(value);
const isKey = (value: string) =>
  value.length >= SHORTEST_KEY && looksRandom(value) && is("keyShape", value) && is("randomBody", value);
export const looksRandom = (value: string) => !value.includes(" ") && /\d/.test(value) && /[a-z]/i.test(value);

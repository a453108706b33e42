// Finds the secrets in a log or a URL by their names and their looks, and leaves messages that only talk of one.
// The rules are those of `run` and `watch`: testdata/masking.json holds both to them.

import { MASK } from "../loader/secrets";

const SHORTEST_VALUE = 6;
/** The least that is masked where only its look shows a value to be a secret. */
const SHORTEST_GUESS = 8;

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|")})`;

const SECRET_ENDING = new RegExp(
  `${anyOf(`pass(word|wd|phrase) passwordconfirmation secret token credentials?
  (api|access|account|secret|private|signing|encryption|master)key secretkeybase`)}$`,
  "i",
);
const SECRET_WORD = /_(PASS(WORD|WD)?|PWD|SECRET|TOKEN|(API)?KEY)_/;
/** These show that a variable is public, or only tells of a secret, as TOKEN_URL does. */
const FACT_WORD = new RegExp(
  `_${anyOf(`PUBLIC PUBLISHABLE CACHE IDEMPOTENCY PRIMARY FOREIGN SORT PARTITION FILE PATH
  DIR UR[LI] ENDPOINT HOST NAME ID TYPE HEADER PREFIX ALGORITHM TTL TIMEOUT EXPIR(Y|ES|ATION|ED) LENGTH LIMIT ENABLED
  REQUIRED ERROR INVALID MISSING CONFIG`)}_`,
);
const MAYBE_SECRET_PARAMETER = /^(key|code|sig|auth|jwt|pass|pwd|session)$|signature$/i;
/** What programs print for a secret that they lack, which is often the very fault, or in its place. */
const NO_SECRET =
  /^(undefined|null|nil|None|true|false|missing|required|\[(FILTERED|REDACTED)]?|<nil>|•••|\$[A-Z_]*|\$\{.*)$/;

const SIGN = / *(?:=>|:=|(?<= )=(?!=)|:(?!:)) *|=(?!=)/.source;
/** A name, and the sign and any quote that lead to its value. A flag needs no sign. */
const NAMED = new RegExp(String.raw`(?<![\w-])([\w-]{3,})(?:\\?["'])?(?:(${SIGN})|(?<=--[\w-]+) +)(\\"|["'])?`, "g");
const KNOWN_TOKEN = new RegExp(
  String.raw`(?<![\w-])${anyOf(`gh[pousr]_ github_pat_ gl(?:pat|rt|dt)- xox[bpars]- xapp-
  [sr]k_(?:live|test)_ whsec_ sk- AKIA ASIA AIza GOCSPX- npm_ pypi- hf_ dckr_pat_ sntry[su]_ lin_api_ shpat_
  dop_v1_`)}([\w-]{16,})`,
  "g",
);
const WEB_TOKEN = /(?<![\w-])eyJ[\w-]{13,}(\.[\w-]+){1,2}/g;
const URL_PASSWORD = /(:\/\/[^\s/:@]*:)[^\s/?#]+@/g;
const PRIVATE_KEY = /(-BEGIN [A-Z ]*PRIVATE KEY-+)((?:\r?\n[\w+/=]+$)+|(?:\\[rn]|[\w+/=])+)/gm;

export function maskSecrets(text: string): string {
  const unnamed = text
    .replace(PRIVATE_KEY, (_, start, key) => start + key.replace(/.+/g, MASK))
    .replace(URL_PASSWORD, `$1${MASK}@`)
    .replace(WEB_TOKEN, MASK)
    .replace(KNOWN_TOKEN, (token, body) => (isTokenBody(body) ? MASK : token))
    .replace(/\b(bearer +)([\w.~+/=-]{8,})/gi, (all, scheme, word) => (isBearerToken(word) ? scheme + MASK : all));
  return unnamed.replace(/.+/g, maskNamedValues);
}

function maskNamedValues(line: string): string {
  let masked = "";
  let copied = 0;
  for (const { 0: lead, 1: name, 2: sign = " ", 3: quote = "", index } of line.matchAll(NAMED)) {
    const start = index + lead.length;
    if (start <= copied) continue;
    const value = untilQuote(line.slice(start), quote);
    const secret = secretOf({ before: line.slice(0, index), name, sign, quote, value });
    if (!secret) continue;
    const at = start + value.indexOf(secret);
    masked += line.slice(copied, at) + MASK;
    copied = at + secret.length;
  }
  return masked + line.slice(copied);
}

/** The value runs to its closing quote, or else to the end of the line. */
type Pair = { before: string; name: string; sign: string; quote: string; value: string };

/** Returns the part of a pair's value that is a secret, if any is. */
function secretOf(pair: Pair): string | undefined {
  const { before, name, sign, quote, value } = pair;
  if (sign === "=" && /[?&#]$/.test(before.slice(-1))) return parameterSecret(name, firstWord(value).split("#")[0]);
  if (/authorization$/i.test(name)) return credentialsOf(pair);
  if (/cookie$/i.test(name) && firstWord(value).includes("=")) return quote ? value : value.split(/["']/)[0];
  return namesSecret(name) || /cookie$/i.test(name) ? plainSecret(pair) : undefined;
}

function parameterSecret(name: string, value: string): string | undefined {
  const secret = namesSecret(name) || (MAYBE_SECRET_PARAMETER.test(name) && isGuessed(value));
  return secret && !NO_SECRET.test(value) ? value : undefined;
}

/** An Authorization header keeps its scheme. */
function credentialsOf(pair: Pair): string | undefined {
  const [, scheme, rest] = /^[["]*(\S*) *(.*)/.exec(pair.value)!;
  const word = firstWord(rest);
  if (/^(digest|oauth|aws4-hmac-sha256)$/i.test(scheme) || rest.startsWith('token="')) return rest;
  if (NO_SECRET.test(word)) return undefined;
  const known = /^(bearer|basic|token|api-?key|bot|negotiate|ntlm)$/i.test(scheme);
  return known || (!looksRandom(scheme) && isGuessed(word)) ? word : plainSecret(pair);
}

function plainSecret({ before, name, sign, quote, value }: Pair): string | undefined {
  const secret = quote ? value : firstWord(value);
  if (secret.length < SHORTEST_VALUE || NO_SECRET.test(secret) || (!quote && isCode(name, secret))) return undefined;
  const inSentence = sign === ": " && /[a-z] $/i.test(before.slice(-2)) && /^.[a-z]+$/.test(name);
  const assigned = quote ? !inSentence : sign === "=" || (sign === ": " && isCapitals(name));
  return assigned || looksRandom(secret) ? secret : undefined;
}

function namesSecret(name: string): boolean {
  if (SECRET_ENDING.test(name.replace(/[^a-z]/gi, ""))) return true;
  // Alone, PWD is a folder and PASS a test's result.
  return isCapitals(name) && name.includes("_") && SECRET_WORD.test(`_${name}_`) && !FACT_WORD.test(`_${name}_`);
}

/** Reports whether a value with no quotes is an expression, as in the source lines of a trace. */
function isCode(name: string, value: string): boolean {
  if (/^[a-z_.]+$/i.test(value)) return value === name || (value.includes(".") && namesSecret(value));
  return /^[a-z_.]+[([]\D*$/i.test(value);
}

function untilQuote(text: string, quote: string): string {
  if (!quote) return text;
  return new RegExp(String.raw`^(?:(?!${quote.replace("\\", "\\\\")})\\?.)*`).exec(text)![0];
}

/** Returns the value that begins a text, less the brackets and escapes that close around it. */
const firstWord = (text: string) => /^[^\s,;&"'`]*/.exec(text)![0].replace(/[)\]}\\]+$/, "");
const isCapitals = (name: string) => !/[a-z]/.test(name);
const looksRandom = (value: string) => /\d/.test(value) && /[a-z]/i.test(value);
const isGuessed = (value: string) => value.length >= SHORTEST_GUESS && looksRandom(value);
const isBearerToken = (word: string) => looksRandom(word) || (word.length > 15 && !isCode("", word));
/** Tells random text from words, such as those of npm_config_user_agent. */
const isTokenBody = (body: string) =>
  /[^_-]{16}/.test(body) || [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(body));

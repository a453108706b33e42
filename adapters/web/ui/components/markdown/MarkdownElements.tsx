// Draws marked's tokens as elements. No HTML is ever parsed, so none that an answer holds can take effect.

import { characterEntitiesHtml4 } from "character-entities-html4";
import type { MarkedToken, Token, Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { CopyButton } from "../buttons";
import { tokensOf } from "./tokens";

/** A longer text is shown as it is, since parsing it could hold the page up. */
const MAX_PARSED_LENGTH = 200_000;
/** A text that nests more deeply is shown as it is, since it could overflow the stack. */
const MAX_DEPTH = 40;
/** An answer's headings rank below those of the page around it. */
const TOP_HEADING = 2;

export default function MarkdownElements({ text }: { text: string }) {
  const content = useMemo(() => parse(text), [text]);
  return <div class="markdown">{content}</div>;
}

function parse(text: string): ComponentChildren {
  const plain = (
    <p class="plain" dir="auto">
      {text}
    </p>
  );
  if (text.length > MAX_PARSED_LENGTH) return plain;
  try {
    const tokens = tokensOf(text);
    return nestsWithin(tokens, MAX_DEPTH) ? draw(tokens, "auto") : plain;
  } catch {
    return plain; // the lexer overflowed the stack
  }
}

function nestsWithin(tokens: Tokens.Generic[], depth: number): boolean {
  return depth >= 0 && tokens.every((token) => nestsWithin(token.tokens ?? token.items ?? [], depth - 1));
}

/**
 * Only an outermost block gets dir="auto", since the browser skips any child with a direction of its own when it
 * chooses one. For the same reason, a right-to-left sentence can begin with code.
 */
function draw(tokens: Token[], dir?: "auto"): ComponentChildren[] {
  return (tokens as MarkedToken[]).map((token) => drawToken(token, dir));
}

function drawToken(token: MarkedToken, dir?: "auto"): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p dir={dir}>{draw(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.max(token.depth, TOP_HEADING)}`, { dir }, draw(token.tokens));
    case "blockquote":
      return <blockquote dir={dir}>{draw(token.tokens)}</blockquote>;
    case "list":
      return h(token.ordered ? "ol" : "ul", { dir, start: token.ordered ? token.start : undefined }, draw(token.items));
    case "list_item":
      return <li class={token.task ? "task" : undefined}>{draw(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" disabled checked={token.checked} aria-label={token.checked ? "Done" : "To do"} />;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "table":
      return <Table table={token} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{draw(token.tokens)}</strong>;
    case "em":
      return <em>{draw(token.tokens)}</em>;
    case "del":
      return <del>{draw(token.tokens)}</del>;
    case "codespan":
      return <code dir="ltr">{token.text}</code>;
    case "link":
      return token.autolink ? (
        <Link href={token.href}>{token.text}</Link>
      ) : (
        <Link href={decodeEntities(token.href)}>{draw(token.tokens)}</Link>
      );
    case "image":
      return <Link href={decodeEntities(token.href)}>Image: {token.text || token.href}</Link>;
    case "html":
      return token.block ? (
        <p class="plain" dir={dir}>
          {token.text}
        </p>
      ) : (
        token.text
      );
    case "text":
      return token.tokens ? draw(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
}

/** marked leaves named entities to an HTML parser. */
function decodeEntities(text: string): string {
  return text.replace(/&(\w+);/g, (entity, name) =>
    Object.hasOwn(characterEntitiesHtml4, name) ? characterEntitiesHtml4[name] : entity,
  );
}

/**
 * Only a full web or mail address becomes a link. A javascript: URL stays text, and so does a path, which would lead
 * into the page's own server.
 */
function Link({ href, children }: { href: string; children: ComponentChildren }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const DIFF_CLASSES: Record<string, string> = { "+": "added", "-": "removed" };

function CodeBlock({ code, language }: { code: string; language: string }) {
  const content =
    language === "diff" ? code.split(/(?<=\n)/).map((line) => <span class={DIFF_CLASSES[line[0]]}>{line}</span>) : code;
  return (
    <div class="code" dir="ltr">
      <div class="code-bar">
        <span>{language}</span>
        <CopyButton text={code} what="code" />
      </div>
      <pre tabIndex={0}>
        <code>{content}</code>
      </pre>
    </div>
  );
}

/** A cell has no other way to break a line than <br>. Elsewhere that is text, like all HTML. */
function withBreaks(tokens: Tokens.Generic[]): Token[] {
  return tokens.map((token) => {
    if (token.type === "html" && /^<br\s*\/?>$/i.test(token.raw)) return { ...token, type: "br" };
    return token.tokens ? { ...token, tokens: withBreaks(token.tokens) } : token;
  });
}

function Table({ table }: { table: Tokens.Table }) {
  function cell({ header, align, text, tokens }: Tokens.TableCell) {
    // The headings give the table its direction, and a number follows that.
    const dir = !header && /\p{L}/u.test(text) ? "auto" : undefined;
    return h(header ? "th" : "td", { class: align ?? undefined, dir }, draw(withBreaks(tokens)));
  }
  return (
    <div class="table" dir="auto" tabIndex={0}>
      <table>
        <thead>
          <tr>{table.header.map(cell)}</tr>
        </thead>
        <tbody>
          {table.rows.map((row) => (
            <tr>{row.map(cell)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

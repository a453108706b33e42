// Reads Markdown with marked, and departs from it where it misreads what a model writes.

import { Lexer, Tokenizer, type Token, type Tokens } from "marked";
import cjkFriendly from "marked-cjk-friendly";

const CJK = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]/u;
/** The rule for CJK takes quadratic time, so a longer paragraph does without it. */
const MAX_CJK_LENGTH = 5000;
const TAB_STOP = 4;

const cjkEmphasis = cjkFriendly().tokenizer!.emStrong!;

class AnswerTokenizer extends Tokenizer {
  /** It takes two tildes to strike through. One is common in plain text, as in HEAD~1 and ~/src. */
  del(...[rest, paragraph, previous]: Parameters<Tokenizer["del"]>) {
    return rest.startsWith("~~") ? super.del(rest, paragraph, previous) : undefined;
  }

  /** CommonMark wants a space between bold punctuation and the next word, and these scripts have no spaces. */
  emStrong(...[rest, paragraph, previous]: Parameters<Tokenizer["emStrong"]>) {
    const inCjk = rest.startsWith("*") && paragraph.length <= MAX_CJK_LENGTH && CJK.test(paragraph);
    return (inCjk ? cjkEmphasis : super.emStrong).call(this, rest, paragraph, previous) || undefined;
  }
}

export function tokensOf(text: string): Token[] {
  const tokens = new Lexer({ gfm: true, breaks: true, tokenizer: new AnswerTokenizer() }).lex(text);
  if (text.includes("\t")) restoreTabs(codeBlocksIn(tokens), text.split(/\r\n?|\n/));
  return tokens;
}

function codeBlocksIn(tokens: Tokens.Generic[]): Tokens.Generic[] {
  return tokens.flatMap((token) => (token.type === "code" ? token : codeBlocksIn(token.tokens ?? token.items ?? [])));
}

/**
 * In a list, marked turns the tabs that begin a line into spaces. This finds each block's lines as they were written.
 */
function restoreTabs(blocks: Tokens.Generic[], written: string[]) {
  let start = 0;
  for (const block of blocks) {
    const lines: string[] = block.text.split("\n");
    const isAt = (at: number) => lines.every((line, index) => written[at + index]?.endsWith(line.trimStart()));
    while (start < written.length && !isAt(start)) start++;
    if (start >= written.length) return;
    block.text = lines.map((line, index) => withWrittenIndent(line, written[start + index])).join("\n");
    start += lines.length;
  }
}

/** Restores a code line's indent from the line as it was written, without the part that only indents the list. */
function withWrittenIndent(line: string, written: string): string {
  const code = line.trimStart();
  const indent = line.slice(0, line.length - code.length);
  const before = written.slice(0, written.length - code.length).replace(/^.*> ?/, "");
  if (indent.includes("\t") || !before.includes("\t")) return line;
  let column = 0;
  const ends = [...before].map((character) => {
    column += character === "\t" ? TAB_STOP - (column % TAB_STOP) : 1;
    return column;
  });
  return before.slice(ends.filter((end) => end <= column - indent.length).length) + code;
}

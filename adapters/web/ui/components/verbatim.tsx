// Shows text and diffs exactly as they are, so that nothing in them can hide from the reader.

import type { HTMLAttributes } from "preact";
import { useMemo, useState } from "preact/hooks";
import { SIGNS, type DiffLine } from "../state/diff";

/**
 * Matches characters that are invisible, look like a space, or change the direction of the text around them. A plain
 * space, a tab and a line break do not count.
 */
const UNSEEN = /((?:(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;
/** Longer text is drawn only on request, since it could freeze the page. */
export const DRAWN_LENGTH = 100_000;

const nameOf = (character: string) => `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;

export const hasUnseen = (text: string) => UNSEEN.test(text);

/** Shows text, with each invisible character written as its code point. */
export function Visible({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : text.slice(0, DRAWN_LENGTH);
  // split puts the matches at the odd indexes.
  const parts = useMemo(
    () => shown.split(UNSEEN).map((part, index) => (index % 2 ? <mark>{[...part].map(nameOf).join(" ")}</mark> : part)),
    [shown],
  );
  const left = text.length - shown.length;
  return (
    <>
      {parts}
      {left > 0 && (
        <button type="button" class="action rest" onClick={() => setWhole(true)}>
          {left.toLocaleString("en")} more characters are not shown. Show them
        </button>
      )}
    </>
  );
}

type DiffProps = HTMLAttributes<HTMLDivElement> & {
  lines: DiffLine[];
  /** Gives more attributes for the line with this index. */
  lineProps?: (index: number) => HTMLAttributes<HTMLDivElement>;
};

/** Lines wrap, so that a narrow panel hides none of a change. */
export function DiffLines({ lines, lineProps, ...attributes }: DiffProps) {
  return (
    <div class="diff" {...attributes}>
      {lines.map(({ kind, text, number }, index) => (
        <div class={kind} data-number={number} {...lineProps?.(index)}>
          <span class="sign">{SIGNS[kind]}</span>
          <span>
            <Visible text={text} />
          </span>
        </div>
      ))}
    </div>
  );
}

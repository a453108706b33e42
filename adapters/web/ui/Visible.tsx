import { useMemo, useState } from "preact/hooks";

/**
 * Characters that draw nothing, pass for a space, or turn the text around them. A space, a tab and a line break are
 * none.
 */
const UNSEEN = /((?:(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;
/** More is drawn only when it is asked for, since it could hold the page up. */
export const DRAWN_LENGTH = 100_000;

const nameOf = (character: string) => `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;

export const hasUnseen = (text: string) => UNSEEN.test(text);

/** Shows text with nothing hidden in it. */
export function Visible({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : text.slice(0, DRAWN_LENGTH);
  // What split captures lies at the odd places.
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

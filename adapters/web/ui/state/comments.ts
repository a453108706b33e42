// The user's comments on lines of a diff, which gather in the draft.

/** It is stored with the draft, so its fields must keep their meaning. */
export type LineComment = {
  id: string;
  /** The prompt whose diff it is on, and the index of its first line in that file's diff. */
  promptId: string;
  start: number;
  path: string;
  /** A line's number, or a range such as "3-5". */
  numbers: string;
  /** All its lines were removed, so the numbers are those from before the change. */
  removed: boolean;
  /** Each line's text, after its sign. */
  lines: string[];
  note: string;
};

/** Writes a path so that it stays on one line. */
export const pathInPrompt = (path: string) => (/\p{C}/u.test(path) ? JSON.stringify(path) : path);

/** Returns the text of one prompt that has the user's words and all the comments. */
export function withComments(words: string, comments: readonly LineComment[]): string {
  if (comments.length === 0) return words;
  const written = comments.map(({ path, numbers, removed, lines, note }) => {
    const place = `${pathInPrompt(path)}:${numbers}${removed ? " (as numbered before your change)" : ""}`;
    return [`On ${place}: ${note}`.trim(), ...lines.map((line) => `> ${line}`)].join("\n");
  });
  return [words.trim(), "Comments on your changes, each with its lines from the diff:", ...written]
    .filter(Boolean)
    .join("\n\n");
}

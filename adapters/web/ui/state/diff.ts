export type DiffLine = {
  /** A "remark" is about the line before it, and a "gap" lies between two hunks. */
  kind: "added" | "removed" | "same" | "remark" | "gap";
  text: string;
  /** Its place in the file: before the change for a removed line, and otherwise after it. */
  number?: number;
};

export const SIGNS = { added: "+", removed: "-", same: " ", remark: "\\", gap: "" };

export type FileChange = { notes: string[]; lines: DiffLine[] };

/**
 * Parses the server's diff of one file. That may have two entries in git's format, or come from an older history with
 * bare hunks. A changed line can look like a header, so a header runs only from an entry's start to its first hunk.
 */
export function parseDiff(text: string): FileChange {
  const notes: string[] = [];
  const lines: DiffLine[] = [];
  let next: { before: number; after: number } | undefined;
  for (const line of text.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const content = line.slice(1);
    if (hunk) {
      if (lines.length > 0) lines.push({ kind: "gap", text: "" });
      next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    } else if (line.startsWith("diff --git ")) next = undefined;
    else if (line[0] === "#") notes.push(content);
    else if (!next) continue;
    else if (line[0] === "-") lines.push({ kind: "removed", text: content, number: next.before++ });
    else if (line[0] === "+") lines.push({ kind: "added", text: content, number: next.after++ });
    else if (line[0] === "\\") lines.push({ kind: "remark", text: content.trim() });
    else if (line[0] === " ") {
      lines.push({ kind: "same", text: content, number: next.after++ });
      next.before++;
    }
  }
  return { notes, lines: withoutCommonReturns(lines) };
}

/** Carriage returns stay in view only where the lines differ in them. */
function withoutCommonReturns(lines: DiffLine[]): DiffLine[] {
  const ended = lines.filter(({ number }, index) => number !== undefined && lines[index + 1]?.kind !== "remark");
  if (!ended.every(({ text }) => text.endsWith("\r"))) return lines;
  return lines.map((line) => ({ ...line, text: line.text.replace(/\r$/, "") }));
}

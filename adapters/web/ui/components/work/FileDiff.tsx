import { useEffect, useState } from "preact/hooks";
import { diff, messageOf, type ChangedFile, type ServerOptions } from "../../../client/src/internal";
import { counted, sentence } from "../../words";
import { Action, reveal } from "../buttons";
import { DiffLines, type DiffLine } from "../verbatim";

type Parsed = { notes: string[]; lines: DiffLine[] };

/** Drawing more lines at once could freeze the page. */
const LINES_AT_A_TIME = 400;

/** One file's diff. It is fetched anew as the file changes further. */
export default function FileDiff(props: { promptId: string; server: ServerOptions; file: ChangedFile }) {
  const { promptId, server, file } = props;
  const { path, added, removed } = file;
  const [fetched, setFetched] = useState<Parsed | string>();
  const [tries, setTries] = useState(0);
  const [drawn, setDrawn] = useState(LINES_AT_A_TIME);
  useEffect(() => {
    let wanted = true;
    void diff(promptId, { ...server, file: path })
      .then(parse, messageOf)
      .then((got) => wanted && setFetched(got));
    return () => {
      wanted = false;
    };
  }, [added ?? file, removed, tries]); // a file with no line counts is fetched at each update of its prompt

  if (fetched === undefined) return <p class="detail">Loading…</p>;
  if (typeof fetched === "string") {
    const retry = <Action onAct={() => setTries(tries + 1)}>Try again</Action>;
    return (
      <p class="detail" role="alert">
        {sentence(`The diff could not be loaded: ${fetched}`)} {retry}
      </p>
    );
  }
  const { notes, lines } = fetched;
  return (
    <div ref={reveal}>
      {lines.length > 0 && <DiffLines lines={lines.slice(0, drawn)} />}
      {lines.length > drawn && (
        <button type="button" class="action" aria-expanded={false} onClick={() => setDrawn(drawn + LINES_AT_A_TIME)}>
          Show more of the {counted(lines.length - drawn, "line")} left
        </button>
      )}
      {notes.map((note) => (
        <p class="detail">{sentence(note)}</p>
      ))}
      {lines.length + notes.length === 0 && <p class="detail">Claude Code reported no changed lines for it.</p>}
    </div>
  );
}

/** Parses one file's diff. Only lines before the first hunk are its header, since a changed line can look like one. */
function parse(text: string): Parsed {
  const notes: string[] = [];
  const lines: DiffLine[] = [];
  let next: { before: number; after: number } | undefined;
  for (const line of text.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const content = line.slice(1).replace(/\r$/, "");
    if (hunk) {
      if (next) lines.push({ kind: "gap", text: "" });
      next = { before: Number(hunk[1]), after: Number(hunk[2]) };
    } else if (line[0] === "#") notes.push(content);
    else if (!next) continue;
    else if (line[0] === "-") lines.push({ kind: "removed", text: content, number: next.before++ });
    else if (line[0] === "+") lines.push({ kind: "added", text: content, number: next.after++ });
    else if (line[0] === "\\") lines.push({ kind: "remark", text: content.trim() });
    else if (line[0] === " ") {
      lines.push({ kind: "same", text: content, number: next.after++ });
      next.before++;
    }
  }
  return { notes, lines };
}

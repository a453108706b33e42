import { useEffect, useState } from "preact/hooks";
import { diff, messageOf, type ChangedFile, type ServerOptions } from "../../client/src/internal";
import { Action } from "../buttons";
import { DiffLines, type DiffLine } from "../DiffLines";
import { counted, sentence } from "../words";
import { reveal } from "./reveal";

type Parsed = { notes: string[]; lines: DiffLine[] };

/** More at once could hold the page up. */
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
  }, [added ?? file, removed, tries]); // with no counts, any news of the prompt may be a change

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

/** Reads one file's diff. Its header is what comes before the first hunk, as a changed line may look like one. */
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

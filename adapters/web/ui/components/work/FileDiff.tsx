import { useEffect, useState } from "preact/hooks";
import {
  diff,
  messageOf,
  type ChangedFile,
  type Entry,
  type ServerOptions,
  type Step,
} from "../../../client/src/internal";
import { parseDiff, type FileChange } from "../../state/diff";
import type { Draft } from "../../state/draft";
import { counted, sentence } from "../../words";
import { Action, reveal } from "../buttons";
import { ReviewLines } from "./ReviewLines";

/** Drawing more lines at once could freeze the page. */
const LINES_AT_A_TIME = 400;

const hasEnded = ({ state }: Step) => state !== "running";

type DiffProps = { entry: Entry; server: ServerOptions; draft: Draft; file: ChangedFile };

/** One file's diff. It is fetched anew as the file changes further. */
export default function FileDiff({ entry, server, draft, file }: DiffProps) {
  const { id: promptId, work } = entry;
  const { path, added, removed } = file;
  const [fetched, setFetched] = useState<FileChange | string>();
  const [tries, setTries] = useState(0);
  const [drawn, setDrawn] = useState(LINES_AT_A_TIME);
  useEffect(() => {
    let wanted = true;
    void diff(promptId, { ...server, file: path })
      .then(parseDiff, messageOf)
      .then((got) => wanted && setFetched(got));
    return () => {
      wanted = false;
    };
    // A further edit of a changed line leaves the counts as they were, so the end of any step may have changed the diff.
  }, [added, removed, work?.steps.findLast(hasEnded)?.index, work?.steps.filter(hasEnded).length, tries]);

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
      {lines.length > 0 && <ReviewLines lines={lines.slice(0, drawn)} promptId={promptId} path={path} draft={draft} />}
      {lines.length > drawn && (
        <button type="button" class="action" aria-expanded={false} onClick={() => setDrawn(drawn + LINES_AT_A_TIME)}>
          Show more of the {counted(lines.length - drawn, "line")} left
        </button>
      )}
      {notes.map((note) => (
        <p class="detail">{sentence(note)}</p>
      ))}
      {lines.length + notes.length === 0 && <p class="detail">There are no changed lines to show.</p>}
    </div>
  );
}

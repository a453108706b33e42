import { diffLines } from "diff";
import { useMemo } from "preact/hooks";
import { DiffLines, DRAWN_LENGTH, Visible } from "../verbatim";
import { parseDiff, type DiffLine } from "../../state/diff";
import { counted, sentence } from "../../words";

type Input = Record<string, unknown>;
type Edit = Input & { old_string: string; new_string: string };

/** What matters most comes first, so that no other field can push it out of view. */
const FIRST = ["command", "file_path", "url"];
/** Past this many changed lines, a diff costs too much, and all the old lines are shown as replaced. */
const MAX_EDIT_LINES = 1000;

const isEdit = (value: any): value is Edit =>
  typeof value?.old_string === "string" && typeof value.new_string === "string";

/** `diff` is the server's, for a Write over a file that is there. */
type InputProps = { input: Input; shownApart?: string[]; diff?: string };

/** Shows every field of a tool's input, known or not, except those that the caller shows itself. */
export function ToolInput({ input, shownApart = [], diff }: InputProps) {
  const asDiff = isEdit(input) && input.old_string.length + input.new_string.length <= DRAWN_LENGTH;
  const skipped = asDiff ? [...shownApart, "old_string", "new_string"] : shownApart;
  const names = Object.keys(input).filter((name) => !skipped.includes(name));
  const field = (name: string) => <Field name={name} value={input[name]} />;
  return (
    <>
      {FIRST.filter((name) => names.includes(name)).map(field)}
      {asDiff && (
        <div class="field">
          <p class="detail">change</p>
          <Diff before={input.old_string} after={input.new_string} />
        </div>
      )}
      {diff && <Overwrite diff={diff} />}
      {names.filter((name) => !FIRST.includes(name)).map(field)}
    </>
  );
}

function Field({ name, value }: { name: string; value: unknown }) {
  if (name === "edits" && Array.isArray(value) && value.length > 0 && value.every(isEdit))
    return (
      <>
        {value.map((edit) => (
          <ToolInput input={edit} />
        ))}
      </>
    );
  return (
    <div class="field">
      <p class="detail">
        <Visible text={name} />
      </p>
      <pre class={name === "command" ? "command" : undefined}>
        <Visible text={typeof value === "string" ? value : JSON.stringify(value, null, 2)} />
      </pre>
    </div>
  );
}

/** The diff may be masked or cut, so the whole new content is still shown after it. */
function Overwrite({ diff }: { diff: string }) {
  const { notes, lines } = useMemo(() => parseDiff(diff), [diff]);
  const left = lines.length - MAX_EDIT_LINES;
  return (
    <div class="field">
      <p class="detail">change to the file that is there</p>
      <DiffLines lines={lines.slice(0, MAX_EDIT_LINES)} />
      {left > 0 && <p class="detail">The change goes on for {counted(left, "more line")}.</p>}
      {notes.map((note) => (
        <p class="detail">{sentence(note)}</p>
      ))}
    </div>
  );
}

function Diff({ before, after }: { before: string; after: string }) {
  return <DiffLines lines={useMemo(() => compare(before, after), [before, after])} />;
}

function compare(before: string, after: string): DiffLine[] {
  const replaced = [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const changes = diffLines(before, after, { maxEditLength: MAX_EDIT_LINES }) ?? replaced;
  // An edit usually ends within a line, so a missing line break is pointed out only if the two sides differ in it.
  const endsDiffer = before.endsWith("\n") !== after.endsWith("\n");
  return changes.flatMap(({ value, added, removed }): DiffLine[] => {
    const kind = added ? "added" : removed ? "removed" : "same";
    const lines = value
      .replace(/\n$/, "")
      .split("\n")
      .map((text): DiffLine => ({ kind, text }));
    if (endsDiffer && !value.endsWith("\n")) lines.push({ kind: "remark", text: "No line break at the end" });
    return lines;
  });
}

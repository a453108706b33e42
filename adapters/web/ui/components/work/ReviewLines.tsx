import { useId, useRef, useState } from "preact/hooks";
import { randomId } from "../../../client/src/internal";
import type { LineComment } from "../../state/comments";
import { SIGNS, type DiffLine } from "../../state/diff";
import type { Draft } from "../../state/draft";
import { useStore } from "../../state/store";
import { DiffLines } from "../verbatim";

type ReviewProps = { lines: DiffLine[]; promptId: string; path: string; draft: Draft };
/** The lines that the arrow keys have chosen, by their indexes. */
type Choice = { anchor: number; cursor: number };

const DRAG_PX = 4;
const HINT = "Click a line to comment on it. Shift-click makes a range.";
const KEYS = "Arrow keys choose a line, with Shift a range, and Enter comments.";

const quoted = ({ kind, text }: DiffLine) => (kind === "gap" ? "…" : SIGNS[kind] + text);
const endOf = ({ start, lines }: LineComment) => start + lines.length - 1;

/** A diff whose lines can be commented on. The comments go to the draft, where the user writes their words. */
export function ReviewLines({ lines, promptId, path, draft }: ReviewProps) {
  const id = useId();
  const firstChange = Math.max(
    lines.findIndex(({ kind }) => kind !== "same"),
    0,
  );
  const [{ anchor, cursor }, choose] = useState<Choice>({ anchor: firstChange, cursor: firstChange });
  const mouseDownAt = useRef<{ x: number; y: number } | undefined>(undefined);
  const isLine = (index: number) => lines[index]?.number !== undefined;
  // A further edit may have moved the lines. Such a comment stays in the draft, and is no longer marked here.
  const comments = useStore(draft).comments.filter(
    (comment) =>
      comment.promptId === promptId &&
      comment.path === path &&
      lines
        .slice(comment.start, endOf(comment) + 1)
        .map(quoted)
        .join("\n") === comment.lines.join("\n"),
  );
  const commentOn = (index: number) =>
    comments.findLast((comment) => comment.start <= index && index <= endOf(comment));

  function comment(one: number, other: number, earlier?: LineComment) {
    const start = Math.min(one, other);
    const chosen = lines.slice(start, Math.max(one, other) + 1);
    earlier ??= comments.find((comment) => comment.start === start && comment.lines.length === chosen.length);
    draft.writeComment({ id: randomId(), note: "", ...earlier, promptId, path, start, ...describe(chosen) });
  }

  function onClick(index: number, { shiftKey, clientX, clientY }: MouseEvent) {
    const from = mouseDownAt.current;
    mouseDownAt.current = undefined;
    if (from && Math.hypot(clientX - from.x, clientY - from.y) > DRAG_PX) return; // the user has selected text
    choose({ anchor: index, cursor: index });
    const [latest, own] = [comments.at(-1), commentOn(index)];
    // A touch screen has no Shift, so the line next to a comment that has no words yet joins it.
    const adjoins = latest && !latest.note && (index === latest.start - 1 || index === endOf(latest) + 1);
    if (latest && (shiftKey || adjoins)) comment(index < latest.start ? endOf(latest) : latest.start, index, latest);
    else if (own) draft.writeComment(own);
    else comment(index, index);
  }

  function onKeyDown(event: KeyboardEvent) {
    const targets: Record<string, number> = {
      ArrowDown: lines.findIndex((_, index) => index > cursor && isLine(index)),
      ArrowUp: lines.findLastIndex((_, index) => index < cursor && isLine(index)),
      Home: 0,
      End: lines.findLastIndex((_, index) => isLine(index)),
    };
    const target = targets[event.key];
    if (event.key === "Enter" || event.key === " ") {
      if (isLine(anchor) && isLine(cursor)) comment(anchor, cursor);
    } else if (target === undefined) return;
    else if (target >= 0) {
      choose({ anchor: event.shiftKey ? anchor : target, cursor: target });
      (event.currentTarget as Element).children[target].scrollIntoView({ block: "nearest" });
    }
    event.preventDefault();
  }

  function onPointerDown({ pointerType, clientX, clientY }: PointerEvent) {
    mouseDownAt.current = pointerType === "mouse" ? { x: clientX, y: clientY } : undefined;
  }

  const lineProps = (index: number) => ({
    id: `${id}-${index}`,
    role: "option" as const,
    "aria-disabled": !isLine(index),
    "aria-label": lines[index].kind === "gap" ? "Unchanged lines" : undefined,
    "aria-selected": Math.min(anchor, cursor) <= index && index <= Math.max(anchor, cursor),
    "data-commented": commentOn(index) && "",
    onClick: (event: MouseEvent) => isLine(index) && onClick(index, event),
  });
  return (
    <>
      <DiffLines
        lines={lines}
        lineProps={lineProps}
        role="listbox"
        tabIndex={0}
        aria-label={`The changes to ${path}`}
        aria-description={KEYS}
        aria-multiselectable
        aria-activedescendant={`${id}-${cursor}`}
        onKeyDown={onKeyDown}
        onPointerDown={onPointerDown}
      />
      <p class="detail review-hint">
        <span>{HINT}</span>
        <span>{KEYS}</span>
      </p>
    </>
  );
}

/** The numbers are those of the file as it is after the change, unless all the lines are gone from it. */
function describe(lines: DiffLine[]): Pick<LineComment, "numbers" | "removed" | "lines"> {
  const numbered = lines.filter(({ number }) => number !== undefined);
  const present = numbered.filter(({ kind }) => kind !== "removed");
  const removed = present.length === 0;
  const numbers = (removed ? numbered : present).map(({ number }) => number);
  return { numbers: [...new Set([numbers[0], numbers.at(-1)])].join("-"), removed, lines: lines.map(quoted) };
}

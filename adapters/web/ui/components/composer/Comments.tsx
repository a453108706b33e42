import { useLayoutEffect, useRef } from "preact/hooks";
import type { LineComment } from "../../state/comments";
import type { Draft } from "../../state/draft";
import { actOnce } from "../buttons";
import { Icon } from "../Icon";
import { isEnter } from "../keys";

/** The draft's comments on diffs, as chips in which the user writes their words. */
export function Comments({ draft }: { draft: Draft }) {
  const { comments, commentInFocus } = draft.snapshot;
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    const chip = list.current!.children[comments.findIndex(({ id }) => id === commentInFocus?.id)];
    chip?.querySelector("input")!.focus();
  }, [commentInFocus]);
  return (
    <ul ref={list} class="comments" aria-label="Comments">
      {comments.map((comment) => (
        <Chip key={comment.id} comment={comment} draft={draft} />
      ))}
    </ul>
  );
}

function Chip({ comment, draft }: { comment: LineComment; draft: Draft }) {
  const { path, numbers, lines, note } = comment;
  const place = `${path}:${numbers}`;
  function onKeyDown(event: KeyboardEvent) {
    if (!isEnter(event)) return;
    event.preventDefault(); // more comments may follow, so this sends nothing
    draft.focus();
  }
  return (
    <li>
      <p title={[place, ...lines].join("\n")}>
        <bdi>{place.split("/").at(-1)}</bdi> <code>{lines[0]}</code>
      </p>
      <button
        type="button"
        class="remove"
        aria-label={`Remove the comment on ${place}`}
        onClick={actOnce(() => draft.removeComment(comment))}
      >
        <Icon name="close" />
      </button>
      <input
        aria-label={`Comment on ${place}`}
        placeholder="Your comment"
        value={note}
        onInput={(event) => draft.writeComment({ ...comment, note: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
    </li>
  );
}

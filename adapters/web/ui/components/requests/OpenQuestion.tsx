import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { History } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { useStore } from "../../state/store";
import { byNeed } from "../byNeed";

type QuestionProps = { history: History; draft: Draft; children?: ComponentChildren };

const Requests = byNeed<QuestionProps>(
  () => import("./Requests"),
  ({ children }) => children,
);

/** Shows a question that Claude asks in a prompt's turn, or else the children. The card's code loads with the first one. */
export function OpenQuestion(props: QuestionProps) {
  const { entries } = useStore(props.history);
  // It stays drawn after the question, since it may have to say that an answer came too late.
  const needed = useRef(false);
  needed.current ||= entries.some(({ questions }) => questions);
  return needed.current ? <Requests {...props} /> : <>{props.children}</>;
}

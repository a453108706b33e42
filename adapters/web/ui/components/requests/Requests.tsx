import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { answer, callJSON, Refusal, type Entry, type History, type ServerOptions } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { useStore } from "../../state/store";
import diffCss from "../diff.css";
import { Icon } from "../Icon";
import markdownCss from "../markdown/markdown.css";
import { withStyles } from "../styles";
import { Card } from "./Card";
import { QUESTION_TOOL, type Request, type Verdict } from "./request";
import css from "./requests.css";

/** The server may first ask Claude Code whether its terminal has answered. */
const TIMEOUT_MS = 15_000;

const styled = withStyles(markdownCss, diffCss, css);

type RequestsProps = {
  history: History;
  draft: Draft;
  /** The list of /approvals, if this page may see it. */
  approvals?: Request[];
  /** These are shown while nothing waits. */
  children?: ComponentChildren;
};

/** A question keeps its key, and so its card, when /approvals turns out to list it too. */
const keyOf = ({ id, promptId, input }: Request) => (promptId ? `${promptId} ${JSON.stringify(input.questions)}` : id!);

/** Shows the oldest of the permission requests and the prompts' questions as a card. */
export default function Requests({ history, draft, approvals = [], children }: RequestsProps) {
  const waiting = withQuestions(approvals, useStore(history).entries);
  // The lists may still have a request that has been decided, so those are noted for as long.
  const [over, setOver] = useState<string[]>([]);
  const [tooLateFor, setTooLateFor] = useState<string>();
  const keys = waiting.map(keyOf);
  useEffect(() => {
    if (over.some((key) => !keys.includes(key))) setOver(over.filter((key) => keys.includes(key)));
  });
  const open = waiting.filter((request) => !over.includes(keyOf(request)));

  /** It rejects if the request may still be open. */
  async function decide(request: Request, verdict: Verdict) {
    setTooLateFor(undefined);
    try {
      await send(request, verdict, history.server);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== (request.id ? 404 : 409)) throw error;
      setTooLateFor(request.tool === QUESTION_TOOL ? "to the question" : `about ${request.tool}`);
    }
    setOver((known) => [...known, keyOf(request)]);
    if (matchMedia("(pointer: fine)").matches) draft.focus(); // a phone would open its keyboard
  }

  return (
    <>
      <span ref={styled} hidden />
      {tooLateFor && (
        <p class="problem warning banner too-late" role="alert">
          <Icon name="warning" />
          <span>
            Your answer {tooLateFor} was not used: the request had been answered elsewhere, or its turn had ended.
          </span>
          <button type="button" class="action" onClick={() => setTooLateFor(undefined)}>
            Dismiss
          </button>
        </p>
      )}
      {open.length > 0 ? (
        <Card
          key={keyOf(open[0])}
          request={open[0]}
          count={open.length}
          onVerdict={(verdict) => decide(open[0], verdict)}
        />
      ) : (
        children
      )}
    </>
  );
}

/** Adds the prompts' questions. Under --approvals the same one is in both lists, and is shown once. */
function withQuestions(approvals: Request[], entries: readonly Entry[]): Request[] {
  const asked = entries.flatMap(({ id, questions }): Request[] =>
    questions ? [{ promptId: id, tool: QUESTION_TOOL, input: { questions } }] : [],
  );
  return [...approvals, ...asked.filter(({ promptId }) => !approvals.some((other) => other.promptId === promptId))];
}

function send({ id, promptId }: Request, verdict: Verdict, server: ServerOptions): Promise<unknown> {
  if (!id) return answer(promptId!, ("answers" in verdict && verdict.answers) || {}, server);
  const init = { method: "POST", body: JSON.stringify(verdict) };
  return callJSON(server, `/approvals/${encodeURIComponent(id)}`, TIMEOUT_MS, init);
}

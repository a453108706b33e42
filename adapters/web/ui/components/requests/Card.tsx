import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../client/src/internal";
import { sentence } from "../../words";
import { passFocusOn } from "../buttons";
import { Icon } from "../Icon";
import { Visible } from "../verbatim";
import { Plan, planIn } from "./Plan";
import { answersTo, Questions, questionsIn, type Choices } from "./Questions";
import type { Request, Rule, Verdict } from "./request";
import { useSteady } from "./steady";
import { ToolInput } from "./ToolInput";

type CardProps = {
  request: Request;
  /** How many requests wait, this one included. */
  count: number;
  onVerdict: (verdict: Verdict) => Promise<void>;
};

/** One request. It never takes the focus, so no key meant for the composer reaches it. */
export function Card({ request, count, onVerdict }: CardProps) {
  const { id, tool, input, subagent, remember, diff } = request;
  const questions = questionsIn(request);
  const plan = planIn(request);
  const [choices, setChoices] = useState<Choices>({});
  const [reason, setReason] = useState("");
  const [problem, setProblem] = useState("");
  const sending = useRef(false);
  const buttons = useRef<HTMLFormElement>(null);
  const { steady, guard } = useSteady(buttons);

  async function send(verdict: Verdict) {
    if (sending.current) return;
    sending.current = true;
    await onVerdict(verdict).catch((error) =>
      setProblem(sentence(`The request still seems to wait: ${messageOf(error)}`)),
    );
    sending.current = false;
  }
  function allow() {
    const answers = questions && answersTo(questions, choices);
    if (questions && !answers) setProblem("Give each question an answer.");
    else void send({ behavior: "allow", answers });
  }
  const allowForSession = () => void send({ behavior: "allow", remember: true });
  const deny = () => void send({ behavior: "deny", message: reason.trim() || undefined });

  const asker = subagent ? "A subagent" : "Claude";
  const { wish, yes, shownApart } = questions
    ? { wish: "has a question", yes: "Answer", shownApart: ["questions"] }
    : plan
      ? { wish: "has a plan", yes: "Allow the plan", shownApart: ["plan"] }
      : {
          wish: (
            <>
              asks to use <Visible text={tool} />
            </>
          ),
          yes: "Allow once",
          shownApart: [],
        };
  const rules = questions ? [] : (remember ?? []);
  return (
    <section ref={passFocusOn} class="approval" aria-label="Request from Claude">
      <div class="title" role="alert">
        <Icon name="warning" />
        <h2>
          {asker} {wish}
        </h2>
        {count > 1 && <span class="detail">1 of {count}</span>}
      </div>
      <Scrolling what="request">
        {questions && <Questions questions={questions} choices={choices} onChange={setChoices} onEnter={allow} />}
        {plan && <Plan text={plan} />}
        <ToolInput input={input} shownApart={shownApart} diff={diff} />
      </Scrolling>
      {rules.length > 0 && (
        <Scrolling what="rule">
          <Rules rules={rules} />
        </Scrolling>
      )}
      {rules.some(({ toolName }) => toolName === "Edit") && (
        <p class="detail">
          That is every edit of those files. It also allows a shell's redirects into them, as in <code>&gt; file</code>.
        </p>
      )}
      {problem && (
        <p class="problem error" role="alert">
          {problem}
        </p>
      )}
      <form ref={buttons} class="verdicts" onSubmit={(event) => event.preventDefault()}>
        {id && (
          <>
            <input
              aria-label="Reason to deny"
              placeholder="Reason to deny (optional)"
              value={reason}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
            <button aria-disabled={!steady} onClick={guard(deny)}>
              Deny
            </button>
          </>
        )}
        {rules.length > 0 && (
          <button type="button" aria-disabled={!steady} onClick={guard(allowForSession)}>
            Allow for this session
          </button>
        )}
        <button type="button" class="allow" aria-disabled={!steady} onClick={guard(allow)}>
          {yes}
        </button>
      </form>
    </section>
  );
}

/** Writes each rule as Claude Code's settings do. */
function Rules({ rules }: { rules: Rule[] }) {
  return (
    <div class="field">
      <p class="detail">If you allow it for this session, Claude Code stops asking about</p>
      {rules.map(({ toolName, ruleContent }) => (
        <pre class="rule">
          <Visible text={ruleContent ? `${toolName}(${ruleContent})` : `every use of ${toolName}`} />
        </pre>
      ))}
    </div>
  );
}

/** A scrolling box that warns when some of its content is out of view, since the scroll bar may be hidden. */
function Scrolling({ what, children }: { what: "request" | "rule"; children: ComponentChildren }) {
  const view = useRef<HTMLDivElement>(null);
  const [cut, setCut] = useState(false);
  useLayoutEffect(() => {
    const box = view.current!;
    const resizes = new ResizeObserver(() => setCut(box.scrollHeight > box.clientHeight + 1));
    resizes.observe(box);
    resizes.observe(box.firstElementChild!);
    return () => resizes.disconnect();
  }, []);
  return (
    <>
      <div ref={view} class="input" data-shows={what} tabIndex={0} role="group" aria-label={`The whole ${what}`}>
        <div>{children}</div>
      </div>
      {cut && (
        <p class="cut">
          <Icon name="down" />
          Not all of it fits here. Scroll to read the whole {what}.
        </p>
      )}
    </>
  );
}

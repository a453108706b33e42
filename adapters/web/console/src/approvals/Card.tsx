import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../client/src/errors";
import { Icon, sentence } from "../../../ui";
import { answersTo, Questions, questionsIn, type Choices } from "./Questions";
import type { Request, Verdict } from "./requests";
import { useSteady } from "./steady";
import { ToolInput } from "./ToolInput";
import { Visible } from "./Visible";

type CardProps = { request: Request; /** How many wait, this one included. */ count: number; onVerdict: (verdict: Verdict) => Promise<void> };

/** One request. It never takes the focus, so no key meant for the composer reaches it. */
export function Card({ request, count, onVerdict }: CardProps) {
  const { tool, input, subagent } = request;
  const questions = questionsIn(request);
  const [choices, setChoices] = useState<Choices>({});
  const [reason, setReason] = useState("");
  const [problem, setProblem] = useState("");
  const sending = useRef(false);
  const buttons = useRef<HTMLFormElement>(null);
  const { steady, guard } = useSteady(buttons);

  async function send(verdict: Verdict) {
    if (sending.current) return;
    sending.current = true;
    await onVerdict(verdict).catch((error) => setProblem(sentence(`The request still seems to wait: ${messageOf(error)}`)));
    sending.current = false;
  }
  function allow() {
    const answers = questions && answersTo(questions, choices);
    if (questions && !answers) setProblem("Give each question an answer.");
    else void send({ behavior: "allow", answers });
  }
  const deny = () => void send({ behavior: "deny", message: reason.trim() || undefined });

  const asker = subagent ? "A subagent" : "Claude";
  return (
    <section class="approval" aria-label="Request from Claude">
      <div class="title" role="alert">
        <Icon name="warning" />
        <h2>{questions ? `${asker} has a question` : <>{asker} asks to use <Visible text={tool} /></>}</h2>
        {count > 1 && <span class="detail">1 of {count}</span>}
      </div>
      <Scrolling>
        {questions && <Questions questions={questions} choices={choices} onChange={setChoices} />}
        <ToolInput input={input} shownApart={questions ? ["questions"] : []} />
      </Scrolling>
      {problem && <p class="problem error" role="alert">{problem}</p>}
      <form ref={buttons} class="verdicts" onSubmit={(event) => event.preventDefault()}>
        <input aria-label="Reason to deny" placeholder="Reason to deny (optional)" value={reason} onInput={(event) => setReason(event.currentTarget.value)} />
        <button aria-disabled={!steady} onClick={guard(deny)}>Deny</button>
        <button type="button" class="allow" aria-disabled={!steady} onClick={guard(allow)}>{questions ? "Answer" : "Allow once"}</button>
      </form>
    </section>
  );
}

/** A box that says so while some of its content is out of view, since a scroll bar may be hidden. */
function Scrolling({ children }: { children: ComponentChildren }) {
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
      <div ref={view} class="input" tabIndex={0} role="group" aria-label="The whole request"><div>{children}</div></div>
      {cut && <p class="cut"><Icon name="down" />Not all of it fits here. Scroll to read the whole request.</p>}
    </>
  );
}

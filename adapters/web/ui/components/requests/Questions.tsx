// The input of the tool AskUserQuestion.

import type { Question } from "../../../client/src/internal";
import { isEnter } from "../keys";
import { Visible } from "../verbatim";
import { QUESTION_TOOL, type Request } from "./request";
import { ToolInput } from "./ToolInput";

type Choice = { labels: string[]; other: string };

/** The user's choices, by the index of their question. */
export type Choices = Record<number, Choice | undefined>;

const NO_CHOICE: Choice = { labels: [], other: "" };

const isText = (value: unknown) => typeof value === "string";
const isOption = (value: any) => isText(value?.label) && isText(value.description ?? "");
const isQuestion = (value: any) =>
  isText(value?.question) &&
  isText(value.header ?? "") &&
  Array.isArray(value.options) &&
  value.options.every(isOption);

/** Returns nothing for any other tool, or for questions in a form that is not known. */
export function questionsIn({ tool, input: { questions } }: Request): Question[] | undefined {
  return tool === QUESTION_TOOL && Array.isArray(questions) && questions.every(isQuestion) ? questions : undefined;
}

/** Returns nothing until each question has an answer. */
export function answersTo(questions: Question[], choices: Choices): Record<string, string> | undefined {
  const answers = questions.map(({ question }, index) => {
    const { labels, other } = choices[index] ?? NO_CHOICE;
    return [question, [...labels, other.trim()].filter(Boolean).join(", ")];
  });
  return answers.every(([, answer]) => answer) ? Object.fromEntries(answers) : undefined;
}

/** onEnter is called for Enter in a field for another answer. */
type QuestionsProps = {
  questions: Question[];
  choices: Choices;
  onChange: (choices: Choices) => void;
  onEnter: () => void;
};

export function Questions({ questions, choices, onChange, onEnter }: QuestionsProps) {
  return (
    <>
      {questions.map((question, index) => (
        <QuestionView
          asked={question}
          group={`question-${index}`}
          choice={choices[index] ?? NO_CHOICE}
          onChange={(choice) => onChange({ ...choices, [index]: choice })}
          onEnter={onEnter}
        />
      ))}
    </>
  );
}

type QuestionProps = {
  asked: Question;
  group: string;
  choice: Choice;
  onChange: (choice: Choice) => void;
  onEnter: () => void;
};

function QuestionView({ asked, group, choice, onChange, onEnter }: QuestionProps) {
  const { question, header, multiSelect, options, ...rest } = asked;
  function toggle(label: string) {
    const labels = choice.labels.includes(label)
      ? choice.labels.filter((other) => other !== label)
      : [...choice.labels, label];
    onChange(multiSelect ? { ...choice, labels } : { labels: [label], other: "" });
  }
  return (
    <fieldset>
      <legend>
        {header && (
          <span class="detail">
            <Visible text={header} />
          </span>
        )}
        <Visible text={question} />
      </legend>
      {options.map(({ label, description, ...more }) => (
        <>
          <label>
            <input
              type={multiSelect ? "checkbox" : "radio"}
              name={group}
              checked={choice.labels.includes(label)}
              onChange={() => toggle(label)}
            />
            <span>
              <Visible text={label} />{" "}
              {description && (
                <span class="detail">
                  <Visible text={description} />
                </span>
              )}
            </span>
          </label>
          <ToolInput input={more} />
        </>
      ))}
      <input
        type="text"
        aria-label="Another answer"
        placeholder="Another answer"
        value={choice.other}
        onInput={({ currentTarget }) =>
          onChange({ labels: multiSelect ? choice.labels : [], other: currentTarget.value })
        }
        onKeyDown={(event) => isEnter(event) && onEnter()}
      />
      <ToolInput input={rest} />
    </fieldset>
  );
}

// One prompt in the conversation, whether it is in the history or still in the outbox.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Entry } from "../../../client/src/internal";
import { instructionOf } from "../../state/data";
import { transcriptsOf, writtenText, type StoredFiles } from "../../state/entry";
import type { Outgoing } from "../../state/outbox";
import { hasFailed, stageOf, STAGES } from "../../state/status";
import { sentence, shortTime } from "../../words";
import { Action, CopyButton } from "../buttons";
import { OutgoingFile, SentFile } from "../files";
import { Icon } from "../Icon";
import { Markdown } from "../markdown/Markdown";

type ExchangeProps = {
  entry: Entry;
  /** The sender that is shown as "You". */
  self: Entry["sender"];
  stored?: StoredFiles;
  /** Where the prompt waits, or what Claude does or did for it. */
  work?: ComponentChildren;
  onPutBack?: () => void;
  onShowLog?: () => void;
  /** Buttons to show under the last answer. */
  children?: ComponentChildren;
};

const RECEIPTS = {
  written: {
    icon: "check",
    label: "Sent",
    title: "It is in Claude Code's pipe, which does not prove that it was read",
  },
  seen: { icon: "checks", label: "Seen", title: "Claude Code reported it, or a reply has begun" },
  answered: { icon: "checks", label: "Answered", title: "A final reply exists" },
} as const;

const PENDING = "It has part of this prompt, and gets the rest when it reads again. Do not send it anew.";

/** A prompt from the history, with its status, notes and answers. */
export function Exchange({ entry, self, stored, work, onPutBack, onShowLog, children }: ExchangeProps) {
  const { id, status, unanswered } = entry;
  // Beside "No answer", a receipt would suggest that Claude is still working on the prompt.
  const receipt = status in RECEIPTS && !unanswered ? RECEIPTS[status as keyof typeof RECEIPTS] : undefined;
  const stage = stageOf(entry);
  const title = STAGES[stage];
  const cause = sentence(unanswered ?? "the write failed");
  const showLog = onShowLog && <Action onAct={onShowLog}>Show log</Action>;
  const waysOut = (
    <>
      {onPutBack && <Action onAct={onPutBack}>Put it back in the composer</Action>}
      {showLog}
    </>
  );
  const firstAnswer = entry.replies.findIndex(({ final }) => final);
  return (
    <article class={entry.sender === self ? "exchange own" : "exchange"} data-status={status}>
      <Byline at={entry.at}>
        <Sender entry={entry} self={self} />
      </Byline>
      {entry.files.length > 0 && (
        <ul class="files">
          {entry.files.map((file, index) =>
            stored ? <stored.View promptId={id} index={index} file={file} /> : <SentFile {...file} />,
          )}
        </ul>
      )}
      {transcriptsOf(entry).map((text) => (
        <div class="transcript">
          <p class="detail">Transcript</p>
          <PromptText text={text} />
        </div>
      ))}
      <PromptText text={writtenText(entry)} truncated={entry.truncated} />
      {receipt && (
        <p class="receipt">
          {showLog}
          <span class="status" title={receipt.title}>
            <Icon name={receipt.icon} />
            {receipt.label}
          </span>
        </p>
      )}
      {entry.work?.answers && (
        <dl class="answered-questions">
          {entry.work.answers.map(({ question, answer }) => (
            <>
              <dt>{question}</dt>
              <dd>{answer}</dd>
            </>
          ))}
        </dl>
      )}
      {entry.replies.map(({ text, final }, index) =>
        final ? <Answer text={text} isUpdate={index > firstAnswer} /> : <Note text={text} />,
      )}
      {stage === "stalled" && (
        <Problem severity="warning" title={title} cause={PENDING}>
          {showLog}
        </Problem>
      )}
      {stage === "not-sent" && (
        <Problem severity="error" title={title} cause={cause}>
          {waysOut}
        </Problem>
      )}
      {stage === "unanswered" && (
        <Problem severity="warning" title={title} cause={cause}>
          {waysOut}
        </Problem>
      )}
      {work}
      {children && <div class="actions">{children}</div>}
    </article>
  );
}

function Sender({ entry, self }: Pick<ExchangeProps, "entry" | "self">) {
  const { sender, origin, pageTitle, pageUrl } = entry;
  if (sender === self) return <span class="sender">You</span>;
  if (sender === "console") return <span class="sender">Console</span>;
  if (sender === "script")
    return (
      <span class="sender">
        <Icon name="script" />
        Script
      </span>
    );
  // A page chooses its own title, so the origin, which the browser vouches for, is always shown.
  return (
    <>
      <span class="sender" title={pageUrl}>
        <Icon name="page" />
        <bdi>{pageTitle || "Page"}</bdi>
      </span>
      <span class="origin">{origin?.replace(/^http:\/\//, "")}</span>
    </>
  );
}

const Note = ({ text }: { text: string }) => (
  <div class="note">
    <Markdown text={text} />
  </div>
);

function Answer({ text, isUpdate }: { text: string; isUpdate: boolean }) {
  return (
    <div class="answer">
      <p class="byline">
        <span class="sender">Claude</span>
        {isUpdate && <span>updated answer</span>}
        <CopyButton text={text} what="answer" />
      </p>
      <Markdown text={text} />
    </div>
  );
}

type OutgoingProps = { item: Outgoing; onPutBack: () => void; onDiscard: () => void; onShowLog?: () => void };

/** A prompt that the history does not have: it is on its way, or it failed. */
export function OutgoingExchange({ item, onPutBack, onDiscard, onShowLog }: OutgoingProps) {
  const { state, error = "" } = item;
  const title = STAGES[stageOf(item)];
  const waysOut = (
    <>
      <Action onAct={onPutBack}>Put it back in the composer</Action>
      {onShowLog && <Action onAct={onShowLog}>Show log</Action>}
      <Action onAct={onDiscard}>Discard</Action>
    </>
  );
  return (
    <article class="exchange own" data-status={state}>
      <Byline at={item.at}>
        <span class="sender">You</span>
      </Byline>
      {item.files.length > 0 && (
        <ul class="files">
          {item.files.map((file) => (
            <OutgoingFile file={file} />
          ))}
        </ul>
      )}
      <PromptText text={item.text} />
      {hasFailed(item) ? (
        <Problem severity={state === "not-sent" ? "error" : "warning"} title={title} cause={sentence(error)}>
          {waysOut}
        </Problem>
      ) : (
        <p class="receipt">
          <span class="status">{progress(item)}</span>
        </p>
      )}
    </article>
  );
}

function progress({ state, files, uploadedBytes = 0 }: Outgoing): string {
  if (state === "unstarted") return "Waiting for the prompt before it…";
  if (state === "sent") return "Handed to the server";
  const totalBytes = files.reduce((sum, file) => sum + file.size, 0);
  return uploadedBytes > 0 && uploadedBytes < totalBytes
    ? `Sending… ${Math.floor((100 * uploadedBytes) / totalBytes)}%`
    : "Sending…";
}

const FOLDED_LINES = 10;
const FOLDED_LENGTH = 900;

function Byline({ at, children }: { at: string | number; children: ComponentChildren }) {
  const time = new Date(at);
  return (
    <p class="byline">
      {children}
      <time dateTime={time.toISOString()}>{shortTime(time)}</time>
    </p>
  );
}

/** A prompt's text, as it was written. A long one is folded, and so is a block of data after the words. */
function PromptText({ text, truncated }: { text: string; truncated?: boolean }) {
  const [unfolded, setUnfolded] = useState(false);
  const whole = text.trimEnd();
  if (!whole) return null;
  const words = instructionOf(whole) ?? whole;
  // The text must not be cut within a surrogate pair.
  const start = words
    .slice(0, FOLDED_LENGTH)
    .split("\n", FOLDED_LINES)
    .join("\n")
    .replace(/[\ud800-\udbff]$/, "");
  const long = start.length < whole.length;
  const onlyData = start === words;
  const unfold = onlyData ? "Show the data" : "Show more";
  return (
    <div class="prompt">
      <p>{long && !unfolded ? start.trimEnd() + (onlyData ? "" : " …") : whole}</p>
      {truncated && unfolded && <p class="detail">The history keeps only this much. The whole prompt was longer.</p>}
      {long && (
        <button type="button" class="action" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? "Show less" : unfold}
        </button>
      )}
    </div>
  );
}

type ProblemProps = { severity: "error" | "warning"; title: string; cause: string; children?: ComponentChildren };

/** Says what went wrong with a prompt. The children are buttons for what the user can do about it. */
function Problem({ severity, title, cause, children }: ProblemProps) {
  return (
    <div class={`problem ${severity}`}>
      <Icon name="warning" />
      <div>
        <p>
          <strong>{title}</strong>
        </p>
        <p class="cause">{cause}</p>
        <div class="actions">{children}</div>
      </div>
    </div>
  );
}

// The parts that a prompt has, whether it is in the history or still in the outbox.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { instructionOf } from "./data";
import { Icon } from "./Icon";
import { shortTime } from "./words";

const FOLDED_LINES = 10;
const FOLDED_LENGTH = 900;

export function Byline({ at, children }: { at: string | number; children: ComponentChildren }) {
  const time = new Date(at);
  return (
    <p class="byline">
      {children}
      <time dateTime={time.toISOString()}>{shortTime(time)}</time>
    </p>
  );
}

/** A prompt's text, as it was written. A long one is folded, and so is a block of data after the words. */
export function PromptText({ text, truncated }: { text: string; truncated?: boolean }) {
  const [unfolded, setUnfolded] = useState(false);
  const whole = text.trimEnd();
  if (!whole) return null;
  const words = instructionOf(whole) ?? whole;
  // Not within a surrogate pair.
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

/** Says what went wrong with a prompt. The children are the ways out. */
export function Problem({ severity, title, cause, children }: ProblemProps) {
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

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { sentence, type LogSubject } from "../../ui";
import { useLog, type LogLine } from "./log";

const SHOWN_APART = ["time", "level", "msg", "tag"];
const VALUE_LENGTH = 500;
const AT_END_PX = 40;

/** The live log, or one prompt's lines. Give it a new key for each subject, which clears the filter. */
export function LogPanel({ subject, live, onShowAll }: { subject?: LogSubject; live: boolean; onShowAll: () => void }) {
  const log = useLog(subject, live);
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const lines =
    log?.lines.filter((line) => !wanted || `${line.msg} ${fieldsOf(line)}`.toLowerCase().includes(wanted)) ?? [];

  // The view stays at its end, unless the reader has scrolled back.
  const view = useRef<HTMLDivElement>(null);
  const wasAtEnd =
    !view.current || view.current.scrollHeight - view.current.scrollTop - view.current.clientHeight < AT_END_PX;
  useLayoutEffect(() => {
    if (wasAtEnd) view.current?.scrollTo({ top: view.current.scrollHeight });
  });

  function whyEmpty(): string {
    if (!log) return live ? "Loading…" : "The log can be read when the server is back.";
    if (log.refusal) return sentence(log.refusal);
    return wanted ? "No line matches the filter." : "Nothing has been logged yet.";
  }
  return (
    <>
      {subject ? (
        <p class="log-bar">
          <span>
            {"prompt" in subject ? "Prompt" : "Thread"} <code>{Object.values(subject)[0]}</code>
          </span>
          <button type="button" class="action" onClick={onShowAll}>
            Show all
          </button>
        </p>
      ) : (
        <p class="log-bar">
          <input
            type="search"
            aria-label="Filter the log"
            placeholder="Filter"
            spellcheck={false}
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        </p>
      )}
      <div ref={view} class="log" tabIndex={0} role="group" aria-label="Log lines">
        {lines.length === 0 ? (
          <p class="detail">{whyEmpty()}</p>
        ) : (
          <ol>
            {lines.map((line) => (
              <LineView key={line} line={line} />
            ))}
          </ol>
        )}
      </div>
    </>
  );
}

function LineView({ line }: { line: LogLine }) {
  return useMemo(
    () => (
      <li class={`level-${line.level}`}>
        <time dateTime={line.time} title={line.time}>
          {new Date(line.time).toTimeString().slice(0, 8)}
        </time>
        <span class="message">{line.msg}</span>
        <span class="fields">{fieldsOf(line)}</span>
      </li>
    ),
    [line],
  );
}

function fieldsOf(line: LogLine): string {
  const fields = Object.entries(line).filter(([name]) => !SHOWN_APART.includes(name));
  return fields
    .map(
      ([name, value]) =>
        `${name}=${(typeof value === "string" ? value : JSON.stringify(value)).slice(0, VALUE_LENGTH)}`,
    )
    .join(" ");
}

import type { ComponentChildren, Ref } from "preact";
import { useImperativeHandle, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Entry, History } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { rebuildPrompt, watchEndings, type StoredFiles } from "../../state/entry";
import type { Outbox } from "../../state/outbox";
import { conversationRows, hasFailed, isOutgoing, keyOf, stageOf, STAGES, type Row } from "../../state/status";
import { useStore } from "../../state/store";
import { notKept, sentence } from "../../words";
import { Action, passFocusOn } from "../buttons";
import diffCss from "../diff.css";
import { Icon } from "../Icon";
import { Markdown } from "../markdown/Markdown";
import markdownCss from "../markdown/markdown.css";
import { withStyles } from "../styles";
import { Work } from "../work/Work";
import workCss from "../work/work.css";
import css from "./conversation.css";
import { Exchange, OutgoingExchange } from "./Exchange";
import { useOpening } from "./position";
import { Scroller } from "./scroller";

/** Names a prompt in the server's log. A prompt that was refused has no id, so its thread names it. */
export type LogSubject = { prompt: string } | { thread: string };

/** These must stay the same while the conversation is drawn. */
type Sources = {
  history: History;
  outbox: Outbox;
  /** The draft that "Put it back in the composer" fills. */
  draft: Draft;
  /** The sender that is shown as "You". */
  self: Entry["sender"];
  stored?: StoredFiles;
  onShowLog?: (subject: LogSubject) => void;
  /** Gives the buttons under an answered prompt. */
  actions?: (entry: Entry) => ComponentChildren;
};

export type ConversationControls = {
  /** Scrolls to a prompt that the history has loaded, and gives it the focus. */
  show(id: string): void;
};

type ConversationProps = Sources & { controls?: Ref<ConversationControls>; children?: ComponentChildren };

const ANNOUNCED_LENGTH = 300;

const styled = withStyles(css, markdownCss, diffCss, workCss);

/**
 * The history and the outbox as one list that scrolls. Give it a height. The children are shown while there is no
 * prompt.
 */
export default function Conversation({ children, controls = null, ...sources }: ConversationProps) {
  const { history, outbox } = sources;
  const { entries, loaded, hasOlder, error, connection } = useStore(history);
  const { items } = useStore(outbox);
  const [scroller] = useState(
    () =>
      new Scroller(() => {
        if (!history.snapshot.error) void history.loadOlder();
      }),
  );
  const opened = useOpening(history, scroller);
  const rows = useMemo(() => conversationRows(opened ? entries : [], outbox), [opened, entries, items]);
  const keys = useMemo(() => rows.map(keyOf), [rows]);
  const { following, unread } = useStore(scroller);
  const announcement = useNews(history, outbox, scroller);
  const view = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => scroller.attach(view.current!, list.current!), []);
  useLayoutEffect(() => scroller.drawn());
  useLayoutEffect(() => {
    if (rows.length > 0) void Markdown.load(); // so that the first answer is drawn at once
  }, [rows.length > 0]);
  useImperativeHandle(
    controls,
    () => ({
      show(id) {
        scroller.returnTo({ key: id, inEnding: false, offset: 0 });
        requestAnimationFrame(() => {
          const row = list.current!.querySelector<HTMLElement>(`[data-key="${CSS.escape(id)}"]`);
          row?.focus({ preventScroll: true, focusVisible: true } as FocusOptions);
        });
      },
    }),
    [],
  );

  const cued = entries.findLast(({ id }) => id === unread[0]);
  const jump = (move: () => void) => () => {
    move();
    view.current?.focus({ preventScroll: true }); // the button is about to go
  };
  return (
    <div ref={styled} class="conversation">
      <div ref={view} class="scroller" tabIndex={0} role="region" aria-label="Conversation">
        <p class="older">
          {error ? (
            <>
              The history could not be loaded. {sentence(error)}{" "}
              <Action onAct={() => history.loadOlder()}>Try again</Action>
            </>
          ) : (
            hasOlder && connection === "open" && "Loading earlier prompts…"
          )}
        </p>
        <ol ref={list} class="rows">
          {rows.slice(...scroller.range(keys)).map((row) => (
            <RowView key={keyOf(row)} row={row} sources={sources} />
          ))}
        </ol>
        {loaded && opened && rows.length === 0 && children}
      </div>
      {cued && (
        <button type="button" class="jump news" onClick={jump(() => scroller.show(cued.id))}>
          <Icon name={scroller.isAbove(cued.id) ? "up" : "down"} />
          {cueWords(cued, unread.length)}
        </button>
      )}
      {!cued && !following && (
        <button type="button" class="jump" aria-label="Jump to the latest" onClick={jump(() => scroller.showEnd())}>
          <Icon name="down" />
        </button>
      )}
      <p class="visually-hidden" aria-live="polite">
        {announcement}
      </p>
    </div>
  );
}

function cueWords(first: Entry, count: number): string {
  if (first.unanswered) return "A prompt got no answer";
  return count > 1 ? `${count} new answers` : "New answer";
}

/** Passes new answers and newly sent prompts to the scroller, and returns the latest news for a screen reader. */
function useNews(history: History, outbox: Outbox, scroller: Scroller): string {
  const [announcement, announce] = useState("");
  useLayoutEffect(() => {
    let known = outbox.snapshot.items;
    const stops = [
      watchEndings(history, (entry) => {
        const { id, unanswered, replies } = entry;
        scroller.endingArrived(id);
        announce(
          unanswered
            ? `${STAGES[stageOf(entry)]}: ${unanswered}`
            : `Claude answered: ${replies.at(-1)?.text.slice(0, ANNOUNCED_LENGTH)}`,
        );
      }),
      outbox.subscribe(({ items }) => {
        for (const item of items.filter((other) => !known.includes(other))) {
          if (item.state === "unstarted") scroller.showEnd();
          const what = item.state === "not-sent" ? "Sending failed" : STAGES[stageOf(item)];
          if (hasFailed(item)) announce(`${what}: ${item.error}`);
        }
        known = items;
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }, []);
  return announcement;
}

function RowView({ row, sources }: { row: Row; sources: Sources }) {
  // Preact does not draw the row again while it gets the same element.
  return useMemo(
    () => (
      <li ref={passFocusOn} data-key={keyOf(row)} tabIndex={-1}>
        {drawRow(row, sources)}
      </li>
    ),
    [row],
  );
}

function drawRow(row: Row, { history, outbox, draft, self, stored, onShowLog, actions }: Sources) {
  const showLog = (subject: LogSubject) => onShowLog && (() => onShowLog(subject));
  if (isOutgoing(row)) {
    const putBack = () => {
      if (outbox.take(row.key)) draft.putBack(row.key, row, notKept(row.lostFiles));
    };
    const discard = () => {
      outbox.take(row.key);
      draft.focus();
    };
    return (
      <OutgoingExchange item={row} onPutBack={putBack} onDiscard={discard} onShowLog={showLog({ thread: row.key })} />
    );
  }
  const putBack = async () => {
    const own = outbox.snapshot.items.find(({ promptId }) => promptId === row.id);
    const { prompt, problem } = await rebuildPrompt(row, own, stored);
    draft.putBack(row.id, prompt, problem);
  };
  const work = <Work entry={row} history={history} draft={draft} />;
  return (
    <Exchange
      entry={row}
      self={self}
      stored={stored}
      work={work}
      onPutBack={putBack}
      onShowLog={showLog({ prompt: row.id })}
    >
      {row.status === "answered" && actions?.(row)}
    </Exchange>
  );
}

// Takes a prompt's changes back, and brings them back again.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import {
  messageOf,
  redo,
  Refusal,
  undo,
  type Entry,
  type ServerOptions,
  type Work,
} from "../../../client/src/internal";
import { pathInPrompt } from "../../state/comments";
import type { Draft } from "../../state/draft";
import { mention } from "../../state/entry";
import { sentence } from "../../words";
import { Action, passFocusOn, reveal } from "../buttons";
import { Icon } from "../Icon";
import { Visible } from "../verbatim";

/** What the user must decide or know after pressing the button. */
type Obstacle = { kind: "commands" } | { kind: "partly" | "refused" | "no answer"; cause: string };

const NOT_COVERED = "Ignored files, submodules and commits are not covered.";

type UndoProps = { entry: Entry; work: Work; server: ServerOptions; draft: Draft; children: ComponentChildren };

/** The heading of a list of changed files, with Undo or Redo beside the children, and below it whatever came of that. */
export function Undo({ entry, work, server, draft, children }: UndoProps) {
  const { undone } = work;
  const [busy, setBusy] = useState(false);
  const [obstacle, setObstacle] = useState<Obstacle>();
  const [left, setLeft] = useState<string[]>();
  useLayoutEffect(() => setObstacle(undefined), [undone]); // another tab may have acted
  const byCommand = work.files.filter((file) => file.byCommand && !file.notKept).map(({ path }) => path);

  async function request(partly = false) {
    if (busy) return;
    setBusy(true);
    setObstacle(undefined);
    try {
      setLeft((await (undone ? redo(entry.id, server) : undo(entry.id, { ...server, partly }))).left);
    } catch (error) {
      const kind = error instanceof Refusal ? (error.partly ? "partly" : "refused") : "no answer";
      setObstacle({ kind, cause: sentence(messageOf(error)) });
    }
    setBusy(false);
  }
  const begin = () => (!undone && byCommand.length > 0 ? setObstacle({ kind: "commands" }) : request());

  const verb = undone ? "Redo" : "Undo";
  const askClaude = !undone && (
    <Action onAct={() => draft.putBack(`undo ${entry.id}`, { text: undoPrompt(entry), files: [] })}>Ask to undo</Action>
  );
  const cancel = <Action onAct={() => setObstacle(undefined)}>Cancel</Action>;
  return (
    <div>
      <p class="tally">
        {children}
        <Action onAct={begin} busy={busy}>
          <Icon name={undone ? "redo" : "undo"} />
          {verb}
        </Action>
      </p>
      {obstacle?.kind === "commands" && (
        <Notice key="commands">
          <p>These changed while a command ran. Anything that you saved to them in that time is undone too.</p>
          <Paths paths={byCommand} />
          <p>{NOT_COVERED}</p>
          <div class="actions">
            <Action onAct={() => request()}>Undo these too</Action>
            {cancel}
          </div>
        </Notice>
      )}
      {obstacle && obstacle.kind !== "commands" && (
        <Notice key={obstacle.kind}>
          {obstacle.kind !== "partly" && (
            <strong>
              {verb} {obstacle.kind === "refused" ? "was refused" : "got no answer"}
            </strong>
          )}
          <p class="cause">{obstacle.cause}</p>
          <div class="actions">
            {obstacle.kind === "partly" && <Action onAct={() => request(true)}>Undo what can be undone</Action>}
            {askClaude}
            {cancel}
          </div>
        </Notice>
      )}
      <div aria-live="polite">{undone && <Undone work={work} left={left} />}</div>
    </div>
  );
}

function Notice({ children }: { children: ComponentChildren }) {
  return (
    <div ref={reveal}>
      <div ref={passFocusOn} class="problem warning undo-notice" role="alert">
        {children}
      </div>
    </div>
  );
}

/** Only the tab that asked has the server's list of what was left. Any other goes by the files that have no copy. */
function Undone({ work, left }: { work: Work; left?: string[] }) {
  left ??= work.files.filter(({ notKept }) => notKept).map(({ path }) => path);
  const whole = left.length === 0 && !work.incomplete;
  return (
    <div class="detail undone">
      <p>
        <b>{whole ? "Undone." : "Undone in part."}</b> {work.ranCommands && NOT_COVERED}{" "}
        {left.length > 0 && "These were left as they are, since there is no copy of them:"}
      </p>
      {left.length > 0 && <Paths paths={left} />}
    </div>
  );
}

function Paths({ paths }: { paths: string[] }) {
  return (
    <ul class="paths">
      {paths.map((path) => (
        <li>
          <Visible text={path} />
        </li>
      ))}
    </ul>
  );
}

const QUOTED_CHARACTERS = 120;

/**
 * Returns the text of a prompt that asks Claude to undo an earlier prompt's changes. The earlier one may have come from
 * a page or a webhook, while this one speaks for the user. So it quotes only the start of the instruction, and none of
 * the data.
 */
function undoPrompt(entry: Entry): string {
  const { id, work } = entry;
  const start = mention(entry, QUOTED_CHARACTERS);
  const prompt = start ? `${start} (${id})` : id;
  return [
    `Undo the changes that you made for the prompt ${prompt}, and keep all others. They are in:`,
    ...(work?.files ?? []).map(({ path }) => `- ${pathInPrompt(path)}`),
    ...(work?.incomplete || work?.omittedFiles ? ["That list may lack some of the files that you changed."] : []),
  ].join("\n");
}

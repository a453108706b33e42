import { useMemo } from "preact/hooks";
import type { Entry } from "../../../client/src/internal";
import {
  Action,
  ActivityLine,
  byNeed,
  Composer,
  Icon,
  NoWayAlert,
  OpenQuestion,
  sentence,
  useStore,
  WayLabel,
} from "../../../ui";
import { hasNotes } from "../capture/picks";
import type { PagePrompt } from "./draft";
import { EvidenceList } from "./EvidenceList";
import { isComposing } from "./keys";
import type { Model } from "./model";
import { reread } from "./reread";

/** It loads with the first prompt. */
export const Conversation = byNeed(() => import("../../../ui/components/conversation/Conversation"));

/** It stays in the document while it is not shown, and so keeps its scroll position and any recording. */
export function Panel({ model, shown }: { model: Model; shown: boolean }) {
  const { overlay, server, history, connection, outbox, evidence, draft, view } = model;
  const snapshot = useStore(history);
  const { activity, entries } = snapshot;
  const { items } = useStore(outbox);
  const { problem, consoleUrl } = useStore(connection);
  const { picks } = useStore(evidence);
  const conversation = useMemo(() => {
    const actions = (entry: Entry) => followUpButton(entry, model);
    return <Conversation history={history} outbox={outbox} draft={draft} self="page" actions={actions} />;
  }, []);
  const hasPrompts = entries.length + items.length > 0;
  const placeholder = picks.length > 0 ? "What should change?" : "Ask about this page…";
  const busy = activity.state === "working" || activity.state === "waiting";

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || isComposing(event)) return;
    event.preventDefault(); // or the page's dialog would close too
    view.close();
  }

  return (
    <section
      class="panel docked"
      aria-label="Claude"
      inert={!shown}
      data-empty={!hasPrompts}
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <div class="heading">
        <span class="dot" data-online={!problem && consoleUrl !== undefined} />
        <h2>Claude</h2>
        <WayLabel {...snapshot} />
        {consoleUrl && !problem && (
          <a
            class="tool"
            href={consoleUrl}
            target="_blank"
            rel="noopener"
            aria-label="Open the console"
            title="Open the console"
          >
            <Icon name="external" />
          </a>
        )}
        <button
          type="button"
          class="tool side"
          aria-label="Move to the other side"
          title="Move to the other side"
          onClick={() => view.switchSide()}
        >
          <Icon name="sides" />
        </button>
        <button type="button" class="tool" aria-label="Close" title="Close (Esc)" onClick={() => view.close()}>
          <Icon name="close" />
        </button>
      </div>
      {hasPrompts && conversation}
      <div class="dock">
        {problem && (
          <p class="problem warning" role="alert">
            <Icon name="warning" />
            {sentence(problem)}
          </p>
        )}
        <NoWayAlert {...snapshot} />
        <OpenQuestion history={history} draft={draft}>
          {busy && (
            <ActivityLine activity={activity}>
              <a href={consoleUrl} target="_blank" rel="noopener">
                Open the console
              </a>
            </ActivityLine>
          )}
        </OpenQuestion>
        <EvidenceList evidence={evidence} overlay={overlay} onEdited={() => draft.focus()} />
        <Composer
          draft={draft}
          server={server}
          placeholder={placeholder}
          ready={hasNotes(picks)}
          onSend={(prompt: PagePrompt) => outbox.send(prompt, prompt.meta)}
        >
          <button type="button" class="tool" title="Add a picture of the window" onClick={() => evidence.addPicture()}>
            <Icon name="screen" />
            <span class="label">Add a picture</span>
          </button>
          <button type="button" class="tool" title={`Pick (${overlay.shortcut})`} onClick={() => view.startPicking()}>
            <Icon name="pick" />
            <span class="caption">Pick</span>
          </button>
        </Composer>
      </div>
    </section>
  );
}

function followUpButton({ text, pageUrl }: Entry, { evidence, draft }: Model) {
  const picks = reread(text, pageUrl && URL.canParse(pageUrl) ? new URL(pageUrl).pathname : undefined)?.picks ?? [];
  const followUp = () => {
    evidence.followUp(picks);
    draft.focus();
  };
  return picks.length > 0 && <Action onAct={followUp}>Follow up</Action>;
}

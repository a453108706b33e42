import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { History, Session } from "../../client/src/internal";
import {
  ActivityLine,
  Composer,
  connectionStatus,
  Icon,
  NoWayAlert,
  RecorderButton,
  useStore,
  WayLabel,
  type Draft,
  type LogSubject,
  type Outbox,
} from "../../ui";
import { record } from "../../ui/components/composer/microphone";
import Conversation, { type ConversationControls } from "../../ui/components/conversation/Conversation";
import Requests from "../../ui/components/requests/Requests";
import { Approvals } from "./approvals";
import { CaptureButton } from "./capture";
import { Banner, ConnectionStatus, usePairingEnded } from "./connection";
import { LogPanel } from "./LogPanel";
import { NotifyButton } from "./notifications";
import { PagesPanel } from "./PagesPanel";
import { fetchHealth, server, type Health } from "./routes";
import { SearchPanel } from "./SearchPanel";
import { SessionsPanel, useSessions } from "./SessionsPanel";
import { storedFiles } from "./stored";
import { usePageVisible, useTitle } from "./tab";

type AppProps = { history: History; outbox: Outbox; draft: Draft; session: Session };
type Panel = { name: "Pages" | "Search" | "Sessions" } | { name: "Log"; subject?: LogSubject };

/** As in panels.css. */
const PANEL_COVERS_CONVERSATION = "(width < 860px)";

export function App({ history, outbox, draft, session }: AppProps) {
  const snapshot = useStore(history);
  const { connection, instance, activity, delivery, outage } = snapshot;
  const health = useHealth(instance);
  const pairingEnded = usePairingEnded(instance, health?.approvals);
  const status = connectionStatus({ ...snapshot, outage: connection === "open" ? pairingEnded : outage });
  // A request is still open after a suspension, so its card stays, with whatever the user has entered.
  const mayApprove = health?.approvals && (connection === "open" || outage?.kind === "suspended");
  const visible = usePageVisible();
  // A browser allows a server six connections, so a hidden console holds none for its panels.
  const live = connection === "open" && visible;
  const sessions = useSessions(live);
  const others = sessions.filter(({ current }) => !current);
  // Only beside other sessions does this one need more than its folder's name.
  const name = others.length > 0 ? sessions.find(({ current }) => current)?.name : undefined;
  const project = name ?? health?.cwd.split(/[\\/]/).findLast(Boolean);
  useTitle(history, project, visible);

  const [panel, setPanel] = useState<Panel>();
  const opener = useRef<Element | null>(null);
  function open(next: Panel) {
    opener.current = document.activeElement;
    setPanel(next);
  }
  function close() {
    setPanel(undefined);
    // In a narrow window the opener is hidden until the panel has gone.
    requestAnimationFrame(() => {
      if (opener.current instanceof HTMLElement && opener.current.isConnected)
        opener.current.focus({ preventScroll: true });
      else draft.focus();
    });
  }
  const panelButton = (name: Panel["name"], icon: "page" | "log" | "search" | "sides", mark?: ComponentChildren) => (
    <button
      type="button"
      class="tool"
      aria-expanded={panel?.name === name}
      onClick={() => (panel?.name === name ? close() : open({ name }))}
    >
      <Icon name={icon} />
      <span class="label">{name}</span>
      {mark}
    </button>
  );

  const controls = useRef<ConversationControls>(null);
  function showPrompt(id: string) {
    if (matchMedia(PANEL_COVERS_CONVERSATION).matches) setPanel(undefined);
    controls.current!.show(id);
  }

  // These two follow their own stores, so they need not be drawn again with the rest.
  const conversation = useMemo(
    () => (
      <Conversation
        history={history}
        outbox={outbox}
        draft={draft}
        controls={controls}
        self="console"
        stored={storedFiles}
        onShowLog={(subject) => open({ name: "Log", subject })}
      >
        <Welcome />
      </Conversation>
    ),
    [],
  );
  const composer = useMemo(
    () => (
      <Composer
        draft={draft}
        server={server}
        fileTarget={document.documentElement}
        onSend={(prompt) => outbox.send(prompt)}
      >
        <CaptureButton draft={draft} />
        <RecorderButton
          draft={draft}
          purpose="attachment"
          start={() => record(draft, "attachment", (file) => draft.attach([file]))}
        />
      </Composer>
    ),
    [],
  );

  return (
    <>
      <header>
        <img src="/console/icon.svg" alt="" width="26" height="26" />
        <div class="identity">
          <h1 title={health?.cwd}>{project ?? "aiui console"}</h1>
          <ConnectionStatus status={status}>
            <WayLabel connection={connection} delivery={delivery} />
          </ConnectionStatus>
        </div>
        {others.length > 0 &&
          panelButton(
            "Sessions",
            "sides",
            others.some(({ needsUser }) => needsUser) && (
              <span class="dot needs-user" role="img" aria-label="one needs you" />
            ),
          )}
        {panelButton("Search", "search")}
        <NotifyButton history={history} project={project} visible={visible} draft={draft} />
        {panelButton("Pages", "page")}
        {panelButton("Log", "log")}
      </header>
      <main>
        {conversation}
        <div class="dock">
          <Banner status={status} debug={health?.debug} />
          <NoWayAlert connection={connection} delivery={delivery} />
          {mayApprove ? (
            <Approvals key={instance} history={history} draft={draft} />
          ) : (
            <Requests history={history} draft={draft}>
              {!outage && <ActivityLine activity={activity} />}
            </Requests>
          )}
          {composer}
        </div>
      </main>
      {panel && (
        <SidePanel panel={panel} onClose={close}>
          {panel.name === "Sessions" && <SessionsPanel sessions={sessions} live={connection === "open"} />}
          {panel.name === "Search" && <SearchPanel history={history} onFound={showPrompt} />}
          {panel.name === "Pages" && <PagesPanel session={session} live={live} />}
          {panel.name === "Log" && (
            <LogPanel
              key={JSON.stringify(panel.subject)}
              subject={panel.subject}
              live={live}
              onShowAll={() => setPanel({ name: "Log" })}
            />
          )}
        </SidePanel>
      )}
    </>
  );
}

/** It takes the focus whenever it is opened or shows something else, and Escape closes it. */
function SidePanel({ panel, onClose, children }: { panel: Panel; onClose: () => void; children: ComponentChildren }) {
  const element = useRef<HTMLElement>(null);
  useEffect(
    () => (element.current!.querySelector<HTMLElement>("[role=search] input") ?? element.current!).focus(),
    [panel],
  );
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") onClose();
  };
  return (
    <aside ref={element} aria-label={panel.name} tabIndex={-1} onKeyDown={onKeyDown}>
      <div class="heading">
        <h2>{panel.name}</h2>
        <button type="button" class="tool" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      {children}
    </aside>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <h2>Ask your Claude Code session</h2>
      <p>
        Write below, paste or drop files, or capture the screen. Prompts from this project's pages and scripts appear
        here too.
      </p>
      <p>
        <code>make test | aiui-claude-channel quick "Fix it"</code>
      </p>
    </div>
  );
}

/** Fetches /health once for each run of the server. */
function useHealth(instance: string | undefined): Health | undefined {
  const [health, setHealth] = useState<Health>();
  useEffect(() => {
    if (instance) void fetchHealth().then((fetched) => setHealth((known) => fetched ?? known));
  }, [instance]);
  return health;
}

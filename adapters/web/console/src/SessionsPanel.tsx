import { useEffect, useState } from "preact/hooks";
import { fetchSessions, type SessionState } from "./routes";

const POLL_MS = 2000;

/** Returns the user's sessions, this one among them. They are fetched only while `live`, and the last list stays. */
export function useSessions(live: boolean): SessionState[] {
  const [sessions, setSessions] = useState<SessionState[]>([]);
  useEffect(() => {
    let wanted = live;
    let timer: ReturnType<typeof setTimeout>;
    async function poll() {
      const fetched = await fetchSessions();
      if (!wanted) return;
      if (fetched) setSessions((known) => (JSON.stringify(known) === JSON.stringify(fetched) ? known : fetched));
      timer = setTimeout(poll, POLL_MS);
    }
    if (live) void poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [live]);
  return sessions;
}

/** Lists the sessions, each as a link to its console. */
export function SessionsPanel({ sessions, live }: { sessions: SessionState[]; live: boolean }) {
  return (
    <div class="pages">
      {!live && <p class="detail">This list may be out of date, since there is no connection.</p>}
      <ul>
        {sessions.map((session) => (
          <SessionRow key={session.url} session={session} />
        ))}
      </ul>
    </div>
  );
}

function SessionRow({ session }: { session: SessionState }) {
  const { name, cwd, url, current, branch, working, queued, needsUser } = session;
  const facts = [branch && `on ${branch}`, queued && `${queued} queued`, session.private && "private"].filter(Boolean);
  return (
    <li>
      <span class="title">{current ? <bdi>{name}</bdi> : <a href={url}>{name}</a>}</span>
      {current && <span class="badge">This one</span>}
      {!current && needsUser && <span class="badge needs-user">Needs you</span>}
      {cwd && <span class="detail">{cwd}</span>}
      {facts.length > 0 && <span class="detail">{facts.join(" · ")}</span>}
      {working && (
        <span class="detail">
          Working on <q>{working}</q>
        </span>
      )}
    </li>
  );
}

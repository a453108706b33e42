// The permission requests that wait, which only a paired console may see.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import {
  callJSON,
  howToPair,
  pair,
  Refusal,
  setToken,
  tokenFor,
  type Activity,
  type History,
} from "../../client/src/internal";
import { ActivityLine, sentence, useStore, type Draft } from "../../ui";
import type { Request } from "../../ui/components/requests/request";
import Requests from "../../ui/components/requests/Requests";
import { server } from "./routes";
import { usePageVisible } from "./tab";

/** If this page may not answer requests, `unpaired` says how to pair it. */
type Waiting = { requests: Request[]; unpaired?: string };

const POLL_MS = 2000;
/** The server may first ask Claude Code whether its terminal has answered. */
const TIMEOUT_MS = 15_000;

/** Shows the oldest waiting request or question as a card. If there is none, it shows what Claude is doing. */
export function Approvals({ history, draft }: { history: History; draft: Draft }) {
  const { activity } = useStore(history);
  const { requests, unpaired } = useRequests(activity, usePageVisible());
  return (
    <Requests history={history} draft={draft} approvals={requests}>
      <ActivityLine activity={activity}>
        {unpaired && sentence(`You cannot answer here, since ${unpaired}`)}
      </ActivityLine>
    </Requests>
  );
}

/** The server does not push requests. They are fetched when the activity changes, and polled while Claude is busy. */
function useRequests(activity: Activity, visible: boolean): Waiting {
  const [waiting, setWaiting] = useState<Waiting>({ requests: [] });
  const [polls, setPolls] = useState(0);
  const [fetching, setFetching] = useState(false);
  useLayoutEffect(() => {
    if (!visible) return;
    let wanted = true;
    setFetching(true);
    void fetchRequests().then((fetched) => {
      if (!wanted) return;
      if (fetched) setWaiting(fetched);
      setFetching(false);
    });
    return () => {
      wanted = false;
    };
  }, [activity, visible, polls]);

  const due =
    !fetching &&
    visible &&
    (waiting.requests.length > 0 || activity.state === "working" || activity.state === "waiting");
  useEffect(() => {
    if (!due) return;
    const timer = setTimeout(() => setPolls(polls + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [due, polls]);
  return waiting;
}

/** Resolves with nothing while the server is away. */
async function fetchRequests(): Promise<Waiting | undefined> {
  await pair(server.url);
  const token = tokenFor(server.url);
  if (!token) return { requests: [], unpaired: howToPair(server.url) };
  try {
    return { requests: (await callJSON<{ approvals: Request[] }>(server, "/approvals", TIMEOUT_MS)).approvals };
  } catch (error) {
    if (!(error instanceof Refusal) || (error.status !== 401 && error.status !== 403)) return undefined;
    const unpaired = howToPair(server.url);
    // Each further try would be a refusal in the log. Another tab may have been paired meanwhile.
    if (tokenFor(server.url) === token) setToken(server.url, undefined);
    return { requests: [], unpaired };
  }
}

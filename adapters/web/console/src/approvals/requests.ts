// The permission requests that wait, and the verdicts on them.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { callJSON, howToPair, pair, Refusal, setToken, tokenFor, type Activity } from "../../../client/src/internal";
import { server } from "../routes";

/** One of Claude Code's permission rules. With no content it covers every use of the tool. */
export type Rule = { toolName: string; ruleContent?: string };
export type Request = {
  id: string;
  tool: string;
  input: Record<string, unknown>;
  subagent?: true;
  remember?: Rule[];
  /** What a Write would change in a file that is there. */
  diff?: string;
};
export type Verdict =
  { behavior: "allow"; answers?: Record<string, string>; remember?: true } | { behavior: "deny"; message?: string };

/** If this page may not answer requests, `unpaired` says how to pair it. */
type Waiting = { requests: Request[]; unpaired?: string };

const POLL_MS = 2000;
/** The server may first ask Claude Code whether its terminal has answered. */
const TIMEOUT_MS = 15_000;

export const sendVerdict = (id: string, verdict: Verdict) =>
  callJSON(server, `/approvals/${encodeURIComponent(id)}`, TIMEOUT_MS, {
    method: "POST",
    body: JSON.stringify(verdict),
  });

/** The server does not push requests. They are fetched when the activity changes, and polled while Claude is busy. */
export function useRequests(activity: Activity, visible: boolean): Waiting {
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

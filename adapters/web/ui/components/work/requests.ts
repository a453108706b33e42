// What the user may ask of the server for one prompt: to stop it, to withdraw it, or to send it ahead.

import { useLayoutEffect, useState } from "preact/hooks";
import {
  messageOf,
  Refusal,
  requestStop,
  sendNow,
  type Entry,
  type History,
  type StopResult,
} from "../../../client/src/internal";
import { mention } from "../../state/entry";
import { isStoppable } from "../../state/status";
import { sentence } from "../../words";
import { stopNews, type AskedStop } from "./stopNews";

type Button = "Stop" | "Withdraw" | "Send now";

const QUOTED_CHARACTERS = 50;
const MOVED_AHEAD = "It has moved ahead, and goes as soon as Claude can take it.";

export type Requests = ReturnType<typeof useRequests>;

/** `asking` names the button whose request is under way. `news` says what came of the last one, and may be "". */
export function useRequests(entry: Entry, history: History) {
  const { id, status, waiting, stopping } = entry;
  const stoppable = isStoppable(entry);
  const [asking, setAsking] = useState<Button>();
  const [notice, setNotice] = useState("");
  const [askedStop, setAskedStop] = useState<AskedStop>();
  // A notice is about the prompt as it stood then.
  useLayoutEffect(() => setNotice(""), [status, waiting, stopping, stoppable]);
  // A prompt that is submitted again is no longer the one that was stopped.
  useLayoutEffect(() => {
    if (stoppable) setAskedStop(undefined);
  }, [stoppable]);

  async function ask(button: Button, request: () => Promise<void>) {
    if (asking) return;
    setAsking(button);
    setNotice("");
    try {
      await request();
    } catch (error) {
      // A suspended server may yet read the request.
      const outcome = error instanceof Refusal ? "was refused" : "got no answer";
      setNotice(sentence(`${button} ${outcome}: ${messageOf(error)}`));
    }
    setAsking(undefined);
  }

  async function stop() {
    const result = await requestStop(id, history.server);
    setAskedStop({ ...result, others: mentionOthers(result, history), afterAnswer: status === "answered" });
  }

  async function sendAhead() {
    if ((await sendNow(id, history.server)) === "queued") setNotice(MOVED_AHEAD);
  }

  // The end of a server proves nothing about the turn.
  const known = history.snapshot.current && history.snapshot.instance === entry.instance;
  return {
    asking,
    news: notice || stopNews(entry, known ? askedStop : undefined),
    stop: () => stopping || ask("Stop", stop),
    // The prompt may have left the queue just now. This then stops it, and the news says so.
    withdraw: () => ask("Withdraw", stop),
    sendNow: () => ask("Send now", sendAhead),
  };
}

function mentionOthers({ also = [] }: StopResult, history: History): string[] {
  return also.map((id) => {
    const other = history.snapshot.entries.findLast((entry) => entry.id === id);
    return (other && mention(other, QUOTED_CHARACTERS)) || id;
  });
}

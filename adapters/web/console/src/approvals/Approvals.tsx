import { useState } from "preact/hooks";
import { Refusal, type Activity } from "../../../client/src/internal";
import { ActivityLine, Icon, sentence, type Draft } from "../../../ui";
import { usePageVisible } from "../tab";
import { Card } from "./Card";
import { sendVerdict, useRequests, type Request, type Verdict } from "./requests";

/** Shows the oldest waiting request as a card. If there is none, it shows what Claude is doing. */
export function Approvals({ activity, draft }: { activity: Activity; draft: Draft }) {
  const { requests, unpaired } = useRequests(activity, usePageVisible());
  // The fetched list may still have a request that has been decided, so those are noted here.
  const [over, setOver] = useState<string[]>([]);
  const [tooLateFor, setTooLateFor] = useState<string>();
  const open = requests.filter(({ id }) => !over.includes(id));

  /** It rejects if the request may still be open. */
  async function decide({ id, tool }: Request, verdict: Verdict) {
    setTooLateFor(undefined);
    try {
      await sendVerdict(id, verdict);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 404) throw error;
      setTooLateFor(tool);
    }
    setOver((known) => [...known, id]);
    if (matchMedia("(pointer: fine)").matches) draft.focus(); // a phone would open its keyboard
  }

  return (
    <>
      {tooLateFor && (
        <p class="problem warning banner too-late" role="alert">
          <Icon name="warning" />
          <span>
            Your answer about {tooLateFor} was not used: the request had been answered elsewhere, or its turn had ended.
          </span>
          <button type="button" class="action" onClick={() => setTooLateFor(undefined)}>
            Dismiss
          </button>
        </p>
      )}
      {open.length > 0 ? (
        <Card
          key={open[0].id}
          request={open[0]}
          count={open.length}
          onVerdict={(verdict) => decide(open[0], verdict)}
        />
      ) : (
        <ActivityLine activity={activity}>
          {unpaired && sentence(`You cannot answer here, since ${unpaired}`)}
        </ActivityLine>
      )}
    </>
  );
}

import type { Entry, History } from "../../../client/src/internal";
import { STAGES } from "../../state/status";
import { useStore } from "../../state/store";
import { sentence } from "../../words";
import { Action } from "../buttons";
import { Icon } from "../Icon";
import type { Requests } from "./requests";

/** Shows a queued prompt's place and why it waits, with the buttons that send it ahead or take it back. */
export function Queued({ entry, history, requests }: { entry: Entry; history: History; requests: Requests }) {
  const { position, waiting, instance } = entry;
  // The history also has the prompts of the project's other sessions, which only their own servers can act on.
  const here = instance === useStore(history).instance;
  const busy = requests.asking !== undefined;
  return (
    <div class="queued">
      <p class="place">
        <Icon name="clock" />
        {STAGES.queued}
        {here ? placeWords(position) : " in another session"}
      </p>
      {waiting && <p class="detail">{sentence(waiting)}</p>}
      {here && (
        <div class="actions">
          <Action onAct={requests.sendNow} busy={busy}>
            Send now
          </Action>
          <Action onAct={requests.withdraw} busy={busy}>
            Withdraw
          </Action>
        </div>
      )}
    </div>
  );
}

function placeWords(position: number | undefined): string {
  if (!position) return "";
  return position === 1 ? ", next in line" : `, number ${position} in line`;
}

// How the session takes prompts. Nothing is said without a connection, or before a prompt has shown the way.

import type { HistorySnapshot } from "../../client/src/internal";
import { sentence } from "../words";
import { Icon } from "./Icon";

type Props = Pick<HistorySnapshot, "connection" | "delivery">;

const WAYS = {
  channel: "Prompts are pushed to Claude Code.",
  relay: "Claude Code drops pushes here, so the relay submits each prompt.",
  inbox: "Prompts wait until Claude fetches them.",
};

/** Names a way that works, in a few quiet words. */
export function WayLabel({ connection, delivery: { way } }: Props) {
  if (connection !== "open" || way === "unknown" || way === "none") return null;
  return (
    <span class="way" title={WAYS[way]}>
      via the {way}
    </span>
  );
}

export function NoWayAlert({ connection, delivery: { way, cause = "" } }: Props) {
  if (connection !== "open" || way !== "none") return null;
  return (
    <div class="problem error banner" role="alert">
      <Icon name="warning" />
      <div>
        <p>
          <strong>This session takes no prompts</strong>
        </p>
        <p class="cause">{sentence(cause)}</p>
      </div>
    </div>
  );
}

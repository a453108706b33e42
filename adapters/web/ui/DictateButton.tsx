import { callJSON, type ServerOptions } from "../client/src/internal";
import type { Draft } from "./draft";
import { RecorderButton } from "./recording";

const HEALTH_TIMEOUT_MS = 5000;
const NO_RECOGNISER = 'dictation needs a speech recogniser. To set one up, run "aiui-claude-channel voice"';

type DictateProps = { draft: Draft; server: ServerOptions; field: { current: HTMLTextAreaElement | null } };

export function DictateButton({ draft, server, field }: DictateProps) {
  async function start() {
    // A recogniser can be set up while the server runs, so each press asks.
    const { transcribe } = await callJSON<{ transcribe?: true }>(server, "/health", HEALTH_TIMEOUT_MS);
    if (!transcribe) throw new Error(NO_RECOGNISER);
    const { dictate } = await import("./dictation");
    await dictate(draft, server, field.current!);
  }
  return <RecorderButton draft={draft} purpose="dictation" start={start} />;
}

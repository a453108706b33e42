import { callJSON } from "../client/src/call";
import { messageOf } from "../client/src/errors";
import type { ServerOptions } from "../client/src/server";
import type { Draft } from "./draft";
import { RecorderButton } from "./recording";
import { sentence } from "./words";

const HEALTH_TIMEOUT_MS = 3000;
/** The server gives up after 30 s. */
const TRANSCRIBE_TIMEOUT_MS = 45_000;
const NO_RECOGNISER = 'dictation needs a speech recogniser. To set one up, run "aiui-claude-channel voice"';

type DictateProps = { draft: Draft; server: ServerOptions; /** Returns where in the text the words go. */ caret: () => number | undefined };

/** Records speech, and puts its words in the draft. If there are none to be had, the recording is attached, so that nothing is lost. */
export function DictateButton({ draft, server, caret }: DictateProps) {
  // A recogniser can be set up while the server runs, so each press asks.
  async function check() {
    const { transcribe } = await callJSON<{ transcribe?: true }>(server, "/health", HEALTH_TIMEOUT_MS);
    if (!transcribe) throw new Error(NO_RECOGNISER);
  }

  async function onRecorded(body: File) {
    try {
      const { text } = body.size > 0 ? await callJSON<{ text: string }>(server, "/transcribe", TRANSCRIBE_TIMEOUT_MS, { method: "POST", body }) : { text: "" };
      if (text) draft.insertWords(text, caret());
      else draft.showProblem("No speech was heard.");
    } catch (error) {
      await draft.attach([body]);
      draft.showProblem(`${sentence(messageOf(error))} The recording is attached instead.`);
    }
  }
  return <RecorderButton draft={draft} purpose="dictation" check={check} onRecorded={onRecorded} />;
}

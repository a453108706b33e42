// The composer's buttons that record from a device.

import { useEffect, useRef, useState } from "preact/hooks";
import { callJSON, messageOf, type ServerOptions } from "../../../client/src/internal";
import type { Draft, Recording } from "../../state/draft";
import { useStore } from "../../state/store";
import { actOnce } from "../buttons";
import { Icon } from "../Icon";

const CAUSES: Record<string, string> = {
  NotAllowedError: "permission was not given",
  NotFoundError: "no device was found",
  NotReadableError: "another program is using the device",
};

export const release = (stream: MediaStream) => stream.getTracks().forEach((track) => track.stop());

/**
 * Returns a click handler that ignores clicks while start runs. Disabling the button instead would take the focus from
 * it.
 */
export function useStart(draft: Draft, failure: string, start: () => Promise<void>): (event: MouseEvent) => void {
  const starting = useRef(false);
  return actOnce(async () => {
    if (starting.current) return;
    starting.current = true;
    try {
      draft.showProblem("");
      await start();
    } catch (error) {
      draft.showProblem(`${failure}: ${(error instanceof DOMException && CAUSES[error.name]) || messageOf(error)}.`);
    }
    starting.current = false;
  });
}

type RecorderProps = {
  draft: Draft;
  purpose: Recording["purpose"];
  /** Starts a recording in the draft, or rejects with the reason why it cannot. */
  start: () => Promise<void>;
};

const LOOKS = {
  attachment: { icon: "waveform", label: "Record", title: "Attach a recording", busy: "Attaching…" },
  dictation: { icon: "microphone", label: "Dictate", title: "Speak, and get the words here", busy: "Transcribing…" },
} as const;

/** Starts and stops a recording. It is not drawn where there is no microphone to ask for. */
export function RecorderButton({ draft, purpose, start }: RecorderProps) {
  const { recording } = useStore(draft);
  const record = useStart(draft, "Nothing was recorded", start);
  if (!navigator.mediaDevices?.getUserMedia) return null;

  const { icon, label, title, busy } = LOOKS[purpose];
  if (recording?.purpose !== purpose) {
    return (
      <button type="button" class="tool" title={title} disabled={recording !== undefined} onClick={record}>
        <Icon name={icon} />
        <span class="label">{label}</span>
      </button>
    );
  }
  const { finish, cancel } = recording;
  const thenFocus = (act: () => unknown) =>
    actOnce(() => {
      act();
      draft.focus();
    });
  if (!cancel) {
    return (
      <button type="button" class="tool recording" onClick={thenFocus(finish)}>
        <Icon name="stop" />
        <span>
          Stop <Elapsed />
        </span>
      </button>
    );
  }
  return (
    <p class="tool busy">
      <span class="dot" />
      <span role="status">{busy}</span>
      <Elapsed />
      {purpose === "dictation" && (
        <button type="button" aria-label="Cancel the transcription" title="Cancel" onClick={thenFocus(cancel)}>
          <Icon name="close" />
        </button>
      )}
    </p>
  );
}

function Elapsed() {
  const [startedAt] = useState(Date.now());
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - startedAt) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <span aria-hidden="true">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
    </span>
  );
}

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

// The microphone, and the composer's buttons that ask for a device.

import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../client/src/errors";
import { actOnce } from "./buttons";
import type { Draft, Recording } from "./draft";
import { Icon } from "./Icon";
import { useStore } from "./store";

const CAUSES: Record<string, string> = {
  NotAllowedError: "permission was not given",
  NotFoundError: "no device was found",
  NotReadableError: "another program is using the device",
};

export const release = (stream: MediaStream) => stream.getTracks().forEach((track) => track.stop());

/** Returns a click handler that ignores clicks while start runs. Disabling the button instead would take the focus from it. */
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
  /** Rejects with why there is no use in recording. */
  check?: () => Promise<void>;
  /** Puts what was recorded into the draft. It never rejects. */
  onRecorded: (file: File) => Promise<void>;
};

const LOOKS = {
  attachment: { icon: "waveform", label: "Record", title: "Attach a recording", busy: "Attaching…" },
  dictation: { icon: "microphone", label: "Dictate", title: "Speak, and get the words here", busy: "Transcribing…" },
} as const;

/** Starts and stops a recording. It is not drawn where there is no microphone to ask for. */
export function RecorderButton({ draft, purpose, check, onRecorded }: RecorderProps) {
  const { recording } = useStore(draft);
  const [stopped, setStopped] = useState(false);
  const record = useStart(draft, "Nothing was recorded", async () => {
    await check?.();
    const { stop, file } = await recordAudio();
    if (draft.snapshot.recording) return stop(); // another button was quicker
    const used = file.then(async (recorded) => {
      setStopped(true);
      await onRecorded(recorded);
      draft.setRecording(undefined);
      setStopped(false);
    });
    const finish = () => {
      stop();
      return used;
    };
    draft.setRecording({ purpose, finish });
    draft.focus(); // so that Enter ends it
  });
  if (!navigator.mediaDevices?.getUserMedia) return null;

  const { icon, label, title, busy } = LOOKS[purpose];
  if (recording?.purpose !== purpose) {
    return <button type="button" class="tool" title={title} disabled={recording !== undefined} onClick={record}><Icon name={icon} /><span class="label">{label}</span></button>;
  }
  const stop = () => {
    void recording.finish();
    draft.focus();
  };
  return (
    <button type="button" class={stopped ? "tool busy" : "tool recording"} onClick={actOnce(stop)}>
      <Icon name={stopped ? icon : "stop"} /><span>{stopped ? busy : <>Stop <Elapsed /></>}</span>
    </button>
  );
}

function Elapsed() {
  const [startedAt] = useState(Date.now());
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - startedAt) / 1000)), 1000);
    return () => clearInterval(timer);
  }, []);
  return <span aria-hidden="true">{Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}</span>;
}

/** Records the microphone until it is stopped or unplugged. */
async function recordAudio(): Promise<{ stop(): void; file: Promise<File> }> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const recorder = new MediaRecorder(stream);
  const file = new Promise<File>((resolve) => {
    recorder.addEventListener("dataavailable", ({ data }) => {
      release(stream);
      resolve(new File([data], `recording.${/\/(\w+)/.exec(data.type)?.[1] ?? "webm"}`, { type: data.type }));
    });
  });
  recorder.start();
  return { stop: () => recorder.stop(), file };
}

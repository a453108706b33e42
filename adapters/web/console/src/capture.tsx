// The composer's buttons for the screen and the microphone.

import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../client/src/errors";
import { actOnce, Icon, useStore, type Draft } from "../../ui";
import { captureScreen, recordAudio } from "./media";

const CAUSES: Record<string, string> = {
  NotAllowedError: "permission was not given.",
  NotFoundError: "no device was found.",
  NotReadableError: "another program is using the device.",
};

/** Returns a click handler that ignores clicks while start runs. Disabling the button instead would take the focus from it. */
function useStart(draft: Draft, failure: string, start: () => Promise<void>): () => Promise<void> {
  const starting = useRef(false);
  return async () => {
    if (starting.current) return;
    starting.current = true;
    try {
      draft.showProblem("");
      await start();
    } catch (error) {
      draft.showProblem(`${failure}: ${(error instanceof DOMException && CAUSES[error.name]) || messageOf(error)}`);
    }
    starting.current = false;
  };
}

export function CaptureButton({ draft }: { draft: Draft }) {
  const capture = useStart(draft, "The screen was not captured", async () => {
    await draft.attach([await captureScreen()]);
    draft.focus();
  });
  if (!navigator.mediaDevices?.getDisplayMedia) return null;
  return <button type="button" class="tool" onClick={actOnce(capture)}><Icon name="screen" /><span class="label">Capture</span></button>;
}

export function RecordButton({ draft }: { draft: Draft }) {
  const { recording } = useStore(draft);
  const record = useStart(draft, "Nothing was recorded", async () => {
    const { stop, file } = await recordAudio();
    const attached = file.then(async (recorded) => {
      await draft.attach([recorded]);
      draft.setRecording(undefined);
    });
    draft.setRecording({
      finish() {
        stop();
        return attached;
      },
    });
    draft.focus(); // so that Enter sends
  });
  if (!navigator.mediaDevices?.getUserMedia) return null;
  return (
    <button type="button" class="tool" aria-pressed={recording !== undefined} onClick={actOnce(recording ? recording.finish : record)}>
      <Icon name={recording ? "stop" : "microphone"} />
      <span class="label">{recording ? <>Stop <Elapsed /></> : "Record"}</span>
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

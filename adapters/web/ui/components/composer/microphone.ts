import type { Draft, Recording } from "../../state/draft";
import { release } from "./recording";

/** Puts the recording into the draft, and never rejects. The signal is aborted if the user cancels the wait. */
type OnRecorded = (file: File, cancelled: AbortSignal) => Promise<void>;

/** Records the microphone for a draft, until it is stopped or unplugged. It resolves once that has begun. */
export async function record(draft: Draft, purpose: Recording["purpose"], onRecorded: OnRecorded) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  if (draft.snapshot.recording) return release(stream); // another button was quicker
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise<BlobEvent>((resolve) => recorder.addEventListener("dataavailable", resolve));
  const used = recorded.then(async ({ data }) => {
    release(stream);
    const waiting = new AbortController();
    draft.setRecording({ purpose, finish, cancel: () => waiting.abort() });
    const name = `recording.${/\/(\w+)/.exec(data.type)?.[1] ?? "webm"}`;
    await onRecorded(new File([data], name, { type: data.type }), waiting.signal);
    draft.setRecording(undefined);
  });
  function finish(): Promise<void> {
    recorder.stop();
    return used;
  }
  recorder.start();
  draft.setRecording({ purpose, finish });
  draft.focus(); // so that Enter ends it
}

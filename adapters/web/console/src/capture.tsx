import { Icon, release, useStart, type Draft } from "../../ui";

export function CaptureButton({ draft }: { draft: Draft }) {
  const capture = useStart(draft, "The screen was not captured", async () => {
    await draft.attach([await captureScreen()]);
    draft.focus();
  });
  if (!navigator.mediaDevices?.getDisplayMedia) return null;
  return (
    <button type="button" class="tool" title="Attach a picture of the screen" onClick={capture}>
      <Icon name="screen" />
      <span class="label">Capture</span>
    </button>
  );
}

/** Takes one frame of the screen, window or tab that the user picks. */
async function captureScreen(): Promise<File> {
  const stream = await navigator.mediaDevices.getDisplayMedia({ video: true });
  try {
    const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
    await video.play();
    const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
    canvas.getContext("2d")?.drawImage(video, 0, 0);
    return new File([await canvas.convertToBlob()], "screen.png", { type: "image/png" });
  } finally {
    release(stream);
  }
}

const release = (stream: MediaStream) => stream.getTracks().forEach((track) => track.stop());

/** Takes one frame of the screen, window or tab that the user picks. */
export async function captureScreen(): Promise<File> {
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

/** Records the microphone until it is stopped or unplugged. */
export async function recordAudio(): Promise<{ stop(): void; file: Promise<File> }> {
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

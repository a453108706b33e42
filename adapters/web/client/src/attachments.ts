// Turns a Blob or a recorder into the pieces that go out as frames.

import { deferred } from "./deferred";
import { ChannelError } from "./errors";

export type Attachment = {
  name?: string;
  /** A recorder knows its type only once it has given data. */
  type: () => string;
  pieces: () => AsyncIterable<Blob> | Iterable<Blob>;
  /** The pieces can be read again, for a second try. */
  repeatable: boolean;
};

const PIECE_BYTES = 4 << 20;
const RECORDER_SLICE_MS = 500;

/** A recorder is listened to from now until done is aborted. One that had to be started is then stopped. */
export function toAttachment(source: Blob | MediaRecorder, done: AbortSignal): Attachment {
  if (source instanceof Blob) return fromBlob(source);
  if (typeof source?.requestData !== "function") throw new TypeError("a file is a Blob or a MediaRecorder");
  return fromRecorder(source, done);
}

/** Reads a piece of a file. The browser's own error names neither the file nor the cause. */
export async function readPiece(piece: Blob, fileName: string | undefined): Promise<ArrayBuffer> {
  try {
    return await piece.arrayBuffer();
  } catch {
    const file = fileName ? `"${fileName}"` : "a file";
    throw new ChannelError(
      "not-sent",
      `${file} cannot be read: it is a folder, or it has changed or gone since it was attached`,
    );
  }
}

function fromBlob(blob: Blob & { name?: string }): Attachment {
  const count = Math.ceil(blob.size / PIECE_BYTES) || 1; // an empty file still needs a frame
  const pieces = () =>
    Array.from({ length: count }, (_, index) => blob.slice(index * PIECE_BYTES, (index + 1) * PIECE_BYTES));
  return { name: blob.name, type: () => blob.type, pieces, repeatable: true };
}

function fromRecorder(recorder: MediaRecorder, done: AbortSignal): Attachment {
  const unsent: Blob[] = [];
  let type = recorder.mimeType;
  let stopped = false;
  let failed = false;
  let nextEvent = deferred<void>();

  function on<Type extends keyof MediaRecorderEventMap>(
    name: Type,
    handle: (event: MediaRecorderEventMap[Type]) => void,
  ) {
    recorder.addEventListener(
      name,
      (event) => {
        handle(event);
        nextEvent.resolve();
        nextEvent = deferred();
      },
      { signal: done },
    );
  }
  on("dataavailable", ({ data }) => {
    unsent.push(data);
    type = data.type || type;
  });
  on("stop", () => {
    stopped = true;
  });
  on("error", () => {
    failed = true;
  });
  if (recorder.state === "inactive") start(recorder, done);

  async function* pieces() {
    while (!stopped || unsent.length > 0) {
      if (failed) throw new ChannelError("not-sent", "the recording failed");
      if (unsent.length > 0) yield* unsent.splice(0);
      else await nextEvent.promise;
    }
  }
  return { type: () => type, pieces, repeatable: false };
}

function start(recorder: MediaRecorder, done: AbortSignal) {
  if (!recorder.stream.active || hasRecorded(recorder)) {
    throw new ChannelError(
      "not-sent",
      "the recorder has already stopped: pass the Blob that it gave, or a recorder that is new or running",
    );
  }
  recorder.start(RECORDER_SLICE_MS);
  done.addEventListener("abort", () => recorder.stop());
}

/**
 * Guesses whether a recorder has been used, since no field says so. When Chromium starts one, it adds the codecs to the
 * type, and zeroes the bit rate of the kind of track that the stream lacks.
 */
function hasRecorded({ stream, mimeType, audioBitsPerSecond, videoBitsPerSecond }: MediaRecorder): boolean {
  const unusedRate = stream.getVideoTracks().length === 0 ? videoBitsPerSecond : audioBitsPerSecond;
  return mimeType.includes("codecs=") && unusedRate === 0;
}

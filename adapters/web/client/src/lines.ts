/** Reads a response of JSON lines. It yields the values in batches, as they arrive. */
export async function* jsonLines(response: Response): AsyncGenerator<any[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return;
  let unfinished = "";
  try {
    for (;;) {
      const { done, value } = await reader.read();
      if (done) return;
      const lines = value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield lines.map((line) => JSON.parse(line));
    }
  } finally {
    reader.cancel().catch(() => {}); // it rejects if the response has failed, which read has reported
  }
}

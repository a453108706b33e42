// Reads the server's log.

import { useEffect, useState } from "preact/hooks";
import { call, jsonLines } from "../../client/src/internal";
import type { LogSubject } from "../../ui";
import { logUrl, server } from "./routes";

export type LogLine = { time: string; level: string; msg: string; [field: string]: unknown };

/** The lines so far. The refusal is the server's reason for giving none. */
type Log = { lines: readonly LogLine[]; refusal?: string };

const KEPT_LINES = 1000;

/**
 * Returns the recent lines, or a subject's whole story, and keeps that up to date while live. It returns nothing until
 * the server has answered.
 */
export function useLog(subject: LogSubject | undefined, live: boolean): Log | undefined {
  const [log, setLog] = useState<Log>();
  useEffect(() => {
    if (!live) return;
    const left = new AbortController();
    const reading = subject ? followStory(subject, left.signal, setLog) : read(logUrl(), left.signal, setLog);
    reading.catch(() => {}); // the server has gone, which the banner says, and the lines so far stay
    return () => left.abort();
  }, [live]);
  return log;
}

/** Passes the latest lines to onLog as they come. */
async function read(url: string, signal: AbortSignal, onLog: (log: Log) => void): Promise<Log> {
  const response = await call(server, url, { signal });
  let log: Log = { lines: [], refusal: response.ok ? undefined : (await response.json()).error };
  onLog(log);
  if (!response.ok) return log;
  for await (const batch of jsonLines(response)) {
    log = { lines: [...log.lines, ...batch].slice(-KEPT_LINES) };
    onLog(log);
  }
  return log;
}

/**
 * The server finds a story in all its logs, but does not follow it. So it is asked again whenever the live log mentions
 * the subject.
 */
async function followStory(subject: LogSubject, signal: AbortSignal, onLog: (log: Log) => void) {
  const [[field, id]] = Object.entries(subject);
  const search = async () => onLog(await read(logUrl(subject), signal, () => {}));
  await search();
  const response = await call(server, logUrl(), { signal });
  if (!response.ok) return;
  for await (const batch of jsonLines(response)) {
    // The line that logs a failed search names its route, and neither field.
    if (batch.some((line) => line[field] === id)) await search();
  }
}

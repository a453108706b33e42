// Reads the server's log.

import { useEffect, useState } from "preact/hooks";
import { call, jsonLines } from "../../client/src/internal";
import type { LogSubject } from "../../ui";
import { logUrl, server } from "./routes";

export type LogLine = { time: string; level: string; msg: string; [field: string]: unknown };

/** The lines so far. If the server refuses to give any, `refusal` has its reason. */
type Log = { lines: readonly LogLine[]; refusal?: string };

const KEPT_LINES = 1000;

/**
 * Returns the recent lines, or all lines about a subject, and keeps them up to date while `live` is set. It returns
 * nothing until the server has answered.
 */
export function useLog(subject: LogSubject | undefined, live: boolean): Log | undefined {
  const [log, setLog] = useState<Log>();
  useEffect(() => {
    if (!live) return;
    const left = new AbortController();
    const reading = subject ? followSearch(subject, left.signal, setLog) : read(logUrl(), left.signal, setLog);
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

/** The server can search its logs, but not follow a search. So it is repeated when a new line has the subject. */
async function followSearch(subject: LogSubject, signal: AbortSignal, onLog: (log: Log) => void) {
  const [[field, id]] = Object.entries(subject);
  const search = async () => onLog(await read(logUrl(subject), signal, () => {}));
  await search();
  const response = await call(server, logUrl(), { signal });
  if (!response.ok) return;
  for await (const batch of jsonLines(response)) {
    // A failed search is logged too, but with neither field, so it cannot cause another search.
    if (batch.some((line) => line[field] === id)) await search();
  }
}

import { messageOf } from "./errors";
import type { Tool } from "./tools";

export type Reporter = () => unknown;

/** Half of the server's wait for a call, so that the other reporters' values still arrive. */
const REPORTER_TIMEOUT_MS = 30_000;
/** The server's limit on a whole result. */
const LARGEST_VALUE_MIB = 8;

/** Returns the automatic tool `report`, whose result has each reporter's value under its name. */
export function reportTool(reporters: Map<string, Reporter>): Tool {
  return {
    name: "report",
    description: `Report the page's current state: ${[...reporters.keys()].join(", ")}.`,
    run: async () => Object.fromEntries(await Promise.all([...reporters].map(runReporter))),
  };
}

/**
 * A reporter that throws, hangs or gives what cannot be sent gets an error under its own name, and costs the others
 * nothing.
 */
async function runReporter([name, report]: [string, Reporter]): Promise<[string, unknown]> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const overdue = new Promise((_, reject) => {
    timer = setTimeout(
      () => reject(new Error(`it gave no value in ${REPORTER_TIMEOUT_MS / 1000} s`)),
      REPORTER_TIMEOUT_MS,
    );
  });
  try {
    const json = JSON.stringify(await Promise.race([report(), overdue])) ?? "null";
    if (json.length > LARGEST_VALUE_MIB << 20) throw new Error(`its value is over ${LARGEST_VALUE_MIB} MiB`);
    return [name, JSON.parse(json)];
  } catch (error) {
    return [name, { error: messageOf(error) }];
  } finally {
    clearTimeout(timer);
  }
}

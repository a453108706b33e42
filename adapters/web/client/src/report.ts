import { messageOf } from "./errors";
import type { Tool } from "./tools";

export type Reporter = () => unknown;

/** Returns the automatic tool `report`, whose result has each reporter's value under its name. */
export function reportTool(reporters: Map<string, Reporter>): Tool {
  return {
    name: "report",
    description: `Report the page's current state: ${[...reporters.keys()].join(", ")}.`,
    run: async () => Object.fromEntries(await Promise.all([...reporters].map(runReporter))),
  };
}

async function runReporter([name, report]: [string, Reporter]): Promise<[string, unknown]> {
  try {
    return [name, (await report()) ?? null];
  } catch (error) {
    return [name, { error: messageOf(error) }];
  }
}

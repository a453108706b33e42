// Tells a page where its project's session is. The page then connects by itself, so the server's guard sees its true
// origin.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Discovered } from "../client/src/internal";
import { candidates, covers } from "./choosing";
import { readEntries, stateOf, urlOf, type Entry, type State } from "./registry";

/** Returns the handler of /@aiui/session for the project in a folder. */
export function sessionHandler(root: string, tag: string | undefined) {
  /** The session is kept while it runs, so that a second one in the folder does not split a page's conversation. */
  let chosen: Entry | undefined;

  async function discover(): Promise<Discovered> {
    const entries = (await readEntries()).filter(({ cwd }) => covers(cwd, root));
    const states = await Promise.all(entries.map(stateOf));
    const thatAre = (state: State) =>
      candidates(
        entries.filter((_, index) => states[index] === state),
        root,
        tag,
      );
    const [running, silent] = [thatAre("running"), thatAre("silent")];
    const isChosen = ({ pid }: Entry) => pid === chosen?.pid;
    // Suspending a session must not move its pages to another.
    if (silent.some(isChosen) || (silent.length > 0 && running.length === 0)) {
      const error = `the session in ${root} is not responding, as when Claude Code is suspended: run fg in its terminal`;
      return { error, unresponsive: true };
    }
    const kept = running.find(isChosen);
    const tags = [...new Set(running.map((entry) => entry.tag))].sort();
    if (!kept && tag && tags.length > 1)
      return { error: `several sessions match the tag "${tag}": ${tags.join(", ")}` };
    // A page cannot be asked to choose, as a command's user can, so it gets the newest session.
    const best = kept ?? candidates(running, root).sort(newestFirst)[0];
    if (best) {
      chosen = best;
      return { url: urlOf(best) };
    }
    if (thatAre("unproven").length > 0) {
      return { error: `what answers for the private session in ${root} does not hold your key: restart the session` };
    }
    const which = tag ? `no session with the tag "${tag}"` : "no session";
    return { error: `${which} is running in ${root}: start one there with aiui-claude-channel claude` };
  }

  return async (request: IncomingMessage, response: ServerResponse) => {
    const found = /^(::ffff:)?127\.|^::1$/.test(request.socket.remoteAddress ?? "")
      ? await discover().catch((error) => ({ error: `the registry cannot be read: ${error.message}` }))
      : { error: "a session takes prompts only from its own machine: open this page there, at localhost" };
    // Having no session is normal, and an error status would fill the browser's console.
    const headers = { "Content-Type": "application/json", "Cache-Control": "no-store" };
    response.writeHead(200, headers).end(JSON.stringify(found));
  };
}

const newestFirst = (a: Entry, b: Entry) => Date.parse(b.startedAt) - Date.parse(a.startedAt);

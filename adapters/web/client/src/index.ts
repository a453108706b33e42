// The public entry point of the client, for browsers and Node. What the user docs show of it keeps working in later
// releases.

import { discover } from "./discovery";
import { pair, watchForCode } from "./pairing";
import { address } from "./server";

export { ask, type AskOptions } from "./ask";
export { connectChannelClient, type ChannelClient } from "./channel";
export { rawCodec, type Codec } from "./frames";
export { ChannelError, type Status } from "./errors";
export { follow } from "./follow";
export type { Connected, ConnectionState } from "./link";
export type { PageContext } from "./page";
export type { FollowOptions } from "./progress";
export type { ServerOptions } from "./server";
export { connectSession, type Peer, type Session } from "./session";
export type { Reply, StreamOptions } from "./stream";
export type { Chunk, Thread } from "./thread";
export { agentToolkit, type Toolkit } from "./toolkit";
export type { Tool } from "./tools";
export {
  answer,
  diff,
  receipt,
  redo,
  sendNow,
  stop,
  undo,
  type Activity,
  type ChangedFile,
  type Question,
  type Receipt,
  type Step,
  type StopState,
  type UndoResult,
  type Work,
} from "./work";

// A pairing code expires after a minute, and a page may make its first call much later, so the code is exchanged now.
// If there is no default server, it is kept for that first call.
if (watchForCode())
  discover({})
    .then((found) => pair(address(found, "", "http")))
    .catch(() => {});

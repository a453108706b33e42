// The client of aiui-claude-channel, for browsers and Node. Whatever this file exports is public, and keeps working in
// later releases.

import { discover } from "./discovery";
import { watchForCode, pair } from "./pairing";
import { address } from "./server";

export type { Activity } from "./activity";
export { ask, type AskOptions } from "./ask";
export type { Attachment } from "./attachments";
export type { Peer, SessionMethods } from "./bus";
export { connectChannelClient, type ChannelClient } from "./channel";
export { jsonCodec, rawCodec, type Codec } from "./codecs";
export { ChannelError, type Status } from "./errors";
export { follow } from "./follow";
export type { Connected, ConnectionState } from "./link";
export type { PageContext } from "./page";
export type { FollowOptions } from "./progress";
export type { ServerOptions } from "./server";
export { connectSession, type Session } from "./session";
export type { Reply, StreamOptions } from "./stream";
export type { Chunk, Thread } from "./thread";
export { agentToolkit, type Toolkit, type ToolkitMethods } from "./toolkit";
export type { Tool } from "./tools";
export { diff, receipt, stop, type ChangedFile, type Receipt, type Step, type StopState, type Work } from "./work";

// A pairing code lasts a minute, and a page may make its first call much later. With no default server, the code waits
// for that call.
if (watchForCode())
  discover({})
    .then((found) => pair(address(found, "", "http")))
    .catch(() => {});

// The client of aiui-claude-channel, for browsers and Node. Whatever this file exports is public, and keeps working in later releases.

export type { Activity } from "./activity";
export { ask, type AskOptions } from "./ask";
export type { Attachment } from "./attachments";
export { connectChannelClient, type ChannelClient } from "./channel";
export { jsonCodec, rawCodec, type Codec } from "./codecs";
export { ChannelError, type Status } from "./errors";
export { follow } from "./follow";
export type { Connected, ConnectionState } from "./link";
export type { PageContext } from "./page";
export type { FollowOptions } from "./progress";
export type { ServerOptions } from "./server";
export { connectSession, type Peer, type Session, type SessionMethods } from "./session";
export type { StreamOptions } from "./stream";
export type { Chunk, Reply, Thread } from "./thread";
export { agentToolkit, type Toolkit, type ToolkitMethods } from "./toolkit";
export type { Tool } from "./tools";

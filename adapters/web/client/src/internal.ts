// The entry point for this project's own pages and plugins. The npm package does not offer it, so it may change freely.
// It repeats the public names that they use, because index.ts has a side effect: it starts pairing as soon as it loads.

export { awaitJSON, callJSON, Refusal } from "./call";
export { sendPrompt } from "./deliver";
export { diagnose, howToPair } from "./diagnose";
export { discover, DISCOVERY_KEY, type Discovered } from "./discovery";
export { STOPPED_FIRST, type Entry, type StoredFile } from "./entries";
export { ChannelError, messageOf } from "./errors";
export { History, type Delivery, type HistorySnapshot } from "./history";
export { randomId } from "./ids";
export { jsonLines } from "./lines";
export { CONNECT_TIMEOUT_MS, isOpen, Link } from "./link";
export { listen, notify } from "./listeners";
export { describeOutage, runHasEnded, type Outage } from "./outage";
export { watchTab } from "./page";
export { addressWithoutCode, hasLapsed, pair, setToken, tokenFor, watchPairing } from "./pairing";
export { MODULE_RUN_KEY } from "./reload";
export { request } from "./request";
export { address, call, credentialOf, type ServerOptions } from "./server";
export { connectSession, type Session } from "./session";
export { stackFrames } from "./stack";
export { outermostWindow } from "./tab";
export { Content, encodeResult, Handover, type Tool } from "./tools";
export { connectTools } from "./toolsocket";
export {
  answer,
  diff,
  redo,
  requestStop,
  sendNow,
  undo,
  type Activity,
  type ChangedFile,
  type Question,
  type Step,
  type StopResult,
  type Work,
} from "./work";

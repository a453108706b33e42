// What Claude does for a prompt, and how to stop it or send it ahead.

import { callJSON, callText } from "./call";
import type { Status } from "./errors";
import type { ServerOptions } from "./server";

/** One use of a tool. */
export type Step = {
  index: number;
  tool: string;
  /** A file's path, or what a command is for. It is never a command line. */
  summary?: string;
  state: "running" | "done" | "failed";
};

export type ChangedFile = {
  /** From the project's folder, if it lies within that. */
  path: string;
  /** Counts of lines, which are unset if Claude Code reported no patch. */
  added?: number;
  removed?: number;
  /** It lies outside the project, or is named like a secret, so none of its content is kept. */
  hidden?: true;
};

export type Work = {
  steps: Step[];
  /** In the order of their first change. */
  files: ChangedFile[];
  /** Commands ran, and may have changed files that are not listed. */
  ranCommands?: true;
  /** How many steps are left out, and how many changes of files that are not listed. */
  omittedSteps?: number;
  omittedFiles?: number;
  /** Only the start of the diff is kept. */
  diffCut?: true;
};

/** Where a prompt stands just now. Only the server that took it knows this. */
export type Standing = {
  /** A queued prompt's place in the queue, from 1. */
  position?: number;
  /** Why Claude has yet to take the prompt. */
  waiting?: string;
  /** Claude works on the prompt in a turn, which may go on after the answer. */
  running?: true;
  /** A stop has been asked for, and has yet to take effect. */
  stopping?: true;
};

export type Receipt = Standing & {
  id: string;
  status: Status | "not-sent";
  replies: { text: string; final: boolean }[];
  /** Why no answer is coming. */
  unanswered?: string;
  /** It is unset until there is a step. */
  work?: Work;
};

/**
 * "withdrawn": the prompt never arrives. "stopping": its turn is being ended. "telling": the turn also has other
 * input, so it goes on, and the model is told to drop the prompt.
 */
export type StopState = "withdrawn" | "stopping" | "telling";

export type StopResult = {
  state: StopState;
  /** The relay ends the turn now. Otherwise it ends at Claude's next step. */
  atOnce?: true;
  /** The ids of the sender's other prompts that end with the turn. */
  also?: string[];
};

const TIMEOUT_MS = 10_000;

export function pathOf(promptId: string | undefined): string {
  if (typeof promptId !== "string" || !promptId) {
    throw new TypeError("a prompt's id must be a string, as onSent gave it");
  }
  return `/prompts/${encodeURIComponent(promptId)}`;
}

/** Resolves with what has come of a prompt so far, without waiting for more. */
export async function receipt(promptId: string, options: ServerOptions = {}): Promise<Receipt> {
  const body = await callJSON<Receipt & { ok?: true }>(options, pathOf(promptId), TIMEOUT_MS);
  delete body.ok;
  return body;
}

/** Resolves with a prompt's changes, or those to one of its files, as a unified diff. It is for reading only. */
export async function diff(promptId: string, options: ServerOptions & { file?: string } = {}): Promise<string> {
  const query = options.file === undefined ? "" : `?${new URLSearchParams({ file: options.file })}`;
  return callText(options, `${pathOf(promptId)}/diff${query}`, TIMEOUT_MS);
}

/**
 * Asks that a prompt be stopped. It has stopped only once its wait ends as unanswered: an answer that comes first
 * stands. A refusal has the `status` 403 for another sender's prompt, 404 for an unknown one, and 409 if it is over.
 */
export async function stop(promptId: string, options: ServerOptions = {}): Promise<StopState> {
  return (await requestStop(promptId, options)).state;
}

/** As {@link stop}, with all that the server says of how the stop takes effect. */
export function requestStop(promptId: string, options: ServerOptions): Promise<StopResult> {
  return callJSON(options, `${pathOf(promptId)}/stop`, TIMEOUT_MS, { method: "POST" });
}

/**
 * Has a queued prompt join the running turn, and resolves with its status after that. Under `--inbox` it stays queued,
 * and goes with Claude's next fetch. It is refused as {@link stop} is, and with 409 while Claude Code would not take it.
 */
export async function sendNow(promptId: string, options: ServerOptions = {}): Promise<Status> {
  const path = `${pathOf(promptId)}/send`;
  return (await callJSON<{ status: Status }>(options, path, TIMEOUT_MS, { method: "POST" })).status;
}

/** What Claude is doing. "waiting" is for a permission, or for an answer if the tool is AskUserQuestion. */
export type Activity = {
  state: "unknown" | "idle" | "working" | "waiting";
  /** The tool's name, such as Bash. Its input is never included. */
  tool?: string;
};

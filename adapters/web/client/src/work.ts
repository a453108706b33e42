// What Claude does for a prompt, and stopping it.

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

export type Receipt = {
  id: string;
  status: Status | "not-sent";
  replies: { text: string; final: boolean }[];
  /** Why no answer is coming. */
  unanswered?: string;
  /** It is unset until there is a step. */
  work?: Work;
};

/**
 * "withdrawn": the prompt never arrives. "stopping": its turn ends at the next step. "telling": the turn also has other
 * input, so it goes on, and the model is told to drop the prompt.
 */
export type StopState = "withdrawn" | "stopping" | "telling";

const TIMEOUT_MS = 10_000;

export function pathOf(promptId: string | undefined): string {
  if (typeof promptId !== "string" || !promptId) {
    throw new TypeError("a prompt's id must be a string, as onSent gave it");
  }
  return `/prompts/${encodeURIComponent(promptId)}`;
}

/** Resolves with what has come of a prompt so far, without waiting for more. */
export async function receipt(promptId: string, options: ServerOptions = {}): Promise<Receipt> {
  const { id, status, replies, unanswered, work } = await callJSON<Receipt>(options, pathOf(promptId), TIMEOUT_MS);
  return { id, status, replies, unanswered, work };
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
  const path = `${pathOf(promptId)}/stop`;
  return (await callJSON<{ state: StopState }>(options, path, TIMEOUT_MS, { method: "POST" })).state;
}

/** What Claude is doing. "waiting" is for a permission, or for an answer if the tool is AskUserQuestion. */
export type Activity = {
  state: "unknown" | "idle" | "working" | "waiting";
  /** The tool's name, such as Bash. Its input is never included. */
  tool?: string;
};

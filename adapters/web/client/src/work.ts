// What Claude does for a prompt, and how to stop it, send it ahead or take its changes back.

import { callJSON, callText } from "./call";
import type { Status } from "./errors";
import type { ServerOptions } from "./server";

/** One use of a tool. */
export type Step = {
  index: number;
  tool: string;
  /** A file's path, or what a command is for. It is never a command line. */
  summary?: string;
  state: "running" | "done" | "denied" | "failed";
};

export type ChangedFile = {
  /** From the project's folder, if it lies within that. */
  path: string;
  /** Counts of lines, which are unset if the lines were not compared. */
  added?: number;
  removed?: number;
  /** It lies outside the project, or holds credentials, so none of its content is kept. */
  hidden?: true;
  created?: true;
  deleted?: true;
  binary?: true;
  /** A change of its permissions, as in "644 → 755". */
  mode?: string;
  /** It changed while a command ran, so a save of the user's own in that time is among its changes. */
  byCommand?: true;
  /** There is no copy of it, so an undo leaves it. */
  notKept?: true;
};

/** One of Claude's questions, as the tool AskUserQuestion gave it. */
export type Question = {
  question: string;
  header?: string;
  multiSelect?: boolean;
  options: { label: string; description?: string }[];
};

export type Work = {
  /** The first 199 steps, and the latest. */
  steps: Step[];
  /** In the order of their first change. */
  files: ChangedFile[];
  /** Why `files` may lack some. */
  incomplete?: string;
  /** The changes are taken back, since that time (RFC 3339). */
  undone?: true;
  undoneAt?: string;
  /** A step was a command. What that did to ignored files, submodules and commits is not listed. */
  ranCommands?: true;
  /** How many steps are left out, and how many changes of files that are not listed. */
  omittedSteps?: number;
  omittedFiles?: number;
  /** The questions that Claude asked, with what anyone answered. */
  answers?: { question: string; answer: string }[];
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
  /** Claude waits for an answer to these. */
  questions?: Question[];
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

/** `files` were put back. `left` stay as they were, since there is no copy of them. */
export type UndoResult = { files: string[]; left?: string[] };

const TIMEOUT_MS = 10_000;
/** An undo may have to copy and write hundreds of files. */
const UNDO_TIMEOUT_MS = 120_000;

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

/** Resolves with a prompt's changes, or those to one of its files, as a diff in git's format. */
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

/**
 * Answers the questions that Claude asks in a prompt's turn. `answers` maps the text of each question to an option's
 * label, or to any other words. It is refused as {@link stop} is, and with 409 if no question is open.
 */
export async function answer(promptId: string, answers: Record<string, string>, options: ServerOptions = {}) {
  await callJSON(options, `${pathOf(promptId)}/answer`, TIMEOUT_MS, {
    method: "POST",
    body: JSON.stringify({ answers }),
  });
}

/**
 * Puts a prompt's files back as they were before it. It is refused as {@link stop} is, and with 409 and the cause if
 * that is not safe. If only a part can be undone, the refusal has `partly`, and the option `partly` undoes that part.
 */
export function undo(promptId: string, options: ServerOptions & { partly?: boolean } = {}): Promise<UndoResult> {
  return moveChanges(promptId, "undo", options, options.partly ? '{"partly":true}' : undefined);
}

/** Gives back what {@link undo} overwrote or removed. */
export function redo(promptId: string, options: ServerOptions = {}): Promise<UndoResult> {
  return moveChanges(promptId, "redo", options);
}

async function moveChanges(promptId: string, route: string, options: ServerOptions, body?: string) {
  const path = `${pathOf(promptId)}/${route}`;
  const { files, left } = await callJSON<UndoResult>(options, path, UNDO_TIMEOUT_MS, { method: "POST", body });
  return { files, ...(left && { left }) };
}

/** What Claude is doing. "waiting" is for a permission, or for an answer if the tool is AskUserQuestion. */
export type Activity = {
  state: "unknown" | "idle" | "working" | "waiting";
  /** The tool's name, such as Bash. Its input is never included. */
  tool?: string;
};

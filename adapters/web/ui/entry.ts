// What the views read from an entry of the history.

import type { ComponentType } from "preact";
import type { Entry, StoredFile } from "../client/src/entries";
import type { Prompt } from "./draft";
import { quotedList } from "./words";

/** The prompts' files, which the server gives to the console alone. */
export type StoredFiles = {
  /** Draws one, as an item of a list. */
  View: ComponentType<{ promptId: string; index: number; file: StoredFile }>;
  /** Resolves with nothing if the file cannot be had. */
  fetch(promptId: string, index: number): Promise<Blob | undefined>;
};

export const answerCount = (entry: Entry) => entry.replies.filter(({ final }) => final).length;

/** Returns what the sender wrote. For a prompt of files alone, the entry has a line that the server wrote in its place. */
export function writtenText({ text, files }: Entry): string {
  const standsIn = files.length > 0 && /^Attached: .+, \d+ bytes\)$/.test(text);
  return standsIn ? "" : text;
}

/** A prompt that had no text has its recordings' words as its text already. */
export const transcriptsOf = ({ text, files }: Entry) => files.flatMap(({ transcript }) => (transcript && !text.includes(transcript) ? transcript : []));

/** Rebuilds a prompt from the history. The problem says what is missing from it, or is "". */
export async function rebuildPrompt(entry: Entry, stored: StoredFiles | undefined): Promise<{ prompt: Prompt; problem: string }> {
  const fetched = await Promise.all(entry.files.map(async ({ name, type }, index) => {
    const content = await stored?.fetch(entry.id, index);
    return content && new File([content], name, { type });
  }));
  const missing = entry.files.filter((_, index) => !fetched[index]).map(({ name }) => name);
  const problems = [
    entry.truncated && "This is only the start of the prompt, which is all that the history keeps.",
    missing.length > 0 && `${quotedList(missing)} could not be fetched from the server. Attach it again.`,
  ];
  return { prompt: { text: writtenText(entry), files: fetched.filter((file) => file !== undefined) }, problem: problems.filter(Boolean).join(" ") };
}

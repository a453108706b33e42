// What the views read from an entry of the history.

import type { Entry } from "../client/src/entries";
import type { Prompt } from "./draft";
import { quotedList } from "./words";

/** Returns where the server gives a prompt's file. It does so for the console alone. */
export type FileUrl = (promptId: string, index: number) => string;

export const answerCount = (entry: Entry) => entry.replies.filter(({ final }) => final).length;

/** Returns what the sender wrote. For a prompt of files alone, the entry has a line that the server wrote in its place. */
export function writtenText({ text, files }: Entry): string {
  const standsIn = files.length > 0 && /^Attached: .+, \d+ bytes\)$/.test(text);
  return standsIn ? "" : text;
}

/** Rebuilds a prompt from the history. The problem says what is missing from it, or is "". */
export async function rebuildPrompt(entry: Entry, fileUrl: FileUrl | undefined): Promise<{ prompt: Prompt; problem: string }> {
  const fetched = await Promise.all(entry.files.map(async ({ name, type }, index) => {
    try {
      const response = fileUrl && (await fetch(fileUrl(entry.id, index)));
      return response?.ok ? new File([await response.blob()], name, { type }) : undefined;
    } catch {
      return undefined;
    }
  }));
  const missing = entry.files.filter((_, index) => !fetched[index]).map(({ name }) => name);
  const problems = [
    entry.truncated && "This is only the start of the prompt, which is all that the history keeps.",
    missing.length > 0 && `${quotedList(missing)} could not be fetched from the server. Attach it again.`,
  ];
  return { prompt: { text: writtenText(entry), files: fetched.filter((file) => file !== undefined) }, problem: problems.filter(Boolean).join(" ") };
}

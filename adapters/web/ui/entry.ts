// What the views read from an entry of the history.

import type { ComponentType } from "preact";
import type { Entry, StoredFile } from "../client/src/internal";
import type { Prompt } from "./draft";
import type { Outgoing } from "./outbox";
import { notKept, quotedList } from "./words";

/** The prompts' files, which the server gives to the console alone. */
export type StoredFiles = {
  /** Draws one, as an item of a list. */
  View: ComponentType<{ promptId: string; index: number; file: StoredFile }>;
  /** Resolves with the file as it was sent, or with nothing if it is gone. It rejects if there is no connection. */
  fetch(promptId: string, index: number): Promise<Blob | undefined>;
};

export const answerCount = (entry: Entry) => entry.replies.filter(({ final }) => final).length;

/**
 * Returns what the sender wrote. For a prompt of files alone, the entry has a line that the server wrote in its place.
 */
export function writtenText({ text, files }: Entry): string {
  const standsIn = files.length > 0 && /^Attached: .+, \d+ bytes\)$/.test(text);
  return standsIn ? "" : text;
}

/** A prompt that had no text has its recordings' words as its text already. */
export const transcriptsOf = ({ text, files }: Entry) =>
  files.flatMap(({ transcript }) => (transcript && !text.includes(transcript) ? transcript : []));

type Rebuilt = { prompt: Prompt; /** What is missing from it, or "". */ problem: string };

/** Returns a prompt as it was written: this tab's own copy, or as far as that is lacking, the history's. */
export async function rebuildPrompt(entry: Entry, own: Outgoing | undefined, stored?: StoredFiles): Promise<Rebuilt> {
  if (own && (!own.lostFiles || !stored)) return { prompt: own, problem: notKept(own.lostFiles) };
  let away = false;
  const fetched = await Promise.all(
    entry.files.map(async ({ name, type }, index) => {
      const content = await stored?.fetch(entry.id, index).catch(() => {
        away = true;
      });
      return content ? new File([content], name, { type }) : undefined;
    }),
  );
  const missing = entry.files.filter((_, index) => !fetched[index]).map(({ name }) => name);
  const advice = away ? "Put the prompt back again once the server is there." : "Attach it again.";
  const problems = [
    !own && entry.truncated && "This is only the start of the prompt, which is all that the history keeps.",
    missing.length > 0 && `${quotedList(missing)} could not be fetched from the server. ${advice}`,
  ];
  const prompt = { text: own?.text ?? writtenText(entry), files: fetched.filter((file) => file !== undefined) };
  return { prompt, problem: problems.filter(Boolean).join(" ") };
}

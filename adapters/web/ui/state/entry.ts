// What the views read from an entry of the history.

import type { ComponentType } from "preact";
import type { Entry, History, StoredFile } from "../../client/src/internal";
import { notKept, quotedList } from "../words";
import { instructionOf } from "./data";
import type { Prompt } from "./draft";
import type { Outgoing } from "./outbox";

/** The prompts' files, which the server gives to the console alone. */
export type StoredFiles = {
  /** Draws one, as an item of a list. */
  View: ComponentType<{ promptId: string; index: number; file: StoredFile }>;
  /** Resolves with the file as it was sent, or with nothing if it is gone. It rejects if there is no connection. */
  fetch(promptId: string, index: number): Promise<Blob | undefined>;
};

export const answerCount = (entry: Entry) => entry.replies.filter(({ final }) => final).length;

/** Returns what the sender wrote. That is "" for a prompt of files alone, whose text the server has written. */
export function writtenText({ text, files }: Entry): string {
  const standsIn = files.length > 0 && /^Attached: .+, \d+ bytes\)$/.test(text);
  return standsIn ? "" : text;
}

/** Quotes the start of a prompt's words on one line, with none of its data. It returns "" if there are no words. */
export function mention(entry: Entry, mostCharacters: number): string {
  const text = writtenText(entry);
  const words = [...(instructionOf(text) ?? text).trim().replace(/\s+/g, " ")];
  const start = words.slice(0, mostCharacters).join("") + (words.length > mostCharacters ? "…" : "");
  return start && JSON.stringify(start);
}

/** Returns the transcripts that are not in the text. A prompt that was sent with no text has them as its text. */
export const transcriptsOf = ({ text, files }: Entry) =>
  files.flatMap(({ transcript }) => (transcript && !text.includes(transcript) ? transcript : []));

type Rebuilt = { prompt: Prompt; /** What is missing from it, or "". */ problem: string };

/** Returns a prompt as it was written, from this tab's own copy or, for whatever that lacks, from the history. */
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

/**
 * Calls the listener with each entry that gets an answer, or turns out to get none. Entries that come with the first
 * load, or with an older page, do not count. Returns a function that stops this.
 */
export function watchEndings(history: History, listener: (entry: Entry) => void): () => void {
  let previous = history.snapshot;
  return history.subscribe((snapshot) => {
    const { entries: known, loaded } = previous;
    previous = snapshot;
    if (!loaded || snapshot.entries === known) return;
    // Most changes are to one entry, and leave the others in their places.
    const changed = snapshot.entries.filter((entry, index) => entry !== known[index]);
    const knownById = new Map(
      (changed.length > 1 ? known : known.filter(({ id }) => id === changed[0]?.id)).map((entry) => [entry.id, entry]),
    );
    const oldestKnown = known.length > 0 ? Date.parse(known[0].at) : -Infinity;
    for (const entry of changed) {
      const before = knownById.get(entry.id);
      if (entry === before || (!before && Date.parse(entry.at) <= oldestKnown)) continue;
      const answered = answerCount(entry) > (before ? answerCount(before) : 0);
      if (answered || (entry.unanswered && !before?.unanswered)) listener(entry);
    }
  });
}

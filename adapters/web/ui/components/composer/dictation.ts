// Dictation, which loads when its button is first pressed.

import { awaitJSON, messageOf, type ServerOptions } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { sentence } from "../../words";
import { record } from "./microphone";

/** Records speech, and types its words into the field. With no words, the recording is attached, so nothing is lost. */
export function dictate(draft: Draft, server: ServerOptions, field: HTMLTextAreaElement): Promise<void> {
  return record(draft, "dictation", async (body, signal) => {
    try {
      // The server limits the time, by the recording's length.
      const transcribe = () => awaitJSON<{ text: string }>(server, "/transcribe", { method: "POST", body, signal });
      const words = body.size > 0 && (await transcribe()).text;
      if (words) type(words, field, draft);
      else draft.showProblem("No speech was heard.");
    } catch (error) {
      await draft.attach([body]);
      const cause = signal.aborted ? "the transcription was cancelled" : messageOf(error);
      draft.showProblem(`${sentence(cause)} The recording is attached instead.`);
    }
  });
}

/** Puts words in place of the selection, as typing does, with a space on each side that needs one. */
function type(words: string, field: HTMLTextAreaElement, draft: Draft) {
  const { value, selectionStart, selectionEnd } = field;
  const before = /\S$/.test(value.slice(0, selectionStart)) ? " " : "";
  const after = /^[^\s.,;:!?)]/.test(value.slice(selectionEnd)) ? " " : "";
  const root = field.getRootNode() as Document | ShadowRoot;
  const focused = (root.activeElement ?? document.activeElement) as HTMLElement | null;
  // Only execCommand keeps the undo history. It needs the focus, which a field in a closed panel cannot take.
  field.focus({ preventScroll: true });
  const typed = root.activeElement === field && document.execCommand("insertText", false, before + words + after);
  if (!typed) field.setRangeText(before + words + after, selectionStart, selectionEnd, "end");
  draft.setText(field.value);
  focused?.focus({ preventScroll: true });
}

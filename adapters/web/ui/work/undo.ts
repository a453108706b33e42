import type { Entry } from "../../client/src/internal";
import { instructionOf } from "../data";
import { writtenText } from "../entry";

const QUOTED_CHARACTERS = 120;

/**
 * Words a prompt that asks Claude to take back another's changes. That one may be a page's or a webhook's, and this one
 * is the user's, so only the start of its words is quoted, and none of its data.
 */
export function undoPrompt(entry: Entry): string {
  const { id, work } = entry;
  const text = writtenText(entry);
  const words = [...(instructionOf(text) ?? text).trim().replace(/\s+/g, " ")];
  const start = words.slice(0, QUOTED_CHARACTERS).join("") + (words.length > QUOTED_CHARACTERS ? "…" : "");
  const prompt = start ? `${JSON.stringify(start)} (${id})` : id;
  return [
    `Undo the changes that you made for the prompt ${prompt}, and keep all others. They are in:`,
    ...(work?.files ?? []).map(({ path }) => `- ${/\p{C}/u.test(path) ? JSON.stringify(path) : path}`),
    ...(work?.omittedFiles ? ["- further files, which are not listed"] : []),
    ...(work?.ranCommands ? ["Commands that you ran for it may have changed other files."] : []),
  ].join("\n");
}

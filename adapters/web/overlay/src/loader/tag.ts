import { stackFrames } from "../../../client/src/internal";

// A module has no currentScript, and a classic script has no import.meta. A stack names the file in both.
const ownUrl = stackFrames(new Error())[0]?.url;

/** The tag that loaded the overlay, with its settings. A router may since have taken it out of the document. */
export const ownTag =
  (document.currentScript as HTMLScriptElement | null) ?? [...document.scripts].find(({ src }) => src === ownUrl);

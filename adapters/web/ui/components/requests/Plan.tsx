// The input of the tool ExitPlanMode.

import { useState } from "preact/hooks";
import { Action } from "../buttons";
import { Markdown } from "../markdown/Markdown";
import { hasUnseen, Visible } from "../verbatim";
import type { Request } from "./request";

/** Returns nothing for any other tool. */
export function planIn({ tool, input: { plan } }: Request): string | undefined {
  return tool === "ExitPlanMode" && typeof plan === "string" ? plan : undefined;
}

/** Markdown leaves things out, such as a link's definition, so the text as written is a click away. */
export function Plan({ text }: { text: string }) {
  const [asWritten, setAsWritten] = useState(false);
  return (
    <div class="plan">
      <p class="detail">
        <span>{hasUnseen(text) ? "plan, with invisible characters that its source shows" : "plan"}</span>
        <Action onAct={() => setAsWritten(!asWritten)}>{asWritten ? "Show it formatted" : "Show the source"}</Action>
      </p>
      {asWritten ? (
        <div class="field">
          <pre>
            <Visible text={text} />
          </pre>
        </div>
      ) : (
        <Markdown text={text} />
      )}
    </div>
  );
}

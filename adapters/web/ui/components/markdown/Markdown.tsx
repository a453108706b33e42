import { byNeed } from "../byNeed";

/**
 * Draws Markdown. While the parser loads, the text is invisible but takes up its space. If loading fails, it is shown
 * as plain text.
 */
export const Markdown = byNeed(
  () => import("./MarkdownElements"),
  ({ text }, failed) => (
    <div class="markdown">
      <p class={failed ? "plain" : "plain unseen"} dir="auto">
        {text}
      </p>
    </div>
  ),
);

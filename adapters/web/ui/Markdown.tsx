import { byNeed } from "./byNeed";

/** Draws Markdown. While the parser loads, the text keeps its room unseen, and if that fails it shows as it is. */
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

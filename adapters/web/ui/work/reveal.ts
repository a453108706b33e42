/**
 * A ref for what a button, its parent's first child, has just unfolded. It brings as much of that into sight as fits
 * under the button. An observer acts after the conversation's own scrolling, and still before the frame is painted.
 */
export function reveal(content: HTMLElement | null) {
  if (!content) return;
  const laidOut = new ResizeObserver(() => {
    laidOut.disconnect();
    for (const part of [content, content.parentElement?.firstElementChild]) part?.scrollIntoView({ block: "nearest" });
  });
  laidOut.observe(content);
}

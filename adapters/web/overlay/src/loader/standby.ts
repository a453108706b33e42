// Takes the keys of a user who was writing when the page reloaded, until the panel is back.

import { recall, remember } from "../shared";
import type { Host } from "./host";

/** The label of one of the panel's fields, its text, and its selection. */
type Writing = [label: string, text: string, start: number, end: number];

/** Returns a field that stands in for the one that had the focus. The panel takes over what it holds, and removes it. */
export function standBy({ root, guards }: Host): HTMLTextAreaElement | undefined {
  addEventListener("pagehide", () => {
    const field = root.querySelector<HTMLTextAreaElement>(":read-write:focus") ?? root.querySelector("textarea");
    const writing = root.activeElement &&
      field && [field.ariaLabel, field.value, field.selectionStart, field.selectionEnd];
    remember("writing", writing ? JSON.stringify(writing) : "");
  });
  const kept = recall("view") === "open" && recall("writing");
  if (!kept) return undefined;
  const [ariaLabel, value, start, end]: Writing = JSON.parse(kept);
  const field = Object.assign(document.createElement("textarea"), {
    className: "launcher-notice docked",
    ariaLabel,
    value,
  });
  field.style.opacity = "0";
  field.oninput = () => field.style.removeProperty("opacity");
  field.onkeydown = (event) => event.key !== "Enter" || event.shiftKey;
  root.appendChild(field).setSelectionRange(start, end);
  field.focus();
  guards.add(function keepFocus(event) {
    if (event.type === "pointerdown" || !field.isConnected) return void guards.delete(keepFocus);
    if (!/^(focus|focusin|keydown)$/.test(event.type) || root.activeElement || !(event.target as Node).nodeType) return;
    event.stopImmediatePropagation();
    field.focus();
  });
  return field;
}

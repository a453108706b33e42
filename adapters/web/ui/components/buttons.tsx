import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

const COPIED_MS = 2000;

/**
 * Returns a click handler that acts once for a double click. The second click would otherwise hit, or focus, whatever
 * has moved there.
 */
export function actOnce(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => {
    if (detail > 1) return;
    if (detail === 1) ignoreFollowingClicks();
    act();
  };
}

/** Ignores the remaining clicks of a double or triple click. */
export function ignoreFollowingClicks() {
  const over = new AbortController();
  const ignore = (event: MouseEvent) => {
    if (event.detail <= 1) return over.abort();
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of ["mousedown", "click"] as const)
    addEventListener(type, ignore, { capture: true, signal: over.signal });
}

/** A ref for an element that may be removed while the focus is in it. The nearest focusable ancestor then gets that. */
export function passFocusOn(element: HTMLElement | null) {
  return () => {
    const focused = (element?.getRootNode() as Document | ShadowRoot | undefined)?.activeElement;
    if (focused && element?.contains(focused))
      element.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
  };
}

type ActionProps = {
  onAct: () => void;
  /** Its request is under way. It then looks disabled, but can keep the focus. */
  busy?: boolean;
  children: ComponentChildren;
};

export function Action({ onAct, busy, children }: ActionProps) {
  return (
    <button ref={passFocusOn} type="button" class="action" aria-disabled={busy} onClick={actOnce(onAct)}>
      {children}
    </button>
  );
}

/** `what` names the text for a screen reader, as in "Copy code". */
export function CopyButton({ text, what }: { text: string; what: string }) {
  const [outcome, setOutcome] = useState<"Copied" | "Not copied">();
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), COPIED_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Not copied");
    }
  }
  return (
    <button type="button" class="action" aria-label={outcome ?? `Copy ${what}`} onClick={copy}>
      <Icon name={outcome === "Copied" ? "check" : "copy"} />
      {outcome ?? "Copy"}
    </button>
  );
}

/**
 * A ref for content that a button has just unfolded. The button must be the first child of the content's parent. It
 * scrolls as much of the content into view as fits below the button. It uses an observer, which runs after the
 * conversation's own scrolling and before the frame is painted.
 */
export function reveal(content: HTMLElement | null) {
  if (!content) return;
  const laidOut = new ResizeObserver(() => {
    laidOut.disconnect();
    for (const part of [content, content.parentElement?.firstElementChild]) part?.scrollIntoView({ block: "nearest" });
  });
  laidOut.observe(content);
}

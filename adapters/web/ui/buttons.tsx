import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

const COPIED_MS = 2000;

/** A button that acts once for a double click. The second click might otherwise hit another button that has moved there. */
export function Action({ onAct, children }: { onAct: () => void; children: ComponentChildren }) {
  const onClick = (event: MouseEvent) => {
    if (event.detail <= 1) onAct();
  };
  return <button type="button" class="action" onClick={onClick}>{children}</button>;
}

/** what names the text for a screen reader, as in "Copy code". */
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
      <Icon name={outcome === "Copied" ? "check" : "copy"} />{outcome ?? "Copy"}
    </button>
  );
}

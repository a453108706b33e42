import { isComposing } from "./keys";

type Props = { number: number; note: string; onChange(note: string): void; onLastDone(): void };

/** The user's words on one pick. Enter goes on to the next pick's. */
export function Note({ number, note, onChange, onLastDone }: Props) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || isComposing(event)) return;
    event.preventDefault();
    const next = (event.currentTarget as Element).closest("li")!.nextElementSibling?.querySelector("input");
    if (next) next.focus();
    else onLastDone();
  }

  return (
    <input
      class="pick-note"
      aria-label={`Note on pick ${number}`}
      placeholder="Add a note…"
      value={note}
      onInput={(event) => onChange(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}

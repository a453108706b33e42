import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Longer than a double click, and than it takes to notice that something has come under the pointer. */
const STEADY_MS = 800;
const LOOK_MS = 100;

/**
 * Tells whether an element has been in one place, in a window in use, for so long that a click on it is meant for it.
 * `guard` makes a click handler that acts only then, and only if the press began then too.
 */
export function useSteady(element: { current: HTMLElement | null }) {
  const [steady, setSteady] = useState(false);
  const seen = useRef({ place: "", since: 0, pressedSteady: false }).current;

  function look(): boolean {
    const { top, left, width } = element.current!.getBoundingClientRect();
    const place = `${top} ${left} ${width}`;
    const hidden = document.hidden || getComputedStyle(element.current!).visibility === "hidden";
    if (place !== seen.place || hidden) Object.assign(seen, { place, since: performance.now() });
    const now = performance.now() - seen.since >= STEADY_MS;
    setSteady(now);
    return now;
  }

  useLayoutEffect(() => {
    const gone = new AbortController();
    const { signal } = gone;
    const startOver = () => {
      seen.place = "";
      look();
    };
    // Another window may close between the two clicks of a double click.
    addEventListener("focus", startOver, { signal });
    document.addEventListener("visibilitychange", startOver, { signal });
    // In the overlay a press is heard only within its shadow root.
    element.current!.getRootNode().addEventListener(
      "pointerdown",
      () => {
        seen.pressedSteady = look();
      },
      { signal, capture: true },
    );
    const timer = setInterval(look, LOOK_MS);
    return () => {
      gone.abort();
      clearInterval(timer);
    };
  }, []);

  // A click's detail is 0 for a key, 1 for a pointer, and more within a double click.
  const guard =
    (act: () => void) =>
    ({ detail }: MouseEvent) => {
      if (look() && (detail === 0 || (detail === 1 && seen.pressedSteady))) act();
    };
  return { steady, guard };
}

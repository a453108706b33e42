// A browser drops the keys that are pressed between two pages. So a reload that can wait, the model's or Vite's, waits
// for a pause in the user's typing.

/** Names the global symbol under which the Vite plugin finds the function that {@link watchTyping} returns. */
export const TYPING_PAUSE_KEY = "aiui.typingPause";

const PAUSE_MS = 800;
const LONGEST_WAIT_MS = 10_000;

/** Returns a function that resolves once nothing has been typed in the overlay for a moment. */
export function watchTyping(root: ShadowRoot): () => Promise<void> {
  let typedAt = -Infinity;
  root.addEventListener("input", ({ isTrusted }) => {
    if (isTrusted) typedAt = Date.now();
  });
  async function typingPause() {
    const deadline = Date.now() + LONGEST_WAIT_MS;
    const timeLeft = () => Math.min(typedAt + PAUSE_MS, deadline) - Date.now();
    while (timeLeft() > 0) await new Promise((resolve) => setTimeout(resolve, timeLeft()));
  }
  Object.assign(globalThis, { [Symbol.for(TYPING_PAUSE_KEY)]: typingPause });
  return typingPause;
}

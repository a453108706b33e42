/** Safari ends a composition before its Enter comes, and marks that key only by this code. */
const IME_KEY_CODE = 229;

/** Reports whether a key is Enter, and not one that only ends a composition. */
export const isEnter = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.isComposing && event.keyCode !== IME_KEY_CODE;

type Shortcut = { key: string; altKey: boolean; ctrlKey: boolean; metaKey: boolean; shiftKey: boolean };

const MODIFIERS = {
  alt: "altKey",
  option: "altKey",
  ctrl: "ctrlKey",
  control: "ctrlKey",
  meta: "metaKey",
  cmd: "metaKey",
  shift: "shiftKey",
} as const;

/** Reads a key such as "Alt+A" or "F2". It throws if the text is none. */
export function parseShortcut(text: string): Shortcut {
  const names = text
    .toLowerCase()
    .split("+")
    .map((name) => name.trim());
  const key = names.pop() ?? "";
  if (!key || key in MODIFIERS || !names.every((name) => name in MODIFIERS)) {
    throw new TypeError(
      `aiui: "${text}" is not a key: write any of Alt, Ctrl, Meta and Shift, and then a key, as in "Ctrl+Shift+K"`,
    );
  }
  const shortcut = { key, altKey: false, ctrlKey: false, metaKey: false, shiftKey: false };
  for (const name of names) shortcut[MODIFIERS[name as keyof typeof MODIFIERS]] = true;
  return shortcut;
}

export function isPressed(shortcut: Shortcut, event: KeyboardEvent): boolean {
  if (!event.key || Object.values(MODIFIERS).some((modifier) => event[modifier] !== shortcut[modifier])) return false;
  const key = event.key.toLowerCase();
  const byPlace = !/^[a-z]$/.test(key) && unchangedKey(event) === shortcut.key;
  if (key !== shortcut.key && !byPlace) return false;
  const typesText = key.length === 1 && !event.ctrlKey && !event.metaKey && (!event.altKey || byPlace);
  return !(typesText && isEditable(event.composedPath()[0]));
}

/**
 * A Mac's Option key changes the letter, and so does a layout that is not Latin. keyCode still has the letter on the
 * key in the user's layout, and `code` only its place on an American keyboard, where a French A is a Q.
 */
function unchangedKey({ keyCode, code }: KeyboardEvent): string {
  const labelled = String.fromCharCode(keyCode);
  return (/[A-Z\d]/.test(labelled) ? labelled : code.replace(/^(Key|Digit)/, "")).toLowerCase();
}

const isEditable = (target: EventTarget) => (target as Element).matches?.(":read-write");

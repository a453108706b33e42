// Sizes, times and messages, as people read them.

/** Makes a sentence of one of the server's or the client's messages, which have neither a capital nor a full stop. */
export function sentence(message: string): string {
  const text = message.trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const quotedList = (names: string[]) => new Intl.ListFormat("en").format(names.map((name) => `"${name}"`));

/** Returns a message that names the files lost in a reload, or "" if there are none. */
export const notKept = (names: string[] = []) =>
  names.length > 0 ? `${quotedList(names)} could not be kept through the reload. Attach it again.` : "";

export function fileSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

let timeFormat: Intl.DateTimeFormat | undefined;
let dateFormat: Intl.DateTimeFormat | undefined;

/** Gives the date only if it is not today's. */
export function shortTime(time: Date): string {
  timeFormat ??= new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
  dateFormat ??= new Intl.DateTimeFormat(undefined, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  return (time.toDateString() === new Date().toDateString() ? timeFormat : dateFormat).format(time);
}

// The overlay's script tag.

import { parseShortcut } from "../overlay/src/loader/shortcut";

export type Look = { key?: string; side?: string };
export type Attributes = Record<string, string>;

/** A bad key fails here, where its author is looking. */
export function attributesOf({ key, side }: Look): Attributes {
  if (key !== undefined) parseShortcut(key);
  return { ...(key && { "data-key": key }), ...(side && { "data-side": side }) };
}

/**
 * Adds the tag, unless the page has it. `folder` is the URL under which the overlay and the session are served.
 * It runs in the browser, under Vite from its text, so it may use nothing else in this file.
 */
export function addScript(folder: string, attributes: Attributes) {
  const src = `${folder}overlay.js`;
  if ([...document.scripts].some((script) => script.src === src)) return;
  const script = document.createElement("script");
  const all = { ...attributes, src, "data-discovery": `${folder}session` };
  for (const [name, value] of Object.entries(all)) script.setAttribute(name, value);
  script.nonce = document.querySelector<HTMLElement>("[nonce]")?.nonce ?? "";
  document.head.append(script);
}

// A frame of the page's own origin gets no overlay of its own. In Storybook, for one, Vite serves only the frame.

import { hearErrors } from "../raised";

/** Leaves this frame to the outer page's overlay, which it adds if need be. If that fails, it calls startHere. */
export function joinPage(
  page: Window,
  script: HTMLScriptElement,
  loader: { adoptFrames(): void } | undefined,
  startHere: () => void,
) {
  hearErrors(window);
  if (loader) return loader.adoptFrames();
  const copy = page.document.createElement("script");
  for (const { name, value } of script.attributes) copy.setAttribute(name, value);
  Object.assign(copy, { src: script.src, nonce: script.nonce, onerror: startHere });
  page.document.head.append(copy);
}

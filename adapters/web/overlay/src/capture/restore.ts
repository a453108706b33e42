// Gives a copy what its original shows, but has in no attribute or style.

import { frameOf, viewOf } from "../tree";
import { zoomOf } from "./boxes";

const GRID = ["grid-template-columns", "grid-template-rows", "grid-template-areas", "grid-auto-flow"];
const LAYOUT = ["display", "flex-flow", ...GRID, "gap", "place-items", "place-content", "padding"];
const BACKGROUND = ["image", "position", "size", "repeat", "attachment", "blend-mode"].map(
  (part) => `background-${part}`,
);
const CLEAR = "rgba(0, 0, 0, 0)";

export function restoreState(original: Element, copy: HTMLElement) {
  const { localName, scrollLeft, scrollTop, ownerDocument: document } = original;
  if (localName === "input") copy.toggleAttribute("checked", (original as HTMLInputElement).checked);
  if (localName === "option") copy.toggleAttribute("selected", (original as HTMLOptionElement).selected);
  if (localName === "use") restoreVariables(original, copy);
  if (original.matches(":modal, :popover-open")) raise(original, copy);
  if (original === document.body) restoreBody(document, copy);
  if (original === document.documentElement) return restorePage(original, copy);
  if (original === document.scrollingElement || !(scrollLeft || scrollTop)) return;
  if (localName === "input") copy.style.textIndent = `${-Math.abs(scrollLeft)}px`;
  else restoreScroll(original as HTMLElement, copy);
}

/** The library copies a shape's definition as it is written, so that may still need variables. */
function restoreVariables(use: Element, copy: HTMLElement) {
  const style = getComputedStyle(use);
  for (const name of style) {
    if (name.startsWith("--")) copy.style.setProperty(name, style.getPropertyValue(name));
  }
}

/** The window's background is the root's, or else the body's. */
function backgroundOwner(document: Document): Element {
  const { backgroundColor, backgroundImage } = getComputedStyle(document.documentElement);
  return (backgroundColor === CLEAR && backgroundImage === "none" && document.body) || document.documentElement;
}

/** Returns the browser's own colour under a page's background. A frame is clear, unless its scheme differs. */
export function canvasColour(page: Element): string | undefined {
  const frame = frameOf(page);
  if (frame && isDark(frame) === isDark(page)) return undefined;
  return isDark(page) ? "#121212" : "#ffffff";
}

function isDark(element: Element): boolean {
  const meta = element.ownerDocument.querySelector('meta[name="color-scheme"]');
  const scheme = getComputedStyle(element).colorScheme + (meta?.getAttribute("content") ?? "");
  return scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
}

/** The body lends its background and its overflow to the window, unless the root has its own. */
function restoreBody(document: Document, copy: HTMLElement) {
  if (backgroundOwner(document) === document.body) copy.style.background = "none";
  if (getComputedStyle(document.documentElement).overflow === "visible") copy.style.overflow = "visible";
}

function restorePage(page: Element, copy: HTMLElement) {
  const { scrollX, scrollY, innerWidth, innerHeight } = viewOf(page);
  const zoom = zoomOf(page);
  const content = scrollContent(page, copy, scrollX / zoom, scrollY / zoom, zoom);
  content.style.position = "relative";

  // The background is laid out in the root's box, and goes on beyond it, here under a clear border.
  const { x, y, width, height } = page.getBoundingClientRect();
  const beyond = Math.max(innerWidth, innerHeight) + Math.abs(scrollX) + Math.max(0, innerHeight - y - height);
  const px = (length: number) => `${length / zoom}px`;
  const background = document.createElement("div");
  const style = getComputedStyle(backgroundOwner(page.ownerDocument));
  for (const name of ["background-color", ...BACKGROUND])
    background.style.setProperty(name, style.getPropertyValue(name));
  Object.assign(background.style, {
    position: "fixed",
    zIndex: -(2 ** 31),
    inset: `${px(y - beyond)} auto auto ${px(x - beyond)}`,
    width: px(width),
    height: px(height),
    border: `${px(beyond)} solid transparent`,
  });
  copy.prepend(background);
  Object.assign(copy.style, { backgroundImage: "none", isolation: "isolate" });
}

/** A copy has no top layer, so a dialog gets a z-index, and a shadow for its backdrop. */
function raise(original: Element, copy: HTMLElement) {
  copy.removeAttribute("popover");
  copy.style.zIndex = String(2 ** 31 - 1);
  copy.style.boxShadow = `0 0 0 100vmax ${getComputedStyle(original, "::backdrop").backgroundColor}`;
}

function restoreScroll(original: HTMLElement, copy: HTMLElement) {
  scrollContent(original, copy, original.scrollLeft, original.scrollTop, 1);
  const [width, height] = [`${original.offsetWidth}px`, `${original.offsetHeight}px`];
  Object.assign(copy.style, { boxSizing: "border-box", width, height, inlineSize: width, blockSize: height });
}

/**
 * A copy cannot be scrolled, so its content is moved by a margin. The library would use a transform, which misplaces
 * what is fixed or sticky. It returns the box that it has put around the content.
 */
function scrollContent(original: Element, copy: HTMLElement, left: number, top: number, zoom: number): HTMLElement {
  const style = getComputedStyle(original);
  const content = document.createElement("div");
  for (const name of LAYOUT)
    content.style.setProperty(name, copy.style.getPropertyValue(name) || style.getPropertyValue(name));
  const isBlock = /^(block|inline-block|flow-root)$/.test(content.style.display);
  Object.assign(content.style, {
    display: isBlock ? "flow-root" : content.style.display.replace("inline-", ""),
    position: style.position === "static" ? "static" : "relative",
    boxSizing: "border-box",
    width: `${original.clientWidth / zoom}px`,
    height: `${(isBlock ? original.scrollHeight : original.clientHeight) / zoom}px`,
    // From right to left, the offset is negative, and only the right margin counts.
    margin: style.direction === "rtl" ? `${-top}px ${left}px 0 0` : `${-top}px 0 0 ${-left}px`,
  });
  content.append(...copy.childNodes);
  copy.append(content);
  const display = style.display.startsWith("inline") ? "inline-block" : "block";
  Object.assign(copy.style, { display, overflow: "hidden", padding: "0" });
  return content;
}

// Gives a copy what its original shows, but has in no attribute or style.

import { zoomOf } from "./elements";

const GRID = ["grid-template-columns", "grid-template-rows", "grid-template-areas", "grid-auto-flow"];
const LAYOUT = ["display", "flex-flow", ...GRID, "gap", "place-items", "place-content", "padding"];
const BACKGROUND = ["image", "position", "size", "repeat", "attachment", "blend-mode"].map(
  (part) => `background-${part}`,
);
const CLEAR = "rgba(0, 0, 0, 0)";

export function restoreState(original: Element, copy: HTMLElement) {
  const { localName, scrollLeft, scrollTop } = original;
  if (localName === "input") copy.toggleAttribute("checked", (original as HTMLInputElement).checked);
  if (localName === "option") copy.toggleAttribute("selected", (original as HTMLOptionElement).selected);
  if (localName === "use") restoreVariables(original, copy);
  if (localName === "iframe") {
    Object.assign(copy.style, {
      display: copy.style.display === "block" ? "block" : "inline-block",
      overflow: "hidden",
    });
  }
  if (original.matches(":modal, :popover-open")) raise(original, copy);
  if (original === document.body) restoreBody(copy);
  if (original === document.documentElement) return restorePage(copy);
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
function backgroundOwner(): Element {
  const { backgroundColor, backgroundImage } = getComputedStyle(document.documentElement);
  return (backgroundColor === CLEAR && backgroundImage === "none" && document.body) || document.documentElement;
}

/** Returns the browser's own colour, which lies under the page's background. */
export function canvasColour(): string {
  const meta = document.querySelector('meta[name="color-scheme"]');
  const scheme = getComputedStyle(document.documentElement).colorScheme + (meta?.getAttribute("content") ?? "");
  const dark =
    scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return dark ? "#121212" : "#ffffff";
}

/** The body lends its background and its overflow to the window, unless the root has its own. */
function restoreBody(copy: HTMLElement) {
  if (backgroundOwner() === document.body) copy.style.background = "none";
  if (getComputedStyle(document.documentElement).overflow === "visible") copy.style.overflow = "visible";
}

function restorePage(copy: HTMLElement) {
  const page = document.documentElement;
  const zoom = zoomOf(page);
  const content = scrollContent(page, copy, scrollX / zoom, scrollY / zoom, zoom);
  content.style.position = "relative";

  // The background is laid out in the root's box, and goes on beyond it, here under a clear border.
  const { x, y, width, height } = page.getBoundingClientRect();
  const beyond = Math.max(innerWidth, innerHeight) + Math.abs(scrollX) + Math.max(0, innerHeight - y - height);
  const px = (length: number) => `${length / zoom}px`;
  const background = document.createElement("div");
  const style = getComputedStyle(backgroundOwner());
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

// Draws what the window shows, from a copy of the DOM. That needs no permission, and cannot see into a frame of another origin.

import { createContext, destroyContext, domToCanvas } from "modern-screenshot";
import { OWN_REQUEST } from "../../../client/src/request";
import { MASK } from "../loader/secrets";
import type { Overlay } from "../shared";
import { HOST_TAG } from "../tree";
import { planCopy } from "./layout";

/** The model's API scales a larger picture down anyway. */
const LONGEST_SIDE = 2000;
const RESOURCE_TIMEOUT_MS = 3000;
const LAYOUT = ["display", "flex-flow", "grid-template-columns", "grid-template-rows", "grid-template-areas", "grid-auto-flow", "gap", "place-items", "place-content", "padding"];

export async function screenshot({ secrets, host }: Overlay): Promise<HTMLCanvasElement> {
  await checkPolicy();
  const page = document.documentElement;
  const maskPasswords = secrets.passwordMasker();
  const plan = planCopy(page);
  /** The elements that are being copied, outermost first. The library names an original only to filter, and its copy only to onCloneEachNode. */
  const copying: Element[] = [page];
  const context = await createContext(page, {
    width: innerWidth,
    height: innerHeight,
    scale: Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(innerWidth, innerHeight)),
    backgroundColor: canvasColour(),
    timeout: 1, // it first waits for every image to load, which a lazy one never does
    fetch: { requestInit: { cache: "force-cache", [OWN_REQUEST]: true } as RequestInit },
    font: document.fonts.size > 0 && allowsInlineStyles(host.root) ? {} : false,
    features: { copyScrollbar: false },
    filter(node) {
      if (node.nodeType !== Node.ELEMENT_NODE) return true;
      const element = node as Element;
      if (element.localName === HOST_TAG || element.localName === "head" || plan.omitted.has(element)) return false;
      copying.push(element);
      // A frame's content is copied as a root of its own, with no call to filter.
      const framed = (element as HTMLIFrameElement).contentDocument?.documentElement;
      if (framed && element.localName === "iframe") copying.push(framed);
      return true;
    },
    onCloneEachNode(copy) {
      if (copy.nodeType !== Node.ELEMENT_NODE) return;
      const original = copying.pop()!;
      if (plan.styles.has(original)) Object.assign((copy as HTMLElement).style, plan.styles.get(original));
      restoreState(original, copy as HTMLElement);
      if (secrets.isField(original) && original.value) (copy as Element).setAttribute("value", MASK);
      for (const child of copy.childNodes) {
        if (child.nodeType === Node.TEXT_NODE) child.nodeValue = maskPasswords(child.nodeValue ?? "");
      }
    },
    onCreateForeignObjectSvg() {
      context.timeout = 0; // only the drawing is left, which would come out blank if it were cut short
    },
  });
  context.timeout = RESOURCE_TIMEOUT_MS;
  // The library reads default styles in a frame. Its own would be added to the page's body, in a way that Trusted Types forbid.
  context.sandbox = host.root.appendChild(document.createElement("iframe"));
  context.sandbox.style.cssText = "position: fixed; width: 0; height: 0; visibility: hidden";
  try {
    return await domToCanvas(context);
  } finally {
    destroyContext(context);
  }
}

/** The copy is drawn as an image from a data: URL. Where that is forbidden, the library gives a blank picture and no error. */
async function checkPolicy() {
  const image = Object.assign(new Image(), { src: 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>' });
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error("this page's content security policy forbids it; add data: and blob: to img-src"));
  });
}

/** The library needs a style element to embed web fonts. Without one the picture is drawn in other fonts. */
function allowsInlineStyles(root: ShadowRoot): boolean {
  const style = root.appendChild(document.createElement("style"));
  const allowed = style.sheet !== null;
  style.remove();
  return allowed;
}

/** The window's background is the root's, or else the body's, over the browser's own. */
function canvasColour(): string {
  const colours = [document.documentElement, document.body].map((element) => getComputedStyle(element).backgroundColor);
  const scheme = getComputedStyle(document.documentElement).colorScheme + (document.querySelector('meta[name="color-scheme"]')?.getAttribute("content") ?? "");
  const dark = scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return colours.find((colour) => colour !== "rgba(0, 0, 0, 0)") ?? (dark ? "#121212" : "#ffffff");
}

/** Gives a copy what its original shows but has in no attribute or style. */
function restoreState(original: Element, copy: HTMLElement) {
  if (original instanceof HTMLInputElement) copy.toggleAttribute("checked", original.checked);
  if (original instanceof HTMLOptionElement) copy.toggleAttribute("selected", original.selected);
  if (original instanceof HTMLTextAreaElement) copy.textContent = original.value;
  if (original instanceof HTMLIFrameElement) Object.assign(copy.style, { display: copy.style.display === "block" ? "block" : "inline-block", overflow: "hidden" });
  if (original.matches(":modal, :popover-open")) raise(original, copy);
  // Unless the root has an overflow of its own, the body's applies to the window.
  if (original === document.body && getComputedStyle(document.documentElement).overflow === "visible") copy.style.overflow = "visible";
  if (original === document.documentElement) restoreScroll(original, copy, scrollX, scrollY);
  else if (original !== document.scrollingElement && (original.scrollTop || original.scrollLeft) && original.childElementCount > 0) {
    restoreScroll(original, copy, original.scrollLeft, original.scrollTop);
  }
}

/** A copy has no top layer, so a dialog gets a z-index, and a shadow for its backdrop. */
function raise(original: Element, copy: HTMLElement) {
  copy.removeAttribute("popover");
  copy.style.zIndex = String(2 ** 31 - 1);
  copy.style.boxShadow = `0 0 0 100vmax ${getComputedStyle(original, "::backdrop").backgroundColor}`;
}

/** A copy cannot be scrolled, so its content is moved by a margin. The library would use a transform, which misplaces what is fixed or sticky. */
function restoreScroll(original: Element, copy: HTMLElement, left: number, top: number) {
  const style = getComputedStyle(original);
  const isPage = original === document.documentElement;
  const content = document.createElement("div");
  for (const name of LAYOUT) content.style.setProperty(name, style.getPropertyValue(name));
  Object.assign(content.style, {
    display: style.display === "block" ? "flow-root" : style.display,
    position: isPage || style.position !== "static" ? "relative" : "static",
    boxSizing: "border-box",
    width: `${original.clientWidth}px`,
    height: `${style.display === "block" ? original.scrollHeight : original.clientHeight}px`,
    margin: `${-top}px 0 0 ${-left}px`,
  });
  content.append(...copy.childNodes);
  copy.append(content);
  Object.assign(copy.style, { display: style.display.startsWith("inline") ? "inline-block" : "block", overflow: "hidden", padding: "0" });
  if (isPage) return;
  const { offsetWidth, offsetHeight } = original as HTMLElement;
  Object.assign(copy.style, { boxSizing: "border-box", width: `${offsetWidth}px`, height: `${offsetHeight}px`, inlineSize: `${offsetWidth}px`, blockSize: `${offsetHeight}px` });
}

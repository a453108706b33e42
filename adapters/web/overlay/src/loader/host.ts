// The element that holds the overlay's shadow root, and keeps it usable above whatever the page shows.

import { screenBox } from "../screen";
import { closest, focusedElement, HOST_TAG } from "../tree";
import { isolateEvents, type Guard } from "./isolate";

export type Host = {
  root: ShadowRoot;
  guards: Set<Guard>;
  /** Brings the overlay above all that the page has opened since it was placed. */
  raise(): void;
};

const MODAL = "dialog:modal";
const MENU = '[popover]:not([popover="manual"]):popover-open';

export function createHost(): Host {
  const host = document.createElement(HOST_TAG);
  const root = host.attachShadow({ mode: "open" });
  // A popover is in the top layer: above any z-index, and free of an ancestor's clipping and transforms.
  host.popover = "manual";
  const guards = new Set<Guard>();
  isolateEvents(root, guards);

  /** A click outside a page's popover closes it, so the host moves into one that is open when picking starts. */
  let menu: Element | undefined;

  /** While a modal dialog is open, all outside it is inert, so the host moves into it. */
  function place() {
    const modal = closest(focusedElement(), isModal) ?? lastMatch(MODAL);
    const openMenu = menu?.matches(MENU) && (!modal || modal.contains(menu)) ? menu : undefined;
    const parent = openMenu ?? modal ?? document.documentElement;
    if (host.parentNode === parent) return;
    show(() => parent.append(host));
    parent.addEventListener(openMenu ? "toggle" : "close", place);
  }

  /** What is shown last is on top. Being removed from the top layer costs the focus and the scroll positions. */
  function show(remove: () => void) {
    const focused = root.activeElement as HTMLElement | null;
    const scrolled = [...root.querySelectorAll("[tabindex]")].map((element) => ({ element, top: element.scrollTop }));
    remove();
    host.showPopover();
    fit();
    for (const { element, top } of scrolled) element.scrollTop = top;
    focused?.focus({ preventScroll: true });
  }

  new MutationObserver((changes) => {
    if (!host.isConnected || changes.some((change) => change.type === "attributes")) place();
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["open"] });
  // The observer cannot see into shadow roots, but a dialog that opens there takes the focus.
  addEventListener("focusin", () => queueMicrotask(place), true);
  place();

  /** The host covers the screen. A page's `zoom` would scale it, and move its outlines off their elements. */
  function fit() {
    host.style.setProperty("--aiui-unzoom", String(1 / (host.parentElement?.currentCSSZoom ?? 1)));
    const screen = screenBox();
    for (const name of ["x", "y", "width", "height"] as const)
      host.style.setProperty(`--aiui-${name}`, screen.hasGrown ? `${screen[name]}px` : "");
  }
  addEventListener("load", fit);
  for (const type of ["resize", "scroll"]) visualViewport!.addEventListener(type, fit);

  function raise() {
    menu = lastMatch(MENU);
    place();
    show(() => host.togglePopover(false));
  }
  return { root, guards, raise };
}

/** A dialog in a frame leaves the rest of the page usable. */
const isModal = (element: Element) => element.ownerDocument === document && element.matches(MODAL);

const lastMatch = (selector: string) => [...document.querySelectorAll(selector)].at(-1);

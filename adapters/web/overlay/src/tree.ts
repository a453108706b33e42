// The page's elements as they are shown: through open shadow roots, slots and frames of the same origin, and without
// the overlay. A frame has classes of its own, so `instanceof` does not hold for its elements.

import type { View } from "./windows";

export const HOST_TAG = "aiui-overlay";

export const viewOf = (element: Element) => element.ownerDocument.defaultView as View;

/** Returns the frame that an element is in, within the page. */
export const frameOf = (element: Element) =>
  element.ownerDocument === document ? undefined : (viewOf(element)?.frameElement ?? undefined);

/** Returns what a frame shows, unless that is of another origin. */
export const documentIn = (element: Element) => (element as HTMLIFrameElement).contentDocument ?? undefined;

/** An element of a frame's earlier document still counts as connected. */
export const isOnPage = (element: Element | undefined): element is Element =>
  element !== undefined && element.isConnected && viewOf(element) !== null;

export const isHTML = (element: Element): element is HTMLElement => "innerText" in element;

export function parentOf(element: Element): Element | undefined {
  return (
    element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? frameOf(element)
  );
}

/** A frame has no children here, since its content is laid out apart. */
export function childrenOf(element: Element): Element[] {
  const slotted = element.localName === "slot" ? (element as HTMLSlotElement).assignedElements() : [];
  const children = slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).children];
  return children.filter((child) => child.localName !== HOST_TAG);
}

/** Returns the element itself, or the nearest one around it, that passes a test. */
export function closest(element: Element | undefined, passes: (element: Element) => boolean): Element | undefined {
  return !element || passes(element) ? element : closest(parentOf(element), passes);
}

export const isWithin = (inner: Element | undefined, outer: Element) =>
  closest(inner, (element) => element === outer) !== undefined;

export function focusedElement(root: DocumentOrShadowRoot = document): Element | undefined {
  const focused = root.activeElement ?? undefined;
  const inner = focused && (focused.shadowRoot ?? documentIn(focused));
  return (inner && focusedElement(inner)) ?? focused;
}

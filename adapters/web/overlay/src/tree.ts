// The page's elements as they are shown: through open shadow roots and slots, and without the overlay.

export const HOST_TAG = "aiui-overlay";

export function parentOf(element: Element): Element | undefined {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
}

export function childrenOf(element: Element): Element[] {
  const slotted = element instanceof HTMLSlotElement ? element.assignedElements() : [];
  const children = slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).children];
  return children.filter((child) => child.localName !== HOST_TAG);
}

/** Returns the element itself, or the nearest one around it, that passes a test. */
export function closest(element: Element | undefined, passes: (element: Element) => boolean): Element | undefined {
  return !element || passes(element) ? element : closest(parentOf(element), passes);
}

export function focusedElement(): Element | undefined {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused ?? undefined;
}

import { childrenOf, isHTML } from "../tree";
import { zoomOf, type Box } from "./boxes";

/** How the copy of a page differs from the page. */
export class Plan {
  /** What reaches into the window, or has a descendant that does. Children come before their parents. */
  shown = new Set<Element>();
  omitted = new Set<Element>();
  /** These are copied only for the room that they take. */
  unseen = new Set<Element>();
  /** What takes the room of a run of omitted elements, in the place of its first. */
  spacers = new Map<Element, HTMLElement>();
  styles = new Map<Element, Record<string, string>>();
  attributes = new Map<Element, Record<string, string>>();

  restyle(element: Element, style: Record<string, string>) {
    this.styles.set(element, { ...this.styles.get(element), ...style });
  }

  /** Leaves an element out, unless an svg in it defines what others draw: that stays, and takes no room. */
  omit(element: Element) {
    if (!definesShapes(element)) return void this.omitted.add(element);
    this.restyle(element, { position: "absolute", opacity: "0" });
    this.hollow(element);
  }

  /** A box that is out of sight keeps its size in the copy without its content. */
  hollow(element: Element) {
    if ("ownerSVGElement" in element && (element.ownerSVGElement || definesShapes(element))) return;
    this.unseen.add(element);
    const sizedByContent = isHTML(element) && /^(inline|contents|table-row.*)$/.test(getComputedStyle(element).display);
    for (const child of childrenOf(element)) {
      if (sizedByContent) this.hollow(child);
      else this.omit(child);
    }
  }
}

const definesShapes = (element: Element) =>
  element.firstElementChild !== null && element.querySelector("symbol, defs") !== null;

export const inFlow = ({ display, position }: CSSStyleDeclaration) =>
  display !== "none" && position !== "absolute" && position !== "fixed";

/** Reports whether all that an element lays out is its child elements, at their true size and from top to bottom. */
export function holdsOnlyElements(element: Element, style: CSSStyleDeclaration): element is HTMLElement {
  if (!isHTML(element) || element.matches("details, fieldset, button, select")) return false;
  const plain = style.columnCount === "auto" && style.columnWidth === "auto" && style.writingMode === "horizontal-tb";
  const scaled = Math.abs(element.getBoundingClientRect().height / zoomOf(element) - element.offsetHeight) > 1;
  const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  const generates = ["::before", "::after"]
    .map((pseudo) => getComputedStyle(element, pseudo))
    .some((pseudo) => pseudo.content !== "none" && inFlow(pseudo) && pseudo.clear === "none");
  return plain && !scaled && !hasText && !generates;
}

/** Returns the corner at which an element's content begins, in the element's own lengths. */
export function contentCorner(element: Element, style: CSSStyleDeclaration) {
  const { x, y } = ownBox(element);
  const { scrollLeft, scrollTop } =
    element === element.ownerDocument.scrollingElement ? { scrollLeft: 0, scrollTop: 0 } : element;
  return {
    x: x + element.clientLeft + parseFloat(style.paddingLeft) - scrollLeft,
    y: y + element.clientTop + parseFloat(style.paddingTop) - scrollTop,
  };
}

/** Returns an element's box in its own lengths, which differ from the window's under `zoom`. */
export function ownBox(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  const zoom = zoomOf(element);
  return { x: x / zoom, y: y / zoom, width: width / zoom, height: height / zoom };
}

/**
 * Returns an element's place in the flow. The copy shifts it from there as the page does. A sticky one is put where it
 * sticks.
 */
export function flowBox(element: Element, style: CSSStyleDeclaration): Box {
  const drawn = ownBox(element);
  const moved = `${style.transform}${style.translate}${style.scale}${style.rotate}` !== "nonenonenonenone";
  const shift = (edge: string) => (style.position === "relative" && parseFloat(edge)) || 0;
  if (!moved) return { ...drawn, x: drawn.x - shift(style.left), y: drawn.y - shift(style.top) };
  // A transform is taken to be about the centre, as it mostly is.
  const { offsetWidth: width = drawn.width, offsetHeight: height = drawn.height } = element as HTMLElement;
  const { e, f } = new DOMMatrix(style.transform);
  const [across, down] = [...style.translate.split(" "), "0"].map(
    (length, axis) => (parseFloat(length) || 0) * (length.endsWith("%") ? [width, height][axis] / 100 : 1),
  );
  return {
    x: drawn.x + (drawn.width - width) / 2 - e - across - shift(style.left),
    y: drawn.y + (drawn.height - height) / 2 - f - down - shift(style.top),
    width,
    height,
  };
}

// Picking. A clear sheet covers the page and takes the pointer and the keys, so none of the page's handlers fires.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ignoreFollowingClicks } from "../../../ui";
import { boxOf, type Box } from "../capture/boxes";
import { isForeignFrame } from "../capture/elements";
import { elementAt, moveByKey, scrollFrom } from "../capture/targets";
import { locate } from "../locate";
import type { Origin } from "../locate/origin";
import { screenBox } from "../screen";
import { isOnPage, isWithin } from "../tree";
import { shortSite } from "./parts";
import { useEachFrame } from "./useEachFrame";

type Props = {
  /** Where the outline starts, for the keyboard. */
  start: Element | undefined;
  count: number;
  onPick(target: Element | Box): void;
  onDone(): void;
  onCancel(): void;
};

type Point = { x: number; y: number };

/** A press that moves less than this is a click. */
const DRAG_PX = 6;
const DOUBLE_CLICK_MS = 500;
const LABEL_HEIGHT = 28;
const EDGE_PX = 4;

const between = (a: Point, b: Point): Box => ({
  x: Math.min(a.x, b.x),
  y: Math.min(a.y, b.y),
  width: Math.abs(a.x - b.x),
  height: Math.abs(a.y - b.y),
});

function pointOf({ clientX, clientY }: MouseEvent): Point {
  const { x, y } = screenBox();
  return { x: Math.round(clientX - x), y: Math.round(clientY - y) };
}

function elementUnder({ clientX, clientY }: MouseEvent): Element {
  const { x, y } = screenBox();
  return elementAt(clientX - x, clientY - y);
}

export const placed = ({ x, y, width, height }: Box) => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width}px`,
  height: `${height}px`,
});

export function Picker({ start, count, onPick, onDone, onCancel }: Props) {
  const sheet = useRef<HTMLDivElement>(null);
  const pressed = useRef<Point | undefined>(undefined);
  /** Until this time, a press with no move of the pointer is taken as the rest of a double click on the button. */
  const readyAt = useRef(performance.now() + DOUBLE_CLICK_MS);
  const [target, setTarget] = useState(start);
  const [region, setRegion] = useState<Box>();
  const box = useEachFrame(() => (isOnPage(target) ? boxOf(target) : undefined));
  useLayoutEffect(() => sheet.current?.focus({ preventScroll: true }), []);

  function pick(picked: Element | Box, more: boolean) {
    onPick(picked);
    if (!more) onDone();
  }

  function regionTo(event: PointerEvent): Box | undefined {
    const dragged = pressed.current && between(pressed.current, pointOf(event));
    return dragged && Math.min(dragged.width, dragged.height) >= DRAG_PX ? dragged : undefined;
  }

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0 || event.timeStamp < readyAt.current) return;
    pressed.current = pointOf(event);
    sheet.current?.setPointerCapture(event.pointerId);
  }

  function onPointerMove(event: PointerEvent) {
    readyAt.current = 0;
    setRegion(regionTo(event));
    if (!pressed.current) setTarget(elementUnder(event));
  }

  function onPointerUp(event: PointerEvent) {
    if (!pressed.current) return;
    // The arrow keys may have moved the outline out from the element under the pointer.
    const outlined =
      isOnPage(target) && isWithin(elementUnder(event), target) && event.pointerType === "mouse" ? target : undefined;
    const picked = regionTo(event) ?? outlined ?? elementUnder(event);
    endPress();
    if (!event.shiftKey) ignoreFollowingClicks();
    pick(picked, event.shiftKey);
  }

  function endPress() {
    pressed.current = undefined;
    setRegion(undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!/^(Escape|Enter| |Tab|Arrow.*)$/.test(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.key === "Escape") return onCancel();
    const current = isOnPage(target) ? target : undefined;
    if (event.key === "Enter" || event.key === " ")
      return current ? pick(current, event.shiftKey || event.key === " ") : onDone();
    const { width, height } = screenBox();
    const next = current ? moveByKey(current, event) : elementAt(width / 2, height / 2);
    if (!next) return;
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
    setTarget(next);
  }

  function onWheel(event: WheelEvent) {
    if (event.ctrlKey) return; // zooming
    event.preventDefault();
    scrollFrom(elementUnder(event), event);
    setTarget(elementUnder(event));
  }

  return (
    <>
      <div
        ref={sheet}
        class="sheet"
        role="application"
        aria-label="Pick an element. Tab and the arrow keys move, Enter picks, Space picks and goes on, and Escape ends."
        tabIndex={0}
        onPointerCancel={endPress}
        {...{ onPointerDown, onPointerMove, onPointerUp, onKeyDown, onWheel }}
      />
      {region && <div class="outline region" style={placed(region)} />}
      {!region && target && box && <div class="outline" style={placed(box)} />}
      {!region && target && box && <Label element={target} box={box} />}
      <div class="picker-bar">
        <span>{count > 0 ? `${count} picked` : "Click an element, or drag a region"}</span>
        <span class="keys">
          <kbd>Shift</kbd> several <kbd>↑↓</kbd> outer, inner <kbd>Esc</kbd> cancel
        </span>
        <button type="button" onClick={onDone}>
          {count > 0 ? "Done" : "Just type"}
        </button>
      </div>
    </>
  );
}

function Label({ element, box }: { element: Element; box: Box }) {
  const label = useRef<HTMLDivElement>(null);
  const [located, setLocated] = useState<{ element: Element; origin: Origin }>();
  useEffect(() => {
    let current = true;
    void locate(element).then((origin) => current && setLocated({ element, origin }));
    return () => {
      current = false;
    };
  }, [element]);
  useLayoutEffect(() => {
    const { style, offsetWidth } = label.current!;
    const { width, height } = screenBox();
    const top = box.y >= LABEL_HEIGHT + EDGE_PX ? box.y - LABEL_HEIGHT : box.y + box.height + EDGE_PX;
    style.top = `${top + LABEL_HEIGHT > height ? EDGE_PX : top}px`;
    style.left = `${Math.max(EDGE_PX, Math.min(box.x - 2, width - offsetWidth - EDGE_PX))}px`;
  });
  const origin = located?.element === element ? located.origin : undefined;
  return (
    <div ref={label} class="outline-label" role="status">
      {origin?.component && <b>{origin.component} </b>}
      <span>{`<${element.localName}>`}</span>
      {origin && <code> {isForeignFrame(element) ? "another origin: cannot pick inside" : shortSite(origin)}</code>}
    </div>
  );
}

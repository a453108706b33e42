// Keeps open the menus that a script closes when the pointer leaves. From the start of picking until the prompt is
// sent or dropped, they are not told that it has left. Then they are.

import { elementOf } from "../capture/picks";
import { POINTER_LEFT } from "../loader/isolate";
import { closest, isWithin } from "../tree";
import { windows } from "../windows";
import type { Model } from "./model";

/** Picks are being made, or wait in the open panel. */
export function isPointing({ view, evidence }: Pick<Model, "view" | "evidence">): boolean {
  const { picks, picksUnderWay } = evidence.snapshot;
  return view.snapshot.picking || (view.snapshot.open && picks.length + picksUnderWay > 0);
}

export function holdMenus(model: Model) {
  const { overlay, view, evidence } = model;
  const { host } = overlay.host.root;
  /** The last event of each type that an element was not told of. */
  const withheld = new Map<Element, Map<string, Event>>();
  /** It ends early if the user presses on the page, and so goes on using it. */
  let holding = false;

  const isHeld = (element: Element) =>
    withheld.has(element) || evidence.snapshot.picks.some((pick) => isWithin(elementOf(pick), element));

  function withhold(event: MouseEvent) {
    const from = event.composedPath()[0] as Element;
    const to = (event.relatedTarget as Element | null) ?? undefined;
    if (from.nodeType !== Node.ELEMENT_NODE || isWithin(from, host)) return;
    const leavesHeld = () => closest(from, (element) => isHeld(element) && !isWithin(to, element));
    if (!view.snapshot.picking && evidence.snapshot.picksUnderWay === 0 && !leavesHeld()) return;
    event.stopImmediatePropagation();
    withheld.set(from, (withheld.get(from) ?? new Map()).set(event.type, event));
  }

  function release() {
    holding = false;
    const relatedTarget = windows()
      .flatMap(({ document }) => [...document.querySelectorAll(":hover")])
      .at(-1);
    for (const [element, events] of withheld) {
      if (element.matches(":hover")) continue;
      for (const { type, bubbles, composed, constructor } of events.values()) {
        const options = { bubbles, composed, relatedTarget, pointerType: "mouse" };
        element.dispatchEvent(new (constructor as typeof PointerEvent)(type, options));
      }
    }
    withheld.clear();
  }

  overlay.host.guards.add((event) => {
    if (!holding) return;
    if (POINTER_LEFT.includes(event.type)) withhold(event as MouseEvent);
    else if (event.type === "pointerdown" && !event.composedPath().includes(host)) release();
  });
  function follow() {
    if (view.snapshot.picking) holding = true;
    else if (holding && !isPointing(model)) release();
  }
  view.subscribe(follow);
  evidence.subscribe(follow);
}

// A pick is a description that can be stored, and is tied to its element for as long as that can be found.

import { randomId } from "../../../client/src/internal";
import type { Secrets } from "../loader/secrets";
import { isOnPage } from "../tree";
import { boxOf, isInView, type Box } from "./boxes";
import { describe, type Description } from "./elements";
import { fileOf, findAgain } from "./refind";
import { findAlike } from "./selectors";
import { elementsOfRegion } from "./targets";

export type Pick = {
  id: string;
  /** The path of the page on which it was made. */
  path: string;
  /** The picked element, or the one around a region. */
  element: Description;
  region?: {
    /** From the corner of the element around it, with which it moves. */
    offset: Box;
    within: Description[];
  };
  /** The element can no longer be found, so its lines may be out of date. */
  gone?: boolean;
  /** The element's text has changed since it was picked, from this. */
  earlierText?: string;
  /** How many elements were like it, when it was last found. */
  alike?: number;
  note?: string;
};

const MOST_IN_REGION = 8;

const elements = new Map<string, WeakRef<Element>>();

/** Returns nothing for an element that is among the earlier picks. */
export async function makePick(target: Element | Box, earlier: Pick[], secrets: Secrets): Promise<Pick | undefined> {
  if (earlier.some((pick) => !pick.region && elementOf(pick) === target)) return undefined;
  const anchor = "nodeType" in target ? target : elementsOfRegion(target).around;
  const element = await describe(anchor, secrets);
  const pick: Pick = { id: randomId(), path: location.pathname, element, alike: findAlike(element.selector).length };
  elements.set(pick.id, new WeakRef(anchor));
  if ("nodeType" in target) return pick;
  const { x, y } = pick.element.box;
  const within = elementsOfRegion(target)
    .within.slice(0, MOST_IN_REGION)
    .map((inner) => describe(inner, secrets));
  return {
    ...pick,
    region: { offset: { ...target, x: target.x - x, y: target.y - y }, within: await Promise.all(within) },
  };
}

export const hasNotes = (picks: Pick[]) => picks.some(({ note }) => note?.trim());

export function elementOf(pick: Pick): Element | undefined {
  const element = elements.get(pick.id)?.deref();
  return isOnPage(element) ? element : undefined;
}

/** Returns where a pick is, given where its element is. */
export function boxFrom({ region }: Pick, anchor: Box): Box {
  return region ? { ...region.offset, x: anchor.x + region.offset.x, y: anchor.y + region.offset.y } : anchor;
}

/** Returns nothing for a pick that cannot be seen now. */
export function boxInView(pick: Pick): Box | undefined {
  const element = elementOf(pick);
  const box = element && boxFrom(pick, boxOf(element));
  return element && isInView(element, box) ? box : undefined;
}

/** Finds a pick's element again after it has been replaced, as by a reload. It reports whether it found a new one. */
export async function reattach(pick: Pick, secrets: Secrets): Promise<boolean> {
  if (elementOf(pick) || pick.path !== location.pathname) return false;
  const element = await findAgain(pick.element, secrets, pick.alike);
  if (element) elements.set(pick.id, new WeakRef(element));
  return element !== undefined;
}

export async function refreshPick(pick: Pick, secrets: Secrets): Promise<Pick> {
  await reattach(pick, secrets);
  const element = elementOf(pick);
  const now = element ? await describe(element, secrets) : withoutLines(pick.element);
  // What is hidden has no box and shows no text.
  const fresh = now.hidden ? { ...now, text: pick.element.text, box: pick.element.box } : now;
  const refreshed = {
    ...pick,
    element: fresh,
    gone: !element,
    alike: element ? findAlike(fresh.selector).length : pick.alike,
  };
  const pickedText = pick.earlierText ?? pick.element.text;
  if (!pick.region) return { ...refreshed, earlierText: fresh.text === pickedText ? undefined : pickedText };
  const within = pick.region.within.map(async (inner) => {
    const found = element && (await findAgain(inner, secrets));
    return found ? describe(found, secrets) : withoutLines(inner);
  });
  return { ...refreshed, region: { ...pick.region, within: await Promise.all(within) } };
}

function withoutLines(description: Description): Description {
  return {
    ...description,
    control: undefined,
    source: fileOf(description.source),
    usedAt: fileOf(description.usedAt),
    inside: fileOf(description.inside),
  };
}

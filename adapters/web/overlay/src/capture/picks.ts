// A pick is a description that can be stored, and is tied to its element for as long as that can be found.

import { randomId } from "../../../client/src/internal";
import type { Secrets } from "../loader/secrets";
import { boxOf, describe, textOf, type Box, type Description } from "./elements";
import { findAlike, findAll } from "./selectors";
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
/** A lost pick is looked for twice a second, and reading an element's text takes time. */
const MOST_COMPARED = 500;

const elements = new Map<string, WeakRef<Element>>();

/** Returns nothing for an element that is among the earlier picks. */
export async function makePick(target: Element | Box, earlier: Pick[], secrets: Secrets): Promise<Pick | undefined> {
  if (earlier.some((pick) => !pick.region && elementOf(pick) === target)) return undefined;
  const anchor = target instanceof Element ? target : elementsOfRegion(target).around;
  const element = await describe(anchor, secrets);
  const pick: Pick = { id: randomId(), path: location.pathname, element, alike: findAlike(element.selector).length };
  elements.set(pick.id, new WeakRef(anchor));
  if (target instanceof Element) return pick;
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
  return element?.isConnected ? element : undefined;
}

/** Returns where a pick is, given where its element is. */
export function boxFrom({ region }: Pick, anchor: Box): Box {
  return region ? { ...region.offset, x: anchor.x + region.offset.x, y: anchor.y + region.offset.y } : anchor;
}

export function currentBox(pick: Pick): Box | undefined {
  const element = elementOf(pick);
  return element && boxFrom(pick, boxOf(element));
}

/** Finds a pick's element again after it has been replaced, as by a reload. It reports whether it found a new one. */
export function reattach(pick: Pick, secrets: Secrets): boolean {
  if (elementOf(pick) || pick.path !== location.pathname) return false;
  const element = findAgain(pick.element, secrets, pick.alike);
  if (element) elements.set(pick.id, new WeakRef(element));
  return element !== undefined;
}

/**
 * Looks for the element with the same selector and text. Failing that, it takes a similar element with the same text,
 * which has moved, or the element with the same selector, whose text has changed. The last is not done if there are
 * fewer similar elements than before, since a neighbour may have taken the place of a deleted one.
 */
function findAgain({ selector, text }: Description, secrets: Secrets, alikeBefore = 0): Element | undefined {
  const only = (found: Element[]) => (found.length === 1 ? found[0] : undefined);
  const withText = (found: Element[]) => only(found.filter((element) => textOf(element, secrets) === text));
  const [matches, alike] = [findAll(selector), findAlike(selector)];
  const moved = () => (text && alike.length <= MOST_COMPARED ? withText(alike) : undefined);
  return withText(matches) ?? moved() ?? (alike.length >= alikeBefore ? only(matches) : undefined);
}

export async function refreshPick(pick: Pick, secrets: Secrets): Promise<Pick> {
  reattach(pick, secrets);
  const element = elementOf(pick);
  const fresh = element ? await describe(element, secrets) : withoutLines(pick.element);
  const refreshed = {
    ...pick,
    element: fresh,
    gone: !element,
    alike: element ? findAlike(fresh.selector).length : pick.alike,
  };
  const pickedText = pick.earlierText ?? pick.element.text;
  if (!pick.region) return { ...refreshed, earlierText: fresh.text === pickedText ? undefined : pickedText };
  const within = pick.region.within.map((inner) => {
    const found = element && findAgain(inner, secrets);
    return found ? describe(found, secrets) : withoutLines(inner);
  });
  return { ...refreshed, region: { ...pick.region, within: await Promise.all(within) } };
}

function withoutLines(description: Description): Description {
  const fileOf = (site: string | undefined) => site?.replace(/:\d+(:.*)?$/, "");
  return {
    ...description,
    source: fileOf(description.source),
    usedAt: fileOf(description.usedAt),
    inside: fileOf(description.inside),
  };
}

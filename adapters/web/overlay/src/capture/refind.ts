// Finds an element again from its description, after a reload or an edit has replaced it.

import type { Secrets } from "../loader/secrets";
import { locate } from "../locate";
import { quickOrigin } from "../locate/quick";
import { nameOf } from "../names";
import { textOf, type Description } from "./elements";
import { findAlike, findAll, INTO } from "./selectors";

/** A lost pick is looked for twice a second, and reading an element's text or source takes time. */
const MOST_COMPARED = 500;
const MOST_LOCATED = 20;

const CLASSES = /\.[\w-]+/g;

export const fileOf = (site: string | undefined) => site?.replace(/:\d+(:.*)?$/, "");

const only = (found: Element[]) => (found.length === 1 ? found[0] : undefined);

/**
 * It tries the surest signs first. An element whose text has changed is not taken by its selector if there are fewer
 * similar elements than before, since a neighbour may have taken the place of a deleted one.
 */
export async function findAgain(old: Description, secrets: Secrets, alikeBefore = 0): Promise<Element | undefined> {
  const { selector, text, accessibleName } = old;
  const hasWords = Boolean(text || accessibleName);
  const withWords = (found: Element[]) =>
    found.length > MOST_COMPARED
      ? []
      : found.filter(
          (element) =>
            textOf(element, secrets) === text && (text || !accessibleName || nameOf(element) === accessibleName),
        );
  const [matches, alike] = [findAll(selector), findAlike(selector)];
  const unchanged = only(withWords(matches)) ?? (hasWords ? only(withWords(alike)) : undefined);
  if (unchanged) return unchanged;

  // An edit of its classes leaves its place among its parents, its source and its words.
  const withoutOwnClasses = selector.replace(/\S+$/, (step) => step.replace(CLASSES, ""));
  const withoutClasses = selector.replace(CLASSES, "");
  const anywhere = [...withoutClasses.split(INTO).slice(0, -1), CSS.escape(old.tag)].join(INTO);
  const loosened = [withoutOwnClasses, withoutClasses, ...(old.source || old.usedAt ? [anywhere] : [])];
  for (const looser of hasWords ? loosened : []) {
    const restyled = await withSource(withWords(findAll(looser)), old);
    if (restyled) return restyled;
  }
  if (alike.length >= alikeBefore && only(matches)) return matches[0];
  // With its classes and its words both changed, only its very lines can tell.
  const hasLines = (element: Element) => {
    const { source, usedAt } = quickOrigin(element);
    return source === old.source && (!usedAt || usedAt === old.usedAt);
  };
  const sameTag = /:\d/.test(old.source ?? "") && alike.length === 0 ? findAll(anywhere) : [];
  return sameTag.length > MOST_COMPARED ? undefined : only(sameTag.filter(hasLines));
}

/** Returns the one that is written in the same files, or of several such, on the same lines. */
async function withSource(candidates: Element[], { source, usedAt }: Description): Promise<Element | undefined> {
  if (candidates.length > MOST_LOCATED) return undefined;
  const origins = await Promise.all(candidates.map(locate));
  const sharing = (part: (site: string | undefined) => string | undefined) =>
    candidates.filter(
      (_, index) => part(origins[index].source) === part(source) && part(origins[index].usedAt) === part(usedAt),
    );
  return only(sharing(fileOf)) ?? only(sharing((site) => site));
}

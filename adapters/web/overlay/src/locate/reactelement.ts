// Finds the React element that a fiber shows, as its author wrote it.

import { committed } from "./quick";
import type { Fiber } from "./reactdebug";

/** What a server component made may have come later than its parent. */
const opened = (child: any): any[] =>
  Array.isArray(child) ? child.flatMap(opened) : child?._payload ? opened(child._payload.value) : [child];

export function elementOf(fiber: Fiber): any {
  const given = fiber.return && committed(fiber.return).memoizedProps;
  const shown = opened(given?.children ?? given).find((child) => child?.props && child.props === fiber.memoizedProps);
  return shown ?? originalOfCopy(fiber);
}

/**
 * Under `asChild` or `render`, a library shows a copy of the element that it was given, with more props. The copy keeps
 * the original's type and children, and the original is still among the props of a component just around it.
 */
export function originalOfCopy({ return: parent, type, elementType, memoizedProps }: Fiber): any {
  // A hot update gives a component a new function of the same name.
  const hasType = (child: any) => child.type === elementType || (type?.name && child.type?.name === type.name);
  const isOriginal = (child: any) =>
    child?.$$typeof && child.props && hasType(child) && child.props.children === memoizedProps?.children;
  for (let outer = parent; outer && typeof outer.type !== "string"; outer = outer.return) {
    const alike = Object.values(committed(outer).memoizedProps ?? {})
      .flatMap(opened)
      .filter(isOriginal);
    if (alike.length > 0) return alike.length === 1 ? alike[0] : undefined;
  }
  return undefined;
}

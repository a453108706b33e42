import type { Origin } from "./index";
import { recordedSite } from "./jsxsites";
import { siteFromDebugInfo } from "./reactdebug";

/** React's private record of an element or a component. */
export type Fiber = any;

export async function reactOrigin(element: Element): Promise<Origin | undefined> {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber$"));
  if (!key) return undefined;
  const fiber = committed((element as any)[key]);
  const source = await siteOf(fiber);
  // The owner is the component that wrote the element, which for children is not the one that shows them.
  let owner = ownerOf(fiber);
  const component = owner && nameOf(owner.type);
  for (; owner; owner = ownerOf(owner)) {
    const usedAt = await siteOf(owner);
    // A library's inner components mean nothing to the user, so its element takes the name that the app uses.
    if (usedAt) return { component: source ? component : nameOf(owner.type), source, usedAt };
  }
  return { component, source };
}

const siteOf = async (fiber: Fiber) => recordedSite(fiber.memoizedProps) ?? (await siteFromDebugInfo(fiber, nameOf(fiber.type)));

/** A server component's record is no fiber, and has no tag. */
const ownerOf = (fiber: Fiber): Fiber | undefined => (fiber._debugOwner?.tag === undefined ? undefined : committed(fiber._debugOwner));

/** React keeps two copies of each fiber, and a reference may be to the outdated one. This returns the one on screen. */
function committed(fiber: Fiber): Fiber {
  if (!fiber.return) return fiber.stateNode?.current ?? fiber;
  for (let child = committed(fiber.return).child; child; child = child.sibling) {
    if (child === fiber || child === fiber.alternate) return child;
  }
  return fiber;
}

/** memo and forwardRef wrap the function that has the name. */
function nameOf(type: any): string | undefined {
  if (!type || typeof type === "string") return type;
  return type.displayName || type.name || nameOf(type.render ?? type.type);
}

import type { Origin } from "./origin";
import { committed, recordedSite } from "./quick";
import { originalOfCopy } from "./reactelement";
import { siteFromDebugInfo, type Fiber, type Site } from "./reactdebug";

export async function reactOrigin(elementFiber: Fiber): Promise<Origin> {
  const fiber = committed(elementFiber);
  const source = fiber.memoizedProps?.["data-source-loc"] ?? (await siteOf(fiber))?.site;
  // The owner is the component that wrote the element, which for children is not the one that shows them.
  let owner = ownerOf(fiber);
  const component = owner && nameOf(owner);
  for (; owner; owner = ownerOf(owner)) {
    const use = await siteOf(owner);
    // A library's inner components mean nothing to the user, so its element takes the name that the app uses.
    if (use) return { component: source ? component : (use.tag ?? nameOf(owner)), source, usedAt: use.site };
  }
  return { component, source };
}

async function siteOf(fiber: Fiber): Promise<Site | undefined> {
  const site = recordedSite(fiber.memoizedProps) ?? recordedSite(originalOfCopy(fiber)?.props);
  return site ? { site } : siteFromDebugInfo(fiber, nameOf(fiber));
}

/** A server component has no fiber, but a record with its name, its owner and its stack. */
const isServerComponent = (fiber: Fiber) => fiber.tag === undefined;

function ownerOf(fiber: Fiber): Fiber | undefined {
  // A copy of an element may name the library that made it.
  const original = !recordedSite(fiber.memoizedProps) && originalOfCopy(fiber);
  const owner = isServerComponent(fiber) ? fiber.owner : (original?._owner ?? fiber._debugOwner);
  return owner && !isServerComponent(owner) ? committed(owner) : (owner ?? undefined);
}

const nameOf = (fiber: Fiber): string | undefined => (isServerComponent(fiber) ? fiber.name : typeNameOf(fiber.type));

/** memo and forwardRef wrap the function that has the name. */
function typeNameOf(type: any): string | undefined {
  if (!type || typeof type === "string") return type;
  return type.displayName || type.name || typeNameOf(type.render ?? type.type);
}

import type { Origin } from "./index";
import { componentNameOf, isLibrary } from "./paths";

/** Vue keeps a component's file, and no lines. */
export function vueOrigin(element: any): Origin | undefined {
  // ctx is the component whose template has the element. For a slot's content, that is not the one that shows it.
  const author = element.__vnode?.ctx;
  if (!author) return undefined;
  const { name, __name, __file } = author.type;
  return { component: name ?? __name ?? (__file && componentNameOf(__file)), source: appFileOf(author), usedAt: fileThatUses(author) };
}

function appFileOf(instance: any): string | undefined {
  const file = instance.type.__file;
  // A library's build leaves a bare name here.
  return file?.includes("/") && !isLibrary(file) ? file : undefined;
}

function fileThatUses(instance: any): string | undefined {
  const user = instance.vnode.ctx;
  return user ? (appFileOf(user) ?? fileThatUses(user)) : undefined;
}

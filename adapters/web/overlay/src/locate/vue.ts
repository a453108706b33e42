import type { Origin } from "./origin";
import { componentNameOf, isLibrary } from "./paths";

/** Vue itself keeps a component's file, and no lines. The Vite plugin stamps those: see vite/vue.ts. */
export function vueOrigin(element: any): Origin | undefined {
  // ctx is the component whose template has the element. For a slot's content, that is not the one that shows it.
  const author = element.__vnode?.ctx;
  if (!author) return undefined;
  // A tag that the app wrote may be an element of its own, as with <component is="a">.
  const source = useOf(element.__vnode)?.site ?? appFileOf(author);
  const used = writtenByApp(author);
  const use = used && useOf(used.vnode);
  // A library's inner components mean nothing to the user, so its element takes the name that the app uses.
  const component = source ? nameOf(author) : (use?.tag ?? nameOf(used ?? author));
  return { component, source, usedAt: use?.site ?? (used && appFileOf(used.vnode.ctx)) };
}

function nameOf(instance: any): string | undefined {
  const { name, __name, __file } = instance.type;
  return name ?? __name ?? (__file && componentNameOf(__file));
}

function appFileOf(instance: any): string | undefined {
  const file = instance.type.__file;
  // A library's build leaves a bare name here.
  return file?.includes("/") && !isLibrary(file) ? file : undefined;
}

/** Returns the instance itself, or the nearest of those that made it, whose tag is in one of the app's templates. */
function writtenByApp(instance: any): any {
  const user = instance.vnode.ctx;
  return user && (appFileOf(user) ? instance : writtenByApp(user));
}

function useOf(vnode: any): { tag: string; site: string } | undefined {
  const [, tag, site] = /^<(\S+)> (.+)/.exec(vnode.props?.ref_key) ?? [];
  return site ? { tag, site } : undefined;
}

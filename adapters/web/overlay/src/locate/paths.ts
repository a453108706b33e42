import { ownTag } from "../loader/tag";
import { windows } from "../windows";

/** Turbopack names a library's chunk node_modules_…. */
export const isLibrary = (file: string) => /(^|\/)(node_modules[/_]|\.svelte-kit\/)/.test(file);

/** Returns "Cart" for "src/Cart.vue". */
export const componentNameOf = (file: string) => file.replace(/^.*\/|\.\w+$/g, "");

/** Returns the path that a source map's URL stands for: from the project's root, or else absolute. */
export function pathOf(url: string): string {
  const { protocol, pathname } = new URL(url, location.href);
  const path = decodeURIComponent(pathname);
  if (protocol === "file:") return fromRoot(path.replace(/^\/(?=[A-Za-z]:)/, ""));
  const base = viteUrl()?.pathname ?? "/";
  return (path.startsWith(base) ? path.slice(base.length) : path.replace(/^\//, "")).replace(/^@fs|^\[project\]\//, "");
}

/** Shortens an absolute path, if the project's root is known and holds it. */
export function fromRoot(file: string): string {
  const root = tagWith("[data-root][data-discovery]")?.dataset.root;
  return root && file.startsWith(`${root.replaceAll("\\", "/")}/`) ? file.slice(root.length + 1) : file;
}

/** Returns the URL under which Vite serves this page's modules, if it does. A backend's page has another origin. */
export function viteUrl(): URL | undefined {
  // SvelteKit imports the client with no tag. The overlay's tag is marked, since the proxy and Next add one too.
  const script = tagWith('[src$="/@vite/client"]') ?? tagWith("[data-vite]");
  return script ? new URL("..", script.src) : undefined;
}

export const pageScripts = () => windows().flatMap(({ document }) => [...document.scripts]);

function tagWith(attributes: string): HTMLScriptElement | undefined {
  return [ownTag, ...pageScripts()].find((script) => script?.matches(attributes));
}

/** Tools spell one file from different roots, so this compares the ends. */
export const sameFile = (a: string, b: string) => `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);

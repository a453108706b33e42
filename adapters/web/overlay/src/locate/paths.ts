export const isLibrary = (file: string) => /(^|\/)(node_modules|\.svelte-kit)\//.test(file);

/** Returns "Cart" for "src/Cart.vue". */
export const componentNameOf = (file: string) => file.replace(/^.*\/|\.\w+$/g, "");

/** Returns the path that a source map's URL stands for: from the project's root, or else absolute. */
export function pathOf(url: string): string {
  const path = decodeURIComponent(new URL(url, location.href).pathname);
  const base = viteBase() ?? "/";
  return (path.startsWith(base) ? path.slice(base.length) : path.replace(/^\//, "")).replace(/^@fs/, "");
}

/** Returns the path under which Vite serves this page's modules, if it does. */
export function viteBase(): string | undefined {
  const script = document.querySelector<HTMLScriptElement>('script[src$="/@vite/client"], script[src$="/@aiui/overlay.js"]');
  return script ? new URL("..", script.src).pathname : undefined;
}

/** Tools spell one file from different roots, so this compares the ends. */
export const sameFile = (a: string, b: string) => `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);

import type { Origin } from "./origin";
import { componentNameOf, isLibrary } from "./paths";
import { scriptsThatMayHold } from "./scripts";
import { readScripts, sourceText } from "./sourcemaps";

type Position = { file: string; line: number; column: number };

export async function svelteOrigin(element: any): Promise<Origin | undefined> {
  const meta = element.__svelte_meta;
  if (!meta?.loc) return undefined;
  let use = meta.parent;
  while (use && (use.type !== "component" || isLibrary(use.file) || use.file === meta.loc.file)) use = use.parent;
  return {
    component: componentNameOf(meta.loc.file),
    source: isLibrary(meta.loc.file) ? undefined : await checked(meta.loc, element.localName),
    usedAt: use ? await checked(use, use.componentTag) : undefined,
  };
}

/**
 * Svelte counts lines after preprocessing, which may have moved them. So the file as written must have the tag there.
 */
async function checked({ file, line, column }: Position, tag: string): Promise<string> {
  const scripts = await readScripts(scriptsThatMayHold(file));
  const text = scripts.map((script) => sourceText(script, file)).find(Boolean);
  const found = text?.split("\n")[line - 1]?.slice(column) ?? "";
  return found.startsWith(`<${tag}`) || found.startsWith("<svelte:element") ? `${file}:${line}` : file;
}

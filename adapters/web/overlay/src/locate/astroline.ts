import type { AstroStamp } from "./astro";
import type { Origin } from "./origin";
import { componentNameOf, fromRoot, isLibrary } from "./paths";
import { fetchText, readOnce, scriptsThatMayHold } from "./scripts";

export async function astroOrigin(element: Element, { file, place }: AstroStamp): Promise<Origin> {
  const component = componentNameOf(file);
  if (isLibrary(file)) return { component };
  const text = await readOnce(`${scriptsThatMayHold(file)[0]}?import&raw`, readRaw);
  const line = text && lineOfTag(element, text, place);
  return { component, source: line ? `${fromRoot(file)}:${line}` : fromRoot(file) };
}

/** Vite gives a file's text as a module that exports one string. */
async function readRaw(url: string): Promise<string> {
  return JSON.parse(/^export default (".*")/.exec(await fetchText(url))![1]);
}

/**
 * Astro stamps the place of an element's first child, which may be lines below its tag. Only an empty one has its own.
 */
function lineOfTag(element: Element, text: string, place: string): number | undefined {
  const [line, column] = place.split(":").map(Number);
  const offset = text.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
  const tag = element.localName;
  // The place of an element is that of its name, just after the "<".
  const atChildAlike = text.endsWith("><", offset) && element.firstElementChild?.localName === tag;
  const last = offset - (atChildAlike ? 2 : 1);
  const opening = [...text.matchAll(/<([\w.-]+)/g)].findLast((match) => match.index <= last && match[1] === tag);
  return opening && text.slice(0, opening.index).split("\n").length;
}

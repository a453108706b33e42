// Draws what the window shows, from a copy of the DOM. That needs no permission, and cannot see into a frame
// of another origin.

import { createContext, destroyContext, domToCanvas, type Context } from "modern-screenshot";
import { clip, OWN_REQUEST, type Overlay } from "../shared";
import { Copier } from "./copier";
import { listGaps } from "./gaps";
import { planCopy } from "./layout";
import { toPNG } from "./marks";
import { maskSecrets } from "./mask";
import { fetchImage, needsStill, RESOURCE_TIMEOUT_MS, stillOf, type Still } from "./media";
import { Pacer, PageChanged } from "./pacer";
import type { Plan } from "./plan";
import { canvasColour } from "./restore";

/** `gaps` names what could not be drawn. */
type Screenshot = { png: Blob; gaps: string[] };

/** The model's API scales a larger picture down anyway. */
const LONGEST_SIDE = 2000;
const LONGEST_GAP = 400;

/** `measure` is called at the moment that the picture shows. It may be called twice. */
export async function screenshot(overlay: Overlay, measure = () => {}): Promise<Screenshot> {
  await checkPolicy();
  const stills = new Map<Element, Still>();
  const plan = () => {
    measure();
    return planCopy(document.documentElement);
  };
  const pacer = new Pacer();
  try {
    const first = plan();
    await Promise.all(
      [...first.shown].filter(needsStill).map(async (element) => stills.set(element, await stillOf(element))),
    );
    return await draw(overlay, first, stills, pacer);
  } catch (error) {
    if (!(error instanceof PageChanged)) throw error;
    return draw(overlay, plan(), stills);
  } finally {
    pacer.end();
  }
}

/** With no pacer, the page is copied in one go. */
async function draw(
  { secrets, host }: Overlay,
  plan: Plan,
  stills: Map<Element, Still>,
  pacer?: Pacer,
): Promise<Screenshot> {
  const gaps = new Set<string>();
  const use = ({ src, gap }: Still) => {
    if (gap) gaps.add(clip(maskSecrets(secrets.passwordMasker()(gap)), LONGEST_GAP));
    return src;
  };
  const copier = new Copier(plan, new Map([...stills].map(([element, still]) => [element, use(still)])), secrets);
  // The library waits for every image in the node that it is given, seen or not, so it is given the page only
  // afterwards.
  const context: Context<HTMLElement> = await createContext(document.createElement("div"), {
    width: innerWidth,
    height: innerHeight,
    scale: Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(innerWidth, innerHeight)),
    backgroundColor: canvasColour(),
    timeout: RESOURCE_TIMEOUT_MS,
    fetch: { requestInit: { cache: "force-cache", [OWN_REQUEST]: true } as RequestInit },
    fetchFn: async (url) => use(await fetchImage(url)),
    font: document.fonts.size > 0 && allowsInlineStyles(host.root) ? {} : false,
    // A design system has hundreds of variables, and the values that use them are worked out already.
    includeStyleProperties: [...getComputedStyle(document.documentElement)].filter((name) => !name.startsWith("--")),
    features: { copyScrollbar: false },
    filter: (node) => copier.begin(node),
    onCloneEachNode(copy) {
      copier.finish(copy);
      return pacer?.pause();
    },
    onCloneNode() {
      const sheet = context.svgStyleElement!;
      sheet.textContent = copier.finishRules(sheet.textContent);
    },
    onEmbedNode: () =>
      missingFonts(context).forEach((family) => gaps.add(`the font ${family}: its text is in another font`)),
    onCreateForeignObjectSvg() {
      context.timeout = 0; // only the drawing is left, which would come out blank if it were cut short
    },
  });
  context.node = document.documentElement;
  // The library reads default styles in a frame. Its own would be added to the page's body, in a way that
  // Trusted Types forbid.
  context.sandbox = host.root.appendChild(document.createElement("iframe"));
  context.sandbox.style.cssText = "position: fixed; width: 0; height: 0; visibility: hidden";
  try {
    return { png: await toPNG(await domToCanvas(context)), gaps: listGaps(gaps) };
  } finally {
    destroyContext(context);
  }
}

/** The copy is drawn from a data: URL. Where that is forbidden, the library silently gives a blank picture. */
async function checkPolicy() {
  const image = Object.assign(new Image(), {
    src: 'data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
  });
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () =>
      reject(new Error("this page's content security policy forbids it; add data: and blob: to img-src"));
  });
}

/** The library needs a style element to embed web fonts. Without one the picture is drawn in other fonts. */
function allowsInlineStyles(root: ShadowRoot): boolean {
  const style = root.appendChild(document.createElement("style"));
  const allowed = style.sheet !== null;
  style.remove();
  return allowed;
}

/** Returns the web fonts that the copy uses and does not have, such as those of another origin's style sheet. */
function missingFonts({ fontFamilies, svgStyleElement }: Context): string[] {
  const faces = svgStyleElement!.textContent.toLowerCase().match(/@font-face[^}]*/g) ?? [];
  const embedded = faces
    .filter((face) => /data:|local\(/.test(face))
    .map((face) => /font-family: "?([^";]*)/.exec(face)?.[1]);
  const loaded = [...document.fonts]
    .filter(({ status }) => status === "loaded")
    .map(({ family }) => family.replaceAll('"', ""));
  return loaded.filter((family) => fontFamilies.has(family.toLowerCase()) && !embedded.includes(family.toLowerCase()));
}

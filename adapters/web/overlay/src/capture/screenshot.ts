// Draws what the window shows, from a copy of the DOM. That needs no permission, and cannot see into a frame
// of another origin.

import { createContext, destroyContext, domToCanvas, type Context } from "modern-screenshot";
import { screenBox } from "../screen";
import { clip, OWN_REQUEST, type Overlay } from "../shared";
import { documentIn } from "../tree";
import type { View } from "../windows";
import { isHidden, type Box } from "./boxes";
import { Copier } from "./copier";
import { BLANK, listGaps } from "./gaps";
import { planCopy } from "./layout";
import { toPNG } from "./marks";
import { fetchImage, needsStill, RESOURCE_TIMEOUT_MS, stillOf, type Still } from "./media";
import { Pacer, PageChanged } from "./pacer";
import { maskAll } from "./page";
import type { Plan } from "./plan";
import { canvasColour } from "./restore";

/** `gaps` names what could not be drawn. */
type Screenshot = { png: Blob; gaps: string[] };

/** The model's API scales a larger picture down anyway. */
const LONGEST_SIDE = 2000;
/** A frame may be as tall as its content, of which the window shows a part. */
const LONGEST_FRAME_SIDE = 8000;
const LONGEST_GAP = 400;

/** `measure` is called for each window at the moment that the picture shows, perhaps twice. It gets what is in view. */
type Measure = (view: View, shown: Set<Element>) => void;

type Job = { overlay: Overlay; measure: Measure; gaps: Set<string> };

export async function screenshot(overlay: Overlay, measure: Measure = () => {}): Promise<Screenshot> {
  await checkPolicy();
  const gaps = new Set<string>();
  let screen = screenBox();
  const measureAll: Measure = (view, shown) => {
    if (view === window) screen = screenBox();
    measure(view, shown);
  };
  const scale = Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(screen.width, screen.height));
  const canvas = await drawWindow(window, scale, { overlay, measure: measureAll, gaps });
  return { png: await toPNG(screen.hasGrown ? crop(canvas, screen, scale) : canvas), gaps: listGaps(gaps) };
}

function crop(whole: HTMLCanvasElement, { x, y, width, height }: Box, scale: number): HTMLCanvasElement {
  const part = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  part.getContext("2d")!.drawImage(whole, -Math.round(x * scale), -Math.round(y * scale));
  return part;
}

async function drawWindow(view: View, scale: number, job: Job): Promise<HTMLCanvasElement> {
  const stills = new Map<Element, Still>();
  const plan = () => {
    const planned = planCopy(view.document.documentElement);
    job.measure(view, planned.shown);
    return planned;
  };
  const pacer = new Pacer(view);
  try {
    const first = plan();
    const take = async (element: Element) =>
      stills.set(element, (await frameStill(element, scale, job)) ?? (await stillOf(element)));
    await Promise.all([...first.shown].filter(needsStill).map(take));
    return await draw(view, scale, job, first, stills, pacer);
  } catch (error) {
    if (!(error instanceof PageChanged)) throw error;
    return draw(view, scale, job, plan(), stills);
  } finally {
    pacer.end();
  }
}

/** Draws a frame of this origin as a window of its own. It returns nothing for any other element, or if it fails. */
async function frameStill(element: Element, scale: number, job: Job): Promise<Still | undefined> {
  const view = element.matches("iframe, frame") && (documentIn(element)?.defaultView as View | undefined);
  if (!view) return undefined;
  const { innerWidth, innerHeight } = view;
  if (innerWidth * innerHeight <= 1 || isHidden(element)) return { src: BLANK };
  return drawWindow(view, Math.min(scale, LONGEST_FRAME_SIDE / Math.max(innerWidth, innerHeight)), job).then(
    (canvas) => ({ src: canvas.toDataURL() }),
    () => undefined,
  );
}

/** With no pacer, the page is copied in one go. */
async function draw(
  { document, innerWidth, innerHeight }: View,
  scale: number,
  { overlay: { secrets, host }, gaps }: Job,
  plan: Plan,
  stills: Map<Element, Still>,
  pacer?: Pacer,
): Promise<HTMLCanvasElement> {
  const page = document.documentElement;
  const use = ({ src, gap }: Still) => {
    if (gap) gaps.add(clip(maskAll(gap, secrets), LONGEST_GAP));
    return src;
  };
  const copier = new Copier(page, plan, new Map([...stills].map(([element, still]) => [element, use(still)])), secrets);
  // The library waits for every image in the node that it is given, seen or not, so it is given the page only
  // afterwards.
  const context: Context<HTMLElement> = await createContext(document.createElement("div"), {
    width: innerWidth,
    height: innerHeight,
    scale,
    backgroundColor: canvasColour(page),
    timeout: RESOURCE_TIMEOUT_MS,
    fetch: { requestInit: { cache: "force-cache", [OWN_REQUEST]: true } as RequestInit },
    fetchFn: async (url) => use(await fetchImage(url)),
    font: document.fonts.size > 0 && allowsInlineStyles(host.root) ? {} : false,
    // A design system has hundreds of variables, and the values that use them are worked out already.
    includeStyleProperties: [...getComputedStyle(page)].filter((name) => !name.startsWith("--")),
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
      missingFonts(context, document).forEach((family) => gaps.add(`the font ${family}: its text is in another font`)),
    onCreateForeignObjectSvg() {
      context.timeout = 0; // only the drawing is left, which would come out blank if it were cut short
    },
  });
  context.node = page;
  // The library reads default styles in a frame. Its own would be added to the page's body, in a way that
  // Trusted Types forbid.
  context.sandbox = host.root.appendChild(document.createElement("iframe"));
  context.sandbox.style.cssText = "position: fixed; width: 0; height: 0; visibility: hidden";
  try {
    return await domToCanvas(context);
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
function missingFonts({ fontFamilies, svgStyleElement }: Context, document: Document): string[] {
  const faces = svgStyleElement!.textContent.toLowerCase().match(/@font-face[^}]*/g) ?? [];
  const embedded = faces
    .filter((face) => /data:|local\(/.test(face))
    .map((face) => /font-family: "?([^";]*)/.exec(face)?.[1]);
  const loaded = [...document.fonts]
    .filter(({ status }) => status === "loaded")
    .map(({ family }) => family.replaceAll('"', ""));
  return loaded.filter((family) => fontFamilies.has(family.toLowerCase()) && !embedded.includes(family.toLowerCase()));
}

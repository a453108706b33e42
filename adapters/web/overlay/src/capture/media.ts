// Canvases, videos, frames and images: what a copy of the DOM does not have by itself.

import { request } from "../../../client/src/internal";
import { viewOf } from "../tree";
import { boxOf, wordBox } from "./boxes";
import { BLANK, HATCHED } from "./gaps";

/** An image's URL. `gap` names what could not be drawn in it. */
export type Still = { src: string; gap?: string };

export const RESOURCE_TIMEOUT_MS = 3000;
/** An animation may skip frames. */
const FRAMES_TRIED = 3;
/** A hidden tab has no frames. */
const FRAME_TIMEOUT_MS = 100;
const LONGEST_SIDE = 2000;

export const needsStill = (element: Element) => element.matches("canvas, video, embed, object, iframe, frame");

export async function stillOf(element: Element): Promise<Still> {
  const lacking = (what: string, src = HATCHED) => ({
    src,
    gap: `<${element.localName}> ${wordBox(boxOf(element))}: ${what}`,
  });
  const { HTMLVideoElement, HTMLCanvasElement } = viewOf(element);
  try {
    if (element instanceof HTMLVideoElement) {
      const showsPoster = element.poster && element.played.length === 0;
      return {
        src: showsPoster ? element.poster : (readPixels(element, element.videoWidth, element.videoHeight) ?? BLANK),
      };
    }
    if (!(element instanceof HTMLCanvasElement)) return lacking("hatched, as its content cannot be read");
    // WebGL's pixels can be read only within the frame in which the page has drawn them.
    let src = readPixels(element, element.width, element.height);
    for (let tried = 0; !src && tried < FRAMES_TRIED; tried++) {
      await new Promise((resolve) => {
        requestAnimationFrame(resolve);
        setTimeout(resolve, FRAME_TIMEOUT_MS);
      });
      src = readPixels(element, element.width, element.height);
    }
    // An empty canvas is not hatched, since one often covers a whole page.
    return src
      ? { src }
      : lacking("left blank; it is empty, or it is WebGL, which can be read only while it animates", BLANK);
  } catch {
    return lacking("hatched, as it has pixels of another origin");
  }
}

/** Returns nothing if the pixels are blank, as WebGL's are between frames. It throws for another origin's pixels. */
function readPixels(source: CanvasImageSource, width: number, height: number): string | undefined {
  if (width * height === 0) return BLANK;
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
  const canvas = Object.assign(document.createElement("canvas"), {
    width: Math.ceil(width * scale),
    height: Math.ceil(height * scale),
  });
  const pen = canvas.getContext("2d", { willReadFrequently: true })!;
  pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  const pixels = new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  const [first] = pixels;
  const empty = (first & 0xffffff) === 0 && pixels.every((pixel) => pixel === first);
  return empty && "getContext" in source ? undefined : canvas.toDataURL();
}

/** An image that the page itself could not load stays empty, and is not reported as missing. */
export async function fetchImage(url: string): Promise<Still> {
  const get = (cache: RequestCache) => request(url, { cache, signal: AbortSignal.timeout(RESOURCE_TIMEOUT_MS) });
  try {
    // The cache may have another origin's answer to the page, which lacks the header that lets a script read it.
    const response = await get("force-cache").catch((error) =>
      error instanceof TypeError ? get("reload") : Promise.reject(error),
    );
    if (!response.ok) return { src: BLANK };
    const reader = new FileReader();
    reader.readAsDataURL(await response.blob());
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    return { src: reader.result as string };
  } catch {
    return { src: HATCHED, gap: `an image: hatched, as it is of another origin or could not be fetched: ${url}` };
  }
}

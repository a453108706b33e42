// What a picture cannot show is hatched in it, and named beside it.

export const GAPS_HEADING = "Not drawn in the picture, though the user sees it";

const MOST_GAPS = 10;

const svgImage = (content: string) =>
  `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg">${content}</svg>`)}`;

export const BLANK = svgImage("");
/** Its brackets are escaped, as it may stand in a style's url(). */
export const HATCHED = svgImage(`
  <pattern id="a" width="12" height="12" patternUnits="userSpaceOnUse" patternTransform="rotate&#40;45&#41;">
    <path d="M0 0h12v12H0z" fill="#ddd"/><path d="M0 0h4v12H0z" fill="#bbb"/>
  </pattern>
  <rect width="100%" height="100%" fill="url&#40;#a&#41;"/>`);

export function listGaps(gaps: Set<string>): string[] {
  const more = gaps.size - MOST_GAPS;
  return [...gaps].slice(0, MOST_GAPS).concat(more > 0 ? `and ${more} more` : []);
}

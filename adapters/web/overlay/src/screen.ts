/**
 * Returns the part of the window that is on the screen. That is all of it, except on a phone whose page overflows
 * sideways: the window then grows to the page's width, and the screen pans over it.
 */
export function screenBox() {
  const hasGrown = matchMedia(`(width < ${innerWidth - 1}px)`).matches;
  if (!hasGrown) return { x: 0, y: 0, width: innerWidth, height: innerHeight, hasGrown };
  // Neither a pinch nor the keyboard makes the screen smaller.
  const { offsetLeft, offsetTop, width: seen } = visualViewport!;
  const width = Math.round(Math.max(seen, document.documentElement.clientWidth));
  const height = Math.round((innerHeight * width) / innerWidth);
  return {
    x: Math.min(offsetLeft, innerWidth - width),
    y: Math.min(offsetTop, innerHeight - height),
    width,
    height,
    hasGrown,
  };
}

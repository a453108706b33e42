/** Adds styles to a document or a shadow root. A content security policy that forbids inline styles allows this. */
export function adoptStyles(scope: Document | ShadowRoot, css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  scope.adoptedStyleSheets = [...scope.adoptedStyleSheets, sheet];
  return sheet;
}

const adopted = new WeakMap<Node, Set<string>>();

/**
 * Returns a ref that adds styles to its element's root, each only once. A component that loads by need brings its
 * styles along in this way.
 */
export function withStyles(...styles: string[]): (element: Element | null) => void {
  return (element) => {
    const scope = element?.getRootNode() as Document | ShadowRoot | undefined;
    if (!scope) return;
    const known = adopted.get(scope) ?? new Set();
    for (const css of styles) if (!known.has(css)) adoptStyles(scope, css);
    adopted.set(scope, new Set([...known, ...styles]));
  };
}

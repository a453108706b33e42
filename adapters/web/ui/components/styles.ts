/** Adds styles to a document or a shadow root. A content security policy that forbids inline styles allows this. */
export function adoptStyles(scope: Document | ShadowRoot, css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  scope.adoptedStyleSheets = [...scope.adoptedStyleSheets, sheet];
  return sheet;
}

/** Returns a ref that adds styles to its element's root, once. With it, styles load along with a component that loads by need. */
export function withStyles(css: string): (element: Element | null) => void {
  const done = new WeakSet<Node>();
  return (element) => {
    const scope = element?.getRootNode() as Document | ShadowRoot | undefined;
    if (!scope || done.has(scope)) return;
    done.add(scope);
    adoptStyles(scope, css);
  };
}

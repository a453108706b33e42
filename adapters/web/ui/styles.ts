/** Adds style sheets to a document or a shadow root. A content security policy that forbids inline styles allows these. */
export function adoptStyles(root: Document | ShadowRoot, ...texts: string[]): void {
  const sheets = texts.map((text) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return sheet;
  });
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, ...sheets];
}

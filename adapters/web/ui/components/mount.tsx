import { render, type ComponentChildren } from "preact";
import base from "./base.css";
import composer from "./composer/composer.css";
import conversation from "./conversation/conversation.css";
import diff from "./diff.css";
import markdown from "./markdown/markdown.css";
import work from "./work/work.css";

/**
 * Draws a view in an element or a shadow root, with the components' styles and then the caller's own.
 * The view lies in an element of the class "aiui", which has the colours as variables. Returns a function that removes
 * it all.
 */
export function mount(root: Element | ShadowRoot, view: ComponentChildren, ...ownCss: string[]): () => void {
  // A content security policy that forbids inline styles allows a constructed sheet.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([base, conversation, markdown, diff, work, composer, ...ownCss].join("\n"));
  const scope = root.getRootNode() as Document | ShadowRoot;
  scope.adoptedStyleSheets = [...scope.adoptedStyleSheets, sheet];
  render(<div class="aiui">{view}</div>, root);
  return () => {
    render(null, root);
    scope.adoptedStyleSheets = scope.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}

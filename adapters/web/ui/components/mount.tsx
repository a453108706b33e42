import { render, type ComponentChildren } from "preact";
import base from "./base.css";
import composer from "./composer/composer.css";
import { adoptStyles } from "./styles";

/**
 * Draws a view in an element or a shadow root, with the components' styles and then the caller's own.
 * The view lies in an element of the class "aiui", which has the colours as variables. Returns a function that removes
 * it all.
 */
export function mount(root: Element | ShadowRoot, view: ComponentChildren, ...ownCss: string[]): () => void {
  const scope = root.getRootNode() as Document | ShadowRoot;
  const sheet = adoptStyles(scope, [base, composer, ...ownCss].join("\n"));
  render(<div class="aiui">{view}</div>, root);
  return () => {
    render(null, root);
    scope.adoptedStyleSheets = scope.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}

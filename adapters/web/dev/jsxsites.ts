import { JSX_SITES_KEY } from "../overlay/src/locate/jsxsites";

/** `__aiuiSite(element, "file:line")` keeps a site beside an element's props, and returns the element unchanged. */
export const SITE_RECORDER = `
function __aiuiSite(element, site) {
  if (element?.props) (globalThis[Symbol.for("${JSX_SITES_KEY}")] ??= new WeakMap()).set(element.props, site);
  return element;
}
`;

/**
 * Names the global symbol under which the Vite plugin keeps a WeakMap from each JSX element's props to its `file:line`.
 */
export const JSX_SITES_KEY = "aiui.jsxSites";

import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

/** Forbids every kind of import, static, dynamic or of a type, from a path that matches. */
function forbidImports(paths, message) {
  const selector = `:matches(Literal.source, TSImportType Literal)[value=/${paths.replaceAll("/", "\\x2f")}/]`;
  return { selector, message };
}

const innerClient = forbidImports(
  "(^|/)client/(?!src(/index|/internal)?$)",
  "Import the client through its entry points: client/src/internal, or the public client/src/index.",
);

const components = forbidImports("/components/", "State and storage must not depend on the components that show them.");

export default [
  { ignores: ["**/dist/", "**/.venv/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.{ts,tsx}"] })),
  {
    files: ["**/*.{ts,tsx}"],
    rules: {
      // The client's public types pass on whatever JSON a page or a tool gives.
      "@typescript-eslint/no-explicit-any": "off",
      // One effect per statement.
      "no-sequences": ["error", { allowInParentheses: false }],
      "no-cond-assign": ["error", "always"],
      "no-return-assign": ["error", "always"],
      "no-multi-assign": "error",
    },
  },
  {
    files: ["adapters/web/{ui,console,overlay,vite,next,dev}/**/*.{js,ts,tsx}"],
    rules: { "no-restricted-syntax": ["error", innerClient] },
  },
  {
    files: ["adapters/web/ui/{state,storage}/**"],
    rules: { "no-restricted-syntax": ["error", innerClient, components] },
  },
  { files: ["adapters/web/**/*.js", "examples/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["adapters/web/{build,test}/**/*.js", "bench/**/*.mjs", "e2e/*.js", "*.js"],
    languageOptions: { globals: globals.node },
  },
  // A mod runs in Claude Code's sandbox, which is neither Node nor a browser.
  { files: ["adapters/claudecode/relay/**/*.js"], languageOptions: { globals: { crypto: "readonly" } } },
];

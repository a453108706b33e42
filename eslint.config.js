import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/"] },
  js.configs.recommended,
  { files: ["adapters/web/**/*.js", "examples/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["adapters/web/test/*.js", "bench/**/*.mjs", "*.js"], languageOptions: { globals: globals.node } },
];

// What the build makes. Paths are from adapters/web, and every output lies in a folder named dist.
import { borrowFromLoader } from "./plugins.js";

/**
 * Scripts. Each is a set of esbuild's options, over the defaults in build.js.
 * @type {import("esbuild").BuildOptions[]}
 */
export const bundles = [
  { entryPoints: ["client/src/index.ts"], outfile: "client/dist/client.js", minify: false },
  { entryPoints: ["vite/index.ts"], outfile: "client/dist/vite.js", minify: false, platform: "node" },
  // Next compiles next.config.ts to CommonJS, so require() must give the function itself.
  {
    entryPoints: ["next/index.ts"],
    outfile: "client/dist/next.cjs",
    format: "cjs",
    minify: false,
    platform: "node",
    footer: { js: "module.exports = aiui;\naiui.default = aiui;" },
  },
  { entryPoints: ["next/loader.ts"], outfile: "client/dist/next-loader.cjs", format: "cjs", platform: "node" },
  {
    entryPoints: { "next-page": "next/page.ts", "next-instrumentation": "next/instrumentation.ts" },
    outdir: "client/dist",
    minify: false,
  },
  // The loader may be a classic script, which has no import.meta.
  {
    entryPoints: ["overlay/src/loader/index.ts"],
    outfile: "client/dist/overlay.js",
    format: "iife",
    define: { "import.meta.url": '""' },
  },
  // With splitting, each import() makes a chunk. chunks.js takes the hash out of its name again.
  {
    entryPoints: { "overlay-panel": "overlay/src/panel/index.tsx" },
    outdir: "client/dist",
    splitting: true,
    chunkNames: "overlay-[name]-[hash]",
    charset: "utf8",
    legalComments: "linked",
    plugins: [borrowFromLoader],
  },
  { entryPoints: ["./console/src/main"], outdir: "console/dist", splitting: true, external: ["/client.js"] },
];

/** @type {import("./chunks.js").Budget[]} */
export const budgets = [
  { name: "The overlay with the page", limit: 15_000, outputs: ["client/dist/overlay.js"] },
  {
    name: "The overlay after a first pick",
    limit: 90_000,
    outputs: ["client/dist/overlay.js", "client/dist/overlay-panel.js"],
    always: /^overlay\/src\/(capture\/|locate\/index\.ts)/,
    oneOf: /^overlay\/src\/locate\//,
  },
];

/** The types of a module's exports, as one file: output, source. */
export const declarations = {
  "client/dist/client.d.ts": "client/src/index.ts",
};

/**
 * The same, for a module whose exported types are all its own or a package's. The bundler of types cannot read Vite's.
 */
export const ownDeclarations = {
  "client/dist/vite.d.ts": "vite/index.ts",
  "client/dist/next.d.ts": "next/index.ts",
};

/** Files that are served as they are written: output, source. */
export const copies = {
  "console/dist/index.html": "console/src/index.html",
  "console/dist/icon.svg": "console/src/icon.svg",
};

// What the build makes. Paths are from adapters/web, and every output lies in a folder named dist.

/**
 * Scripts. Each is a set of esbuild's options, over the defaults in build.js.
 * @type {import("esbuild").BuildOptions[]}
 */
export const bundles = [
  { entryPoints: ["client/src/index.ts"], outfile: "client/dist/client.js", minify: false },
  { entryPoints: ["./console/src/main"], outfile: "console/dist/main.js", external: ["/client.js"] },
];

/** The types of a module's exports, as one file: output, source. */
export const declarations = {
  "client/dist/client.d.ts": "client/src/index.ts",
};

/** Files that are served as they are written: output, source. */
export const copies = {
  "console/dist/index.html": "console/src/index.html",
  "console/dist/icon.svg": "console/src/icon.svg",
};

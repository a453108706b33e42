// Lets a test import TypeScript source that no bundle exports.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Imports a module by its path from adapters/web. */
export async function importSource(path) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`../${path}`, import.meta.url))],
    bundle: true,
    external: ["node:*"],
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}

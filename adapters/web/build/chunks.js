// Chunks are the parts of a bundle that load by need, through import().
import { basename } from "node:path";

/** @typedef {import("esbuild").Metafile["outputs"]} Graph */

/**
 * A limit in gzipped bytes for some outputs and all that they import at once.
 * @typedef {object} Budget
 * @property {string} name
 * @property {number} limit
 * @property {string[]} outputs
 * @property {RegExp} [always] The sources that load by need, and count all the same.
 * @property {RegExp} [oneOf] The sources of which a page loads one. The heaviest counts, with all that it may load.
 */

/**
 * Returns the most that a page loads under a budget.
 * @param {Budget} budget
 * @param {Graph} graph
 * @param {(path: string) => number} sizeOf
 */
export function heaviestLoad({ outputs, always, oneOf }, graph, sizeOf) {
  const comesFrom = (/** @type {string} */ path, /** @type {RegExp=} */ sources) =>
    sources?.test(graph[path].entryPoint ?? "");
  const importsOf = (/** @type {string} */ path) => graph[path].imports.filter(({ external }) => !external);

  const base = new Set(outputs);
  for (const output of base) {
    for (const { path, kind } of importsOf(output))
      if (kind !== "dynamic-import" || comesFrom(path, always)) base.add(path);
  }
  const choices = [...base].flatMap(importsOf).filter(({ path }) => !base.has(path) && comesFrom(path, oneOf));
  const loads = choices.map((choice) => {
    const added = new Set([choice.path]);
    for (const output of added) for (const { path } of importsOf(output)) if (!base.has(path)) added.add(path);
    return [...base, ...added];
  });
  return [[...base], ...loads]
    .map((paths) => ({ paths, size: paths.reduce((sum, path) => sum + sizeOf(path), 0) }))
    .reduce((heaviest, load) => (load.size > heaviest.size ? load : heaviest));
}

/**
 * Lets each import() of a chunk succeed after it has failed, as it does while the server restarts.
 * @param {string} code
 * @param {Graph[string]["imports"]} imports
 */
export function retryImports(code, imports) {
  const chunks = imports.filter(({ kind, external }) => kind === "dynamic-import" && !external);
  if (chunks.length === 0) return code;
  for (const { path } of chunks)
    code = code.replaceAll(`import("./${basename(path)}")`, `importChunk("./${basename(path)}")`);
  return code + IMPORT_CHUNK;
}

// A browser remembers that a module's URL has failed, so each attempt has its own.
// All chunks share the count, or two of them could each get their own copy of a third.
const IMPORT_CHUNK =
  'function importChunk(u){let f=globalThis[Symbol.for("aiui-chunks")]??={},n=f[u]??0;' +
  'return import(n?u+"?attempt="+n:u).catch(e=>{throw f[u]=n+1,e})}\n';

// Chunks are the parts of a bundle that load by need, through import().
import { createHash } from "node:crypto";
import { basename, parse } from "node:path";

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

/** @typedef {{ path: string, text: string, output: Graph[string] }} Script */

const HASH = /-[A-Z2-7]{8}(?=\.js$)/;

/**
 * Prepares the scripts of a bundle that esbuild has split, as withStableNames returns them.
 * @param {Script[]} scripts
 * @returns {Script[]}
 */
export function finishChunks(scripts) {
  const [entry, ...chunks] = scripts.map(withRetries);
  // The names are the same in every build, so a page that stays open through an upgrade may fetch a chunk of the new
  // build. Each chunk that loads later than the entry point therefore checks that the entry point lists its hash.
  const hashes = `globalThis[Symbol.for("aiui-hashes ${basename(entry.path)}")]`;
  const atOnce = new Set(entry.output.imports.filter(({ kind }) => kind !== "dynamic-import").map(nameOf));
  const later = chunks.filter((chunk) => !atOnce.has(nameOf(chunk)));
  /** @param {Script} chunk */
  const checked = (chunk) =>
    prepend(chunk, `if(!${hashes}?.includes("${hashOf(chunk)}"))throw Error("aiui was upgraded: reload the page");`);
  return [
    prepend(entry, `${hashes}="${later.map(hashOf).join(" ")}";`),
    ...chunks.map((chunk) => (later.includes(chunk) ? checked(chunk) : chunk)),
  ];
}

const nameOf = (/** @type {{ path: string }} */ { path }) => basename(path);
const hashOf = (/** @type {Script} */ { text }) => createHash("sha256").update(text).digest("hex").slice(0, 8);

/**
 * Adds a line of code after the script's first line, which is the comment that marks it as generated.
 * @param {Script} script
 * @param {string} code
 */
const prepend = (script, code) => ({ ...script, text: script.text.replace("\n", `\n${code}\n`) });

/**
 * Takes the hash out of each chunk's name. esbuild calls every chunk of shared code "chunk", so such a chunk is named
 * after its largest source instead. The entry point is returned first.
 * @param {Script[]} scripts
 */
export function withStableNames(scripts) {
  const names = new Map(
    scripts.map(({ path, output: { inputs } }) => {
      const [largest = "runtime"] = Object.keys(inputs).sort(
        (a, b) => inputs[b].bytesInOutput - inputs[a].bytesInOutput,
      );
      const source = /node_modules\/(?:@[^/]+\/)?([\w-]+)/.exec(largest)?.[1] ?? parse(largest).name;
      const name = basename(path).replace(HASH, "");
      return [basename(path), name.replace(/chunk\.js$/, `shared-${source}.js`)];
    }),
  );
  if (new Set(names.values()).size < names.size) throw new Error(`two chunks have one name: ${[...names.values()]}`);
  const rename = (/** @type {string} */ text) => text.replace(/[\w-]+\.js\b/g, (name) => names.get(name) ?? name);
  // Only the entry point has no hash in its name.
  const sorted = scripts.toSorted((a, b) => Number(HASH.test(a.path)) - Number(HASH.test(b.path)));
  return sorted.map(({ path, text, output }) => ({
    path: rename(path),
    text: rename(text),
    output: { ...output, imports: output.imports.map((each) => ({ ...each, path: rename(each.path) })) },
  }));
}

/**
 * Lets each import() of a chunk succeed after it has failed, as it does while the server restarts.
 * @param {Script} script
 */
function withRetries(script) {
  const text = script.text.replaceAll(/\bimport\((?="\.\/)/g, "importChunk(");
  return text === script.text ? script : { ...script, text: text + IMPORT_CHUNK };
}

// A browser remembers that a module's URL has failed, so each attempt gets a URL of its own. All chunks share the count
// of attempts, or two of them could each load their own copy of a third. Only a failed download, which is a TypeError,
// is worth another attempt.
const IMPORT_CHUNK =
  'function importChunk(u){let f=globalThis[Symbol.for("aiui-chunks")]??={},n=f[u]??0;' +
  'return import(n?u+"?attempt="+n:u).catch(e=>{if(e instanceof TypeError)f[u]=n+1;throw e})}\n';

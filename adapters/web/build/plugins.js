// What esbuild does not do by itself to keep the bundles small.
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";
import typescript from "typescript";

/**
 * Imports a style sheet as minified text. A component's styles go with its script, so that it can add them to a shadow
 * root.
 * @type {import("esbuild").Plugin}
 */
export const stylesAsText = {
  name: "styles as text",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true, sourcefile: path });
      return { contents: code, loader: "text" };
    });
  },
};

/**
 * Imports the rules of masking without their comments.
 * @type {import("esbuild").Plugin}
 */
export const rulesAsText = {
  name: "rules as text",
  setup(build) {
    build.onLoad({ filter: /\.txt$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/^(#.*)?\n/gm, ""),
      loader: "text",
    }));
  },
};

/**
 * Ends marked's module after its tokenizer and lexer. The HTML renderer that follows is never used, but has side
 * effects that would keep it in a bundle.
 * @type {import("esbuild").Plugin}
 */
export const markedLexerOnly = {
  name: "marked's lexer only",
  setup(build) {
    build.onLoad({ filter: /marked\.esm\.js$/ }, async ({ path }) => {
      const code = await readFile(path, "utf8");
      const [name, tokenizer] = [/([\w$]+) as Lexer\b/, /([\w$]+) as Tokenizer\b/].map(
        (named) => named.exec(code)?.[1],
      );
      const { statements } = typescript.createSourceFile(path, code, typescript.ScriptTarget.Latest);
      const declarations = statements
        .filter(typescript.isVariableStatement)
        .flatMap(({ declarationList }) => declarationList.declarations);
      const lexer = declarations.find(
        (declaration) => typescript.isIdentifier(declaration.name) && declaration.name.text === name,
      );
      if (!lexer) throw new Error("marked no longer declares its lexer as a variable");
      return { contents: `${code.slice(0, lexer.end)};export { ${name} as Lexer, ${tokenizer} as Tokenizer };` };
    });
  },
};

/**
 * Gives each importer of the client's internal.ts only the names that it asks for. esbuild would otherwise take every
 * importer to reach all of the client, and could not leave a module to the one chunk that uses it.
 * @type {import("esbuild").Plugin}
 */
export const onlyImportedNames = {
  name: "only the imported names",
  async setup(build) {
    const paths = await reexportsOf(new URL("../client/src/internal.ts", import.meta.url));
    build.onResolve({ filter: /client\/src\/internal$/ }, ({ importer }) => ({ path: importer, namespace: "names" }));
    build.onLoad({ filter: /./, namespace: "names" }, async ({ path }) => {
      const lists = (await readFile(path, "utf8")).match(/\{[^{}]*\}(?= from ".*client\/src\/internal")/g);
      const names = [...new Set(String(lists).match(/\w+/g))].filter((name) => paths.has(name));
      const lines = names.map((name) => `export { ${name} } from ${JSON.stringify(paths.get(name))};`);
      return { contents: lines.join("\n"), resolveDir: dirname(path) };
    });
  },
};

/**
 * Makes the overlay's panel use the loader's copy of what lent.ts lists.
 * @type {import("esbuild").Plugin}
 */
export const borrowFromLoader = {
  name: "borrow from the loader",
  async setup(build) {
    const lent = await reexportsOf(new URL("../overlay/src/loader/lent.ts", import.meta.url));
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const names = [...lent.keys()].filter((name) => lent.get(name) === path);
      if (names.length === 0) return undefined;
      return { contents: `export const { ${names} } = globalThis[Symbol.for("aiui-overlay")];` };
    });
  },
};

/**
 * Returns each name that a module re-exports, with the path of the file that defines it.
 * @param {URL} module
 * @returns {Promise<Map<string, string>>}
 */
async function reexportsOf(module) {
  const paths = new Map();
  for (const [, names, from] of (await readFile(module, "utf8")).matchAll(/^export \{([^}]*)\} from "(.*)";$/gm)) {
    const source = new URL(`${from}.ts`, module);
    const further = await reexportsOf(source);
    for (const name of names.replace(/type \w+/g, "").match(/\w+/g) ?? [])
      paths.set(name, further.get(name) ?? fileURLToPath(source));
  }
  return paths;
}

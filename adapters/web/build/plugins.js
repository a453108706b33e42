// What esbuild does not do by itself to keep the bundles small.
import { readFile } from "node:fs/promises";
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
 * Has the overlay's panel use the loader's copy of the modules that lent.ts lists.
 * @type {import("esbuild").Plugin}
 */
export const borrowFromLoader = {
  name: "borrow from the loader",
  async setup(build) {
    const list = new URL("../overlay/src/loader/lent.ts", import.meta.url);
    const exports = [...(await readFile(list, "utf8")).matchAll(/^export (\{[^}]*\}) from "(.*)";$/gm)];
    const namesByPath = new Map(
      exports.map(([, names, module]) => [fileURLToPath(new URL(`${module}.ts`, list)), names]),
    );
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const names = namesByPath.get(path);
      return names ? { contents: `export const ${names} = globalThis[Symbol.for("aiui-overlay")];` } : undefined;
    });
  },
};

// Adds our parts to a config for `next dev`, and keeps all of the user's.

import { join, relative } from "node:path";
import type { Attributes } from "../dev/script";
import type { PageSettings } from "./page";
import { isAtLeast, nextVersion } from "./project";
import { startServer } from "./server";

type NextConfig = Record<string, any>;

/** With no attributes there is no overlay. */
type Settings = { root: string; tag?: string; attributes?: Attributes };

const SOURCES = "*.{tsx,jsx,mjs,js}";

export async function developmentConfig(config: NextConfig, { root, tag, attributes }: Settings): Promise<NextConfig> {
  const version = nextVersion(root);
  if (!isAtLeast(version, "16.3")) {
    console.warn(
      `aiui needs Next 16.3 or later, and this is ${version}. Use "aiui-claude-channel proxy PORT" instead.`,
    );
    return config;
  }
  const page: PageSettings = { folder: await startServer(root, tag, config.allowedDevOrigins ?? []), attributes };
  const inject = (list: string, file: string) => {
    const path = `./${relative(root, join(__dirname, file)).replaceAll("\\", "/")}`;
    return { [list]: [path, ...(config[list] ?? [])] };
  };
  return {
    ...config,
    env: { ...config.env, AIUI_PAGE: JSON.stringify(page) },
    ...inject("instrumentationClientInject", "next-page.js"),
    ...(isAtLeast(version, "16.5") && inject("instrumentationInject", "next-instrumentation.js")),
    ...(attributes && withLoader(config, { loader: join(__dirname, "next-loader.cjs"), options: { root } })),
  };
}

/** Our loader runs before the user's, while the lines are still those of the file. */
function withLoader(config: NextConfig, loader: object): NextConfig {
  if (process.env.TURBOPACK) {
    const { [SOURCES]: same = [], ...others } = config.turbopack?.rules ?? {};
    const rule = { condition: { all: [{ not: "foreign" }, { content: /<[A-Za-z]/ }] }, loaders: [loader] };
    return { turbopack: { ...config.turbopack, rules: { [SOURCES]: [rule, same].flat(), ...others } } };
  }
  return {
    webpack(given: any, context: unknown) {
      const built = config.webpack?.(given, context) ?? given;
      built.module.rules.push({ test: /\.(tsx|jsx|m?js)$/, exclude: /node_modules/, enforce: "pre", use: [loader] });
      return built;
    },
  };
}

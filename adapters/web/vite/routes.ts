import type { ConfigEnv, ResolvedConfig } from "vite";

/** Returns the path of one of the plugin's routes on the development server. */
export const routeOf = (config: ResolvedConfig, name: string) => `${config.base}@aiui/${name}`;

/** Vitest runs a development server too, and an app's tests should not reach a session. */
export const isDevelopment = ({ command, mode }: Pick<ConfigEnv, "command" | "mode">) => command === "serve" && mode !== "test";

export const inDevelopment = (_: unknown, env: ConfigEnv) => isDevelopment(env);

import type { ServerResponse } from "node:http";
import type { ConfigEnv, Connect, ResolvedConfig, ViteDevServer } from "vite";

/** Returns the path on the development server under which the plugin's routes are. */
export const folderOf = (config: ResolvedConfig) => `${config.base}@aiui/`;

/** Returns code for a module, which gives that folder's URL. The page may be a backend's, with another origin. */
export const folderUrlCode = (config: ResolvedConfig) =>
  `new URL(import.meta.url).origin + ${JSON.stringify(folderOf(config))}`;

/** Vitest runs a development server too, and an app's tests should not reach a session. */
export const isDevelopment = ({ command, mode }: Pick<ConfigEnv, "command" | "mode">) =>
  command === "serve" && mode !== "test";

export const inDevelopment = (_: unknown, env: ConfigEnv) => isDevelopment(env);

type Serve = (name: string, request: Connect.IncomingMessage, response: ServerResponse) => void;

const VITE_GUARD = /^(corsMiddleware|viteHostCheckMiddleware)$/;

/** Serves the routes whose names match. configureServer must return the result. */
export function addRoutes({ config, middlewares }: ViteDevServer, names: RegExp, serve: Serve): () => void {
  const handle: Connect.NextHandleFunction = (request, response, next) => {
    const path = (request.url ?? "").split("?")[0];
    // A server that mounts Vite under its base has taken that off.
    const folder = [folderOf(config), "/@aiui/"].find((start) => path.startsWith(start));
    const name = folder && path.slice(folder.length);
    if (name && names.test(name)) serve(name, request, response);
    else next();
  };
  middlewares.use(handle);
  // Vite 5 and 6 add their checks of the host and the origin after the plugins' routes, which would thus skip them.
  return () => {
    const { stack } = middlewares;
    const own = stack.findIndex((layer) => layer.handle === handle);
    const guard = stack.findLastIndex((layer) => VITE_GUARD.test((layer.handle as () => void).name));
    if (own >= 0 && own < guard) stack.splice(guard, 0, ...stack.splice(own, 1));
  };
}

// What Next does not tell a config.

import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Returns the folder of the next.config that is calling. After `next dev apps/web`, that is not the working folder. */
export function projectFolder(): string {
  const folder = /^ +at (?:async )?(?:.*? \()?(.+)[\\/]next\.config\.[^\\/]+$/m.exec(new Error().stack ?? "")?.[1];
  return folder?.startsWith("file:") ? fileURLToPath(folder) : (folder ?? process.cwd());
}

export function nextVersion(root: string): string {
  return createRequire(join(root, "package.json"))("next/package.json").version;
}

export const isAtLeast = (version: string, least: string) => version.localeCompare(least, "en", { numeric: true }) >= 0;

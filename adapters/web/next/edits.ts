// Tells when a project's code was last changed.

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";

/** Next writes the declarations by itself. */
const SOURCE = /^\.env|(?<!\.d)\.([cm]?[jt]sx?|mdx)$/;
const NO_SOURCES = /^(\.|(node_modules|public)$)/;

/** A file that is gone counts as changed just now. */
export const editedAt = (file: string) =>
  stat(file).then(
    ({ mtimeMs }) => mtimeMs,
    () => Infinity,
  );

export async function lastEditIn(folder: string): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const times = entries.map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return NO_SOURCES.test(entry.name) ? 0 : lastEditIn(path);
    return entry.isFile() && SOURCE.test(entry.name) ? editedAt(path) : 0;
  });
  return (await Promise.all(times)).reduce((latest, time) => Math.max(latest, time), 0);
}

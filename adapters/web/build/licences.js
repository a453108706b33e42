import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Returns a comment with the licence of each npm package that has code in a bundle, or "" if none has.
 * It goes in the bundle itself, so it is there however the bundle is shipped, unless the target has it linked.
 * @param {string[]} sources The paths of the files in the bundle.
 */
export function licenceNotice(sources) {
  const folders = sources.flatMap((source) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(source)?.[0] ?? []);
  const licences = [...new Set(folders)].sort().map(licenceOf);
  if (licences.length === 0) return "";
  return `/*! This file includes these packages.\n\n${licences.join("\n\n").replaceAll("*/", "* /")}\n*/\n`;
}

/** @param {string} folder */
function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
  if (!file) throw new Error(`${name} has no licence file, so it cannot be bundled`);
  const text = readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim();
  return `===== ${name} ${version} =====\n\n${text}`;
}

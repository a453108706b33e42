// Runs `open` as a user does.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { folder, root } from "./host.js";

const open = (host, args, env) =>
  promisify(execFile)(join(root, "bin", "aiui-claude-channel"), ["open", ...args], {
    cwd: host.dir,
    env: { AIUI_CACHE: host.cache, ...host.env, ...env },
  });

/** Returns the link that it prints, to the console or to a page. */
export async function pairingLink(host, ...args) {
  return (await open(host, ["--print", ...args])).stdout.trim();
}

/** Returns the URL of the file that it hands to the browser. */
export async function redirectFile(t, host) {
  const programs = folder();
  for (const opener of ["xdg-open", "open"])
    writeFileSync(join(programs, opener), '#!/bin/sh\necho "opened $1"\n', { mode: 0o755 });
  const { stderr } = await open(host, [], { PATH: programs });
  return pathToFileURL(/^opened (?:file:\/\/)?(.*)$/m.exec(stderr)[1]).href;
}

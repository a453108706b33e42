// Reads the registry of running servers, and finds out which of its entries still hold.

import { createHmac, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

export type Entry = {
  pid: number;
  port: number;
  cwd: string;
  tag: string;
  startedAt: string;
  kind?: string;
  private?: boolean;
};

/** A server that is suspended is "silent". One that is "unproven" has the entry's pid, but not the user's key. */
export type State = "running" | "silent" | "unproven" | "gone";

const PROBE_TIMEOUT_MS = 2000;

export const urlOf = (entry: Entry) => `http://127.0.0.1:${entry.port}`;

function cacheFolder(): string {
  const { AIUI_CACHE, XDG_CACHE_HOME } = process.env;
  return AIUI_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "aiui");
}

export async function readEntries(): Promise<Entry[]> {
  const folder = join(cacheFolder(), "mcp");
  if (!existsSync(folder)) return [];
  const names = (await readdir(folder)).filter((name) => name.endsWith(".json"));
  const entries = await Promise.all(names.map((name) => readEntry(join(folder, name))));
  return entries.filter((entry) => entry !== undefined);
}

/** A file that is damaged, or has just been removed, is no entry. */
async function readEntry(path: string): Promise<Entry | undefined> {
  try {
    const entry = JSON.parse(await readFile(path, "utf8"));
    const whole = Number.isInteger(entry.pid) && Number.isInteger(entry.port) && isAbsolute(entry.cwd);
    return whole ? { ...entry, tag: String(entry.tag ?? "") } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * An entry outlives a killed server, and another program may have its port by now. So the port must answer with the
 * entry's pid. Anyone can learn a pid, so a private server must also prove that it holds the user's key.
 */
export async function stateOf(entry: Entry): Promise<State> {
  if (!entry.private && (await isAnotherAccounts(entry))) return "gone";
  const nonce = randomUUID();
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const asking = fetch(`${urlOf(entry)}/health?nonce=${nonce}`, { signal, redirect: "error" });
  const health = await asking.then((response) => response.json()).catch(() => undefined);
  if (health?.pid !== entry.pid) return signal.aborted ? "silent" : "gone";
  if (!entry.private) return "running";
  const proof = await proofOf(nonce, entry.port).catch(() => undefined);
  const proven = proof && health.private === true && Array.isArray(health.proofs) && health.proofs.includes(proof);
  return proven ? "running" : "unproven";
}

/** Reports whether another account has taken the port of a server that has died. Linux lists who listens on each port. */
async function isAnotherAccounts({ pid, port }: Entry): Promise<boolean> {
  try {
    process.kill(pid, 0); // this sends nothing, and fails unless the process runs and is ours
    return false;
  } catch {
    if (process.platform !== "linux") return true;
  }
  // The server may still run, in another container.
  const tables = await Promise.all(
    ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "utf8").catch(() => "")),
  );
  const LISTENING = "0A";
  return tables
    .flatMap((table) => table.split("\n"))
    .map((row) => row.trim().split(/ +/))
    .filter(([, address, , state]) => state === LISTENING && parseInt(address.split(":")[1], 16) === port)
    .some((fields) => ![0, process.getuid!()].includes(Number(fields[7])));
}

/** As in internal/bearer. The key itself goes nowhere. */
async function proofOf(nonce: string, port: number): Promise<string | undefined> {
  const key = (await readFile(join(cacheFolder(), "keys", "send"), "utf8")).trim();
  return key ? createHmac("sha256", key).update(`aiui-claude-channel\n${port}\n${nonce}`).digest("hex") : undefined;
}

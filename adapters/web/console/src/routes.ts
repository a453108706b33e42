// The server's routes that only the console uses.

import { call } from "../../client/src/internal";
import type { LogSubject } from "../../ui";

export type Health = { cwd: string; debug?: boolean; approvals?: boolean };
export type Registration = { ns: string; tools: { name: string; description?: string }[] };
/** Of another session that is private, there is only a name and the URL. `working` is the start of a prompt. */
export type SessionState = {
  name: string;
  url: string;
  cwd?: string;
  current?: true;
  private?: true;
  branch?: string;
  working?: string;
  queued?: number;
  needsUser?: true;
};

const TIMEOUT_MS = 5000;

export const server = { url: location.origin };

export const fileUrl = (promptId: string, index: number) => `/console/files/${encodeURIComponent(promptId)}/${index}`;
export const logUrl = (subject?: LogSubject) =>
  subject ? `/console/log/search?${new URLSearchParams(subject)}` : "/console/log";

export const fetchHealth = () => fetchJSON<Health>("/health");
export const fetchRegistrations = async () =>
  (await fetchJSON<{ registrations: Registration[] }>("/console/tools"))?.registrations;
export const fetchSessions = async () => (await fetchJSON<{ sessions: SessionState[] }>("/console/sessions"))?.sessions;

/** Resolves with nothing while the server is away, which the banner says. */
async function fetchJSON<Body>(path: string): Promise<Body | undefined> {
  try {
    const response = await call(server, path, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}

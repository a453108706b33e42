/** Why there is no connection. */
export type Outage = {
  /** "refused": the server, the page or the browser forbids the connection. "unclear": none of the others is proved. */
  kind: "stopped" | "suspended" | "unpaired" | "refused" | "unclear";
  cause: string;
  /** The address that was tried, if one was found. */
  server?: string;
};

export const SUSPENDED: Outage = {
  kind: "suspended",
  cause: "the server is not responding, as when Claude Code is suspended",
};

export const describeOutage = ({ server, cause }: Outage) => (server ? `no connection to ${server}: ${cause}` : cause);

/** Waiting will not mend it: the user must act. */
export const needsUser = (outage?: Outage) => outage?.kind === "unpaired" || outage?.kind === "refused";

/** The run of the server that was last reached has ended. A pairing lasts exactly as long as its run. */
export const runHasEnded = (outage?: Outage) => outage?.kind === "stopped" || outage?.kind === "unpaired";

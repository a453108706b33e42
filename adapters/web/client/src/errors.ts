/** How far a prompt has got. */
export type Status = "queued" | "pending" | "written" | "seen" | "answered";

/** Why there is no answer, and what is known of the prompt. */
export class ChannelError extends Error {
  name = "ChannelError";
  /**
   * "not-sent": it is safe to ask again. "unknown": the prompt may have been delivered. "unanswered": it was, or it is
   * still queued.
   */
  outcome: "not-sent" | "unknown" | "unanswered";
  promptId: string | undefined;
  status: Status | undefined;

  constructor(
    outcome: "not-sent" | "unknown" | "unanswered",
    message: string,
    prompt?: { promptId?: string; status?: Status },
  ) {
    super(message);
    this.outcome = outcome;
    this.promptId = prompt?.promptId;
    this.status = prompt?.status;
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Where the server's refusals go if the caller gives no onError. */
export const warnInConsole = (message: string) => console.warn(`aiui: ${message}`);

/**
 * Returns the error for an aborted signal. That is the signal's own reason, since callers compare it by identity, with
 * the prompt's outcome added. A reason that is frozen, or already has another call's outcome, is copied. A reason that
 * is not an object is returned unchanged.
 */
export function abortError(reason: unknown, known: Pick<ChannelError, "outcome" | "promptId" | "status">): unknown {
  if (typeof reason !== "object" || reason === null) return reason;
  const { outcome, promptId, status } = known;
  if (!("outcome" in reason) && Object.isExtensible(reason))
    return Object.assign(reason, { outcome, promptId }, "status" in reason ? {} : { status });
  return Object.assign(new ChannelError(outcome, messageOf(reason), known), {
    name: (reason as Error).name ?? "AbortError",
    cause: reason,
  });
}

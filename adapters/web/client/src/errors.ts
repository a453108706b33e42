/** How far a prompt has got. */
export type Status = "pending" | "written" | "seen" | "answered";

/** Why there is no answer, and what is known of the prompt. */
export class ChannelError extends Error {
  name = "ChannelError";
  /** "not-sent": it is safe to ask again. "unknown": the prompt may have been delivered. "unanswered": it was. */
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

import { ChannelError, messageOf } from "./errors";

/**
 * Returns what to reject with once a signal is aborted: its reason, which callers compare by identity, with
 * what is known of the prompt added. A reason that another call has taken already is copied. One that is no object
 * stays as it is.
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

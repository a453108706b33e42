import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  call,
  hasLapsed,
  howToPair,
  pair,
  setToken,
  tokenFor,
  watchPairing,
  type Outage,
} from "../../client/src/internal";
import { Icon, sentence, type Status } from "../../ui";
import { server } from "./routes";

const ADVICE: Partial<Record<Outage["kind"], string>> = {
  stopped:
    "The server has stopped. It runs while Claude Code does, and this page reconnects as soon as it is back. If it does not, run aiui-claude-channel open.",
  suspended: "The server is not responding. If Claude Code is suspended, run fg in its terminal.",
};
const DEBUG = "This is a debug server: prompts print in its terminal, and no model answers them.";

/** A server that is not private lets the console back in after a restart, but no longer lets it approve. */
export function usePairingEnded(instance: string | undefined, approvals: boolean | undefined): Outage | undefined {
  const [outage, setOutage] = useState<Outage>();
  useEffect(() => {
    setOutage(undefined);
    if (!approvals) return;
    const left = new AbortController();
    async function check() {
      await dropEndedToken();
      if (left.signal.aborted) return;
      setOutage(hasLapsed(server.url) ? { kind: "unpaired", cause: howToPair(server.url) } : undefined);
    }
    void check();
    watchPairing(check, left.signal);
    return () => left.abort();
  }, [instance, approvals]);
  return outage;
}

async function dropEndedToken() {
  await pair(server.url);
  const token = tokenFor(server.url);
  const response = token ? await call(server, "/approvals").catch(() => undefined) : undefined;
  // Another tab may have been paired meanwhile.
  if (response?.status === 401 && tokenFor(server.url) === token) setToken(server.url, undefined);
}

/** The children follow the words while all is well. */
export function ConnectionStatus({
  status: { tone, words },
  children,
}: {
  status: Status;
  children: ComponentChildren;
}) {
  return (
    <p class="connection" role="status" data-tone={tone}>
      <span class="dot" />
      <span class="words">
        <span>{words}</span>
        {tone === "good" && <> {children}</>}
      </span>
    </p>
  );
}

export function Banner({ status: { outage }, debug }: { status: Status; debug?: boolean }) {
  const message = outage ? (ADVICE[outage.kind] ?? sentence(outage.cause)) : debug && DEBUG;
  return message ? (
    <p class="problem warning banner" role="alert">
      <Icon name="warning" />
      {message}
    </p>
  ) : null;
}

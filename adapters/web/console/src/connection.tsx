import { useLayoutEffect, useState } from "preact/hooks";
import { whyKeptOut } from "../../client/src/diagnose";
import type { History } from "../../client/src/history";
import type { ConnectionState } from "../../client/src/link";
import { Icon, sentence } from "../../ui";
import { server } from "./routes";

/** Why there is no connection. */
type Outage = { label: string; advice: string };

const STOPPED = { label: "Stopped", advice: "The server has stopped. It runs while Claude Code does, and this page reconnects as soon as it is back." };
const SUSPENDED = { label: "Not responding", advice: "The server is not responding. If Claude Code is suspended, run fg in its terminal." };
const DEBUG = "This is a debug server: prompts print in its terminal, and no model answers them.";

/** Looks into each failed attempt to connect, since the cause may change. */
export function useOutage(history: History): Outage | undefined {
  const [outage, setOutage] = useState<Outage>();
  useLayoutEffect(() => history.subscribe(async ({ fault }) => {
    if (fault !== "unreachable") return setOutage(fault && SUSPENDED);
    const keptOut = await whyKeptOut(server);
    if (history.snapshot.fault === fault) setOutage(keptOut ? { label: "Not paired", advice: sentence(keptOut) } : STOPPED);
  }), []);
  return outage;
}

export function ConnectionStatus({ connection, outage }: { connection: ConnectionState; outage?: Outage }) {
  const label = outage?.label ?? (connection === "open" ? "Connected" : "Connecting");
  return <p class="connection" role="status" data-state={outage ? "outage" : connection}><span class="dot" />{label}</p>;
}

export function Banner({ outage, debug }: { outage?: Outage; debug?: boolean }) {
  const message = outage?.advice ?? (debug && DEBUG);
  return message ? <p class="problem warning banner" role="alert"><Icon name="warning" />{message}</p> : null;
}

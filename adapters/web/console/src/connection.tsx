import type { HistorySnapshot } from "../../client/src/history";
import { Icon } from "../../ui";

const FAULTS = {
  unreachable: {
    label: "Stopped",
    advice: "The server has stopped. It runs while Claude Code does, and this page reconnects as soon as it is back.",
  },
  unresponsive: {
    label: "Not responding",
    advice: "The server is not responding. If Claude Code is suspended, run fg in its terminal.",
  },
};
const DEBUG = "This is a debug server: prompts print in its terminal, and no model answers them.";

export function ConnectionStatus({ connection, fault }: Pick<HistorySnapshot, "connection" | "fault">) {
  const label = connection === "open" ? "Connected" : fault ? FAULTS[fault].label : "Connecting";
  return <p class="connection" role="status" data-state={fault ?? connection}><span class="dot" />{label}</p>;
}

export function Banner({ fault, debug }: Pick<HistorySnapshot, "fault"> & { debug?: boolean }) {
  const message = fault ? FAULTS[fault].advice : debug && DEBUG;
  return message ? <p class="problem warning banner" role="alert"><Icon name="warning" />{message}</p> : null;
}

import { connectSession } from "/client.js";
import { adoptStyles } from "../../ui/styles";
import base from "./base.css";
import conversation from "./conversation.css";
import panels from "./panels.css";
import { startComposer } from "./composer.js";
import { sendPrompt } from "./conversation.js";
import { byId, showMessage } from "./dom.js";
import { followLog, stopLog } from "./log.js";
import { showPeers, showSlots, showTools } from "./panels.js";

const STATES = { connecting: "Connecting", open: "Connected", reconnecting: "Reconnecting", closed: "Disconnected" };
const OFFLINE = "The server is not answering. It stops when Claude Code does, and this page reconnects as soon as it is back.";
const DEBUG = "This is a debug server: prompts print in its terminal, and no model answers them.";

adoptStyles(document, base, conversation, panels);
const banner = byId("banner", HTMLElement);
const session = connectSession({ role: "console", label: "Console" });

/** Gives nothing while the server is away, which the banner says. @type {(path: string) => Promise<any>} */
const get = (path) => fetch(path, { signal: AbortSignal.timeout(5000) }).then((response) => response.json()).catch(() => undefined);

async function showServer() {
  const health = await get("/health");
  if (!health || session.state !== "open") return;
  const folder = health.cwd.split(/[\\/]/).pop();
  Object.assign(byId("project", HTMLElement), { textContent: folder, title: health.cwd });
  document.title = `${folder} · aiui console`;
  showMessage(banner, health.debug ? DEBUG : "");
}

const watching = () => session.state === "open" && !document.hidden;

async function refreshTools() {
  if (watching()) showTools((await get("/console/tools"))?.registrations ?? []);
}

function resume() {
  if (!watching()) return stopLog();
  void followLog();
  void refreshTools();
}

session.onState((state) => {
  const pill = byId("connection", HTMLElement);
  pill.dataset.state = state;
  pill.textContent = STATES[state];
  showMessage(banner, state === "reconnecting" ? OFFLINE : "");
  if (state === "open") void showServer();
  else showTools([]);
  resume();
});
session.onPeers((peers) => showPeers(peers, session.clientId()));
session.onSlots(showSlots);
document.addEventListener("visibilitychange", resume);
setInterval(refreshTools, 1000);
startComposer(sendPrompt);

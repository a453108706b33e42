import { byId, element } from "./dom.js";

/** @typedef {{title: string, badge?: string, detail?: string}} Row */

/** @type {Map<string, string>} */
const shown = new Map();

/**
 * Redraws only for a change, so that a selection in the panel lasts.
 * @type {(id: string, rows: Row[]) => void}
 */
function showRows(id, rows) {
  const content = JSON.stringify(rows);
  if (shown.get(id) === content) return;
  shown.set(id, content);
  byId(id, HTMLElement).replaceChildren(...rows.map(({ title, badge, detail }) => element("li", {},
    element("span", { className: "title" }, title.slice(0, 200)),
    badge && element("span", { className: "badge" }, badge),
    detail && element("span", { className: "detail" }, detail.slice(0, 400)))));
}

/** @type {(peers: import("/client.js").Peer[], self?: string) => void} */
export function showPeers(peers, self) {
  showRows("peers", peers.filter((peer) => peer.clientId !== self).map((peer) => ({
    title: String(peer.label || peer.tab?.title || peer.clientId), badge: peer.role, detail: peer.url,
  })));
}

/** @param {Record<string, unknown>} slots */
export function showSlots(slots) {
  showRows("slots", Object.entries(slots).map(([title, value]) => ({ title, detail: JSON.stringify(value) })));
}

/** @param {{ns: string, tools: {name: string, description?: string}[]}[]} registrations */
export function showTools(registrations) {
  const rows = registrations.flatMap(({ ns, tools }) => tools.map((tool) => ({ title: tool.name, badge: ns, detail: tool.description })));
  showRows("tools", [...new Map(rows.map((row) => [JSON.stringify([row.badge, row.title]), row])).values()]);
}

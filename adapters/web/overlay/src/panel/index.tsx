// The part of the overlay that is loaded on first use. The loader calls what this exports.

import { isOnItsWay, Markdown, mount, readyToReload, type Outbox } from "../../../ui";
import { GAPS_HEADING } from "../capture/gaps";
import { screenshot } from "../capture/screenshot";
import { recall, type Overlay } from "../shared";
import { App } from "./App";
import evidenceCss from "./evidence.css";
import { guardKeys } from "./keys";
import { holdMenus } from "./menus";
import { createModel } from "./model";
import { Conversation } from "./Panel";
import panelCss from "./panel.css";
import pickerCss from "./picker.css";

export { listErrors } from "../capture/errors";
export { inspect } from "../capture/inspect";

export type Panel = {
  /** What the button does: it starts picking, unless the panel has something to show. */
  start(): Promise<void>;
  togglePicking(): void;
  /** Waits for what is being stored, and reports whether a reload would then lose nothing. */
  readyToReload(): Promise<boolean>;
};

const LONGEST_SEND_MS = 5000;

export async function picture(overlay: Overlay) {
  const { png, gaps } = await screenshot(overlay);
  return { png, note: gaps.length > 0 ? [`${GAPS_HEADING}:`, ...gaps].join("\n") : "" };
}

export async function mountPanel(overlay: Overlay): Promise<Panel> {
  // A conversation that comes back after a reload must have its true height at once, to be scrolled to its place.
  if (recall("view") === "open") await Promise.all([Conversation.load(), Markdown.load()]);
  const model = createModel(overlay);
  const { view, draft, evidence } = model;
  holdMenus(model);
  guardKeys(model);
  mount(
    overlay.host.root.appendChild(document.createElement("div")),
    <App model={model} />,
    panelCss,
    evidenceCss,
    pickerCss,
  );
  return {
    async start() {
      await evidence.refresh(); // by then, what a reload has kept is back
      const begun = draft.snapshot.text !== "" || draft.snapshot.comments.length + evidence.snapshot.picks.length > 0;
      if (begun || view.snapshot.awaiting || overlay.isOffline()) view.open();
      else view.startPicking();
    },
    togglePicking: () => (view.snapshot.picking ? view.stopPicking() : view.startPicking()),
    async readyToReload() {
      await evidence.refresh();
      await sendingEnds(model.outbox);
      return readyToReload();
    },
  };
}

/** A quick model may ask for a reload before this page has heard that its prompt arrived. */
function sendingEnds(outbox: Outbox): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (outbox.snapshot.items.some(isOnItsWay)) return;
      stop();
      resolve();
    };
    const stop = outbox.subscribe(check);
    setTimeout(resolve, LONGEST_SEND_MS);
    check();
  });
}

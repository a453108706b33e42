// The part of the overlay that is loaded on first use. The loader calls what this exports.

import { mount } from "../../../ui";
import { toPNG } from "../capture/marks";
import { screenshot } from "../capture/screenshot";
import type { Overlay } from "../shared";
import { App } from "./App";
import evidenceCss from "./evidence.css";
import { createModel } from "./model";
import panelCss from "./panel.css";
import pickerCss from "./picker.css";

export { inspect } from "../capture/inspect";

export type Panel = {
  /** What the button does: it starts picking, unless the panel has something to show. */
  start(): Promise<void>;
  togglePicking(): void;
};

export const picture = async (overlay: Overlay) => toPNG(await screenshot(overlay));

export function mountPanel(overlay: Overlay): Panel {
  const model = createModel(overlay);
  const { view, draft, evidence } = model;
  mount(overlay.host.root.appendChild(document.createElement("div")), <App model={model} />, panelCss, evidenceCss, pickerCss);
  return {
    async start() {
      await evidence.refresh(); // by then, what a reload has kept is back
      const begun = draft.snapshot.text !== "" || evidence.snapshot.picks.length > 0;
      if (begun || view.snapshot.awaiting || overlay.isOffline()) view.open();
      else view.startPicking();
    },
    togglePicking: () => (view.snapshot.picking ? view.stopPicking() : view.startPicking()),
  };
}

// The part of the overlay that is loaded on first use. The loader calls what this exports.

import { isOnItsWay, Markdown, mount, readyToReload, type Outbox } from "../../../ui";
import { recall, type Overlay } from "../shared";
import { watchTyping } from "../typing";
import { App } from "./App";
import evidenceCss from "./evidence.css";
import { guardKeys } from "./keys";
import { holdMenus } from "./menus";
import { createModel } from "./model";
import { Conversation } from "./Panel";
import panelCss from "./panel.css";
import pickerCss from "./picker.css";

export const loadTools = () => import("../tools");

export type Panel = {
  /** What the button does: it starts picking, unless the panel has something to show. */
  start(): Promise<void>;
  togglePicking(): void;
  /** Waits for typing and storing to end, and reports whether a reload would then lose nothing. */
  readyToReload(): Promise<boolean>;
};

const LONGEST_SEND_MS = 5000;

/** `standby` is the field that has taken the user's keys since a reload. */
export async function mountPanel(overlay: Overlay, standby: HTMLTextAreaElement | undefined): Promise<Panel> {
  // A conversation that comes back after a reload must have its true height at once, to be scrolled to its place.
  if (recall("view") === "open") await Promise.all([Conversation.load(), Markdown.load()]);
  const model = createModel(overlay);
  const { view, draft, evidence } = model;
  if (standby) await Promise.all([draft.restored, evidence.restored]);
  holdMenus(model);
  guardKeys(model);
  const typingPause = watchTyping(overlay.host.root);
  mount(
    overlay.host.root.appendChild(document.createElement("div")),
    <App model={model} />,
    panelCss,
    evidenceCss,
    pickerCss,
  );
  if (standby) takeOver(standby, overlay.host.root);
  return {
    async start() {
      await evidence.refresh(); // by then, what a reload has kept is back
      const begun = draft.snapshot.text !== "" || draft.snapshot.comments.length + evidence.snapshot.picks.length > 0;
      if (begun || view.snapshot.awaiting || overlay.isOffline()) view.open();
      else view.startPicking();
    },
    togglePicking: () => (view.snapshot.picking ? view.stopPicking() : view.startPicking()),
    async readyToReload() {
      await typingPause();
      await evidence.refresh();
      await sendingEnds(model.outbox);
      return readyToReload();
    },
  };
}

/** Moves the text, the selection and the focus to the field for which the standby has stood in. */
function takeOver(standby: HTMLTextAreaElement, root: ShadowRoot) {
  const { ariaLabel, value, selectionStart, selectionEnd } = standby;
  const hasFocus = root.activeElement === standby;
  standby.remove();
  const field = root.querySelector<HTMLTextAreaElement>(`.panel [aria-label="${CSS.escape(ariaLabel!)}"]`);
  if (!field) return;
  if (field.value !== value) Object.assign(field, { value }).dispatchEvent(new Event("input"));
  if (hasFocus) field.focus({ preventScroll: true });
  field.setSelectionRange(selectionStart, selectionEnd);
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

// Which part of the overlay shows, where the focus goes, and what the button says while the panel is closed.

import type { History } from "../../../client/src/internal";
import { answerIsDue, connectionStatus, hasUnsentWork, latestStatus, Store, type Outbox } from "../../../ui";
import { recall, remember, type Overlay } from "../shared";
import { closest, focusedElement, HOST_TAG, isHTML, isOnPage } from "../tree";

type Snapshot = {
  open: boolean;
  /** The picker covers the page, and the panel is hidden for as long. */
  picking: boolean;
  /** The panel was closed before an answer came, and has not been opened since. */
  awaiting: boolean;
};

export class View extends Store<Snapshot> {
  /** The page's element that had the focus before the overlay took it. */
  opener: Element | undefined;

  constructor(
    private overlay: Overlay,
    private history: History,
    private outbox: Outbox,
  ) {
    super({ open: recall("view") === "open", picking: false, awaiting: recall("view") === "awaiting" });
    history.subscribe(() => this.#showOnButton());
    // A prompt's picture takes time, so the panel may have been closed before the prompt is in the outbox.
    outbox.subscribe(({ items }) => {
      const added = items.some(({ state }) => state === "unstarted");
      if (added && !this.snapshot.open) this.#change({ awaiting: true });
      else this.#showOnButton();
    });
    addEventListener("pagehide", () => this.#remember());
    this.#showOnButton();
  }

  open() {
    this.#noteOpener();
    this.#change({ open: true, picking: false, awaiting: false });
  }

  close() {
    this.#change({ open: false, picking: false, awaiting: answerIsDue(this.history, this.outbox) });
    this.#returnFocus();
  }

  startPicking() {
    this.#noteOpener();
    this.overlay.host.raise();
    this.#change({ picking: true });
  }

  /** Goes back to what showed before picking. */
  stopPicking() {
    this.#change({ picking: false });
    if (!this.snapshot.open) this.#returnFocus();
  }

  switchSide() {
    const { host } = this.overlay.host.root;
    const side = host.getAttribute("side") === "left" ? "right" : "left";
    host.setAttribute("side", side);
    remember("side", side);
  }

  #change(change: Partial<Snapshot>) {
    this.update(change);
    this.#remember();
    this.#showOnButton();
  }

  /** Any stored value makes the next page load the panel. Without it, a new tab could take over the unsent work. */
  #remember() {
    const { open, awaiting } = this.snapshot;
    if (open || awaiting) remember("view", open ? "open" : "awaiting");
    else remember("view", hasUnsentWork() ? "closed" : "");
  }

  #showOnButton() {
    const { open, picking, awaiting } = this.snapshot;
    const { snapshot } = this.history;
    const status = awaiting ? latestStatus(this.history, this.outbox) : snapshot.outage && connectionStatus(snapshot);
    this.overlay.launcher.show(!open && !picking, status, awaiting);
  }

  #noteOpener() {
    const focused = focusedElement();
    const ours = closest(focused, (element) => element.localName === HOST_TAG);
    if (!ours) this.opener = focused?.localName === "body" ? undefined : focused;
  }

  #returnFocus() {
    const { opener } = this;
    if (isOnPage(opener) && isHTML(opener)) opener.focus({ preventScroll: true });
    else (this.overlay.host.root.activeElement as HTMLElement | null)?.blur();
  }
}

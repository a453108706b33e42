// Which part of the overlay shows, where the focus goes, and what the button says while the panel is closed.

import type { History } from "../../../client/src/history";
import { Store, type Outbox } from "../../../ui";
import { recall, remember, type Overlay } from "../shared";
import { closest, focusedElement, HOST_TAG } from "../tree";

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

  constructor(private overlay: Overlay, private history: History, private outbox: Outbox) {
    super({ open: recall("view") === "open", picking: false, awaiting: recall("view") === "awaiting" });
    history.subscribe(() => this.#showOnButton());
    this.#showOnButton();
  }

  open() {
    this.#noteOpener();
    this.#change({ open: true, picking: false, awaiting: false });
  }

  close() {
    this.#change({ open: false, picking: false, awaiting: this.#answerIsDue() });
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
    const { open, picking, awaiting } = this.snapshot;
    const closed = awaiting ? "awaiting" : "";
    remember("view", open ? "open" : closed);
    this.overlay.host.root.host.toggleAttribute("picking", picking);
    this.#showOnButton();
  }

  #answerIsDue(): boolean {
    if (this.outbox.snapshot.items.some(({ state, listed }) => !listed && state !== "not-sent" && state !== "unknown")) return true;
    const last = this.history.snapshot.entries.at(-1);
    return last?.expectsReply === true && last.status !== "answered" && !last.unanswered;
  }

  #showOnButton() {
    const { open, picking, awaiting } = this.snapshot;
    const { loaded, activity } = this.history.snapshot;
    const underWay = activity.state === "waiting" ? "waiting" : "working";
    const news = loaded && !this.#answerIsDue() ? "answer" : underWay;
    this.overlay.launcher.show(!open && !picking, awaiting ? news : undefined);
  }

  #noteOpener() {
    const focused = focusedElement();
    const ours = closest(focused, (element) => element.localName === HOST_TAG);
    if (!ours) this.opener = focused === document.body ? undefined : focused;
  }

  #returnFocus() {
    const { opener } = this;
    if (opener instanceof HTMLElement && opener.isConnected) opener.focus({ preventScroll: true });
    else (this.overlay.host.root.activeElement as HTMLElement | null)?.blur();
  }
}

// The page tool `reload`. Its call is handed over to the next load of the page, which answers it.

import { Handover, Link } from "../../../client/src/internal";
import { maskAll, tabOf } from "../capture/page";
import { labelOf } from "../loader/steps";
import { ownTag } from "../loader/tag";
import type { Panel } from "../panel/index";
import { recall, remember, standingLoad, type Overlay } from "../shared";
import { isOnPage } from "../tree";
import { listErrors } from "./errors";

/** If the load event has not come after this long, the page is reported as it is. */
const LOAD_TIMEOUT_MS = 10_000;

export async function reload(overlay: Overlay, panel: Panel | undefined): Promise<Handover> {
  if ((await panel?.readyToReload()) === false)
    throw new Error("not reloaded: the user is recording, or has work that a reload would lose. Try again later");
  const harm = harmOfReload(overlay);
  if (harm) throw new Error(`not reloaded: ${harm}. Ask the user to reload`);
  return new Handover((callId) => {
    remember("reload", callId);
    reloadByGet();
  });
}

function harmOfReload({ steps, secrets }: Overlay): string | undefined {
  if (ownTag?.hasAttribute("data-open")) return "the overlay came from a bookmarklet, and would be gone";
  const filled = [...steps.typedIn].find(
    (field) => isOnPage(field) && ((field as HTMLInputElement).value ?? field.textContent).trim(),
  );
  if (filled) return `it would lose what the user has typed in ${maskAll(labelOf(filled), secrets)}`;
  const load = standingLoad();
  if (recall("posted") === location.href && load?.type === "navigate" && load.redirectCount === 0)
    return "the page is the answer to a form, and could be had again only by posting that again";
  return undefined;
}

/**
 * A page may be a form's answer without our knowing. Chromium and Firefox forget the form once the history's entry is
 * replaced. Safari is reported not to, so it is sent to the address anew, which a fragment would prevent.
 */
function reloadByGet() {
  if (navigator.vendor.startsWith("Apple")) return location.replace(location.href.split("#")[0]);
  History.prototype.replaceState.call(history, history.state, "", location.href);
  location.reload();
}

/** Answers the call that the last load handed over, once the page has loaded and its tools can be called. */
export async function answerReload(toolsLink: Link, overlay: Overlay) {
  const callId = recall("reload");
  await new Promise<unknown>((resolve) => {
    if (document.readyState === "complete") resolve(0);
    addEventListener("load", resolve);
    setTimeout(resolve, LOAD_TIMEOUT_MS);
  });
  await new Promise<void>((resolve) => toolsLink.onState((state) => state === "open" && resolve()));
  const value = { url: tabOf(overlay).url, reloaded: true, ...(await listErrors(overlay)) };
  // The id is kept until now, since the page may redirect at once, as to a sign-in. The next page then answers.
  remember("reload", "");
  const link: Link = new Link({ url: overlay.url }, "/tools", {
    opened() {
      link.send({ type: "result", callId, ok: true, value });
      link.close();
    },
    received() {},
    lost: () => link.close(),
  });
}

// The page tool `reload`. Its call is handed over to the next load of the page, which answers it.

import { Handover, Link, type Toolkit } from "../../../client/src/internal";
import { recall, remember } from "../shared";

/** If the load event has not come after this long, the page is reported as it is. */
const LOAD_TIMEOUT_MS = 10_000;

export const reloadAndAnswerLater = () =>
  new Handover((callId) => {
    remember("reload", callId);
    location.reload();
  });

/** If the last load handed a call over, this answers it once the page has loaded and its tools can be called. */
export async function answerReload(toolkit: Toolkit, url: string | undefined, describePage: () => Promise<object>) {
  const callId = recall("reload");
  if (!callId) return;
  await new Promise<unknown>((resolve) => {
    if (document.readyState === "complete") resolve(0);
    addEventListener("load", resolve);
    setTimeout(resolve, LOAD_TIMEOUT_MS);
  });
  await new Promise<void>((resolve) => toolkit.onState((state) => state === "open" && resolve()));
  const value = { reloaded: true, ...(await describePage().catch(() => {})) };
  // The id is kept until now, since the page may redirect at once, as to a sign-in. The next page then answers.
  remember("reload", "");
  const link: Link = new Link({ url }, "/tools", {
    opened() {
      link.send({ type: "result", callId, ok: true, value });
      link.close();
    },
    received() {},
    lost: () => link.close(),
  });
}

import { History } from "../../../client/src/internal";
import { Outbox } from "../../../ui";
import type { Overlay } from "../shared";
import { Connection } from "./connection";
import { PageDraft } from "./draft";
import { Evidence } from "./evidence";
import { View } from "./view";

/** All the state behind the panel. Its members stay the same for the life of the page. */
export type Model = ReturnType<typeof createModel>;

export function createModel(overlay: Overlay) {
  const server = { url: overlay.url };
  const history = new History(server);
  const connection = new Connection(history, server);
  const outbox = new Outbox(history, server, "aiui-overlay-outbox");
  const evidence = new Evidence(overlay);
  const draft = new PageDraft(overlay, evidence, history);
  const view = new View(overlay, history, outbox);
  // The microphone must not stay on out of sight. While picking it may, so that one can point and speak.
  view.subscribe(({ open }) => open || void draft.snapshot.recording?.finish());
  return { overlay, server, history, connection, outbox, evidence, draft, view };
}

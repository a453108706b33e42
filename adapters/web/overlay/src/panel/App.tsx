import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useStore } from "../../../ui";
import { recall, remember } from "../shared";
import { Marks } from "./Marks";
import type { Model } from "./model";
import { Panel } from "./Panel";
import { Picker } from "./Picker";

export function App({ model }: { model: Model }) {
  const { overlay, view, evidence } = model;
  const { open, picking } = useStore(view);
  const { picks } = useStore(evidence);
  const shown = open && !picking;
  useComposerFocus(model, shown);
  useEffect(() => {
    if (shown) void evidence.refresh();
  }, [shown]);
  return (
    <>
      {(open || picking) && picks.length > 0 && <Marks evidence={evidence} secrets={overlay.secrets} />}
      <Panel model={model} shown={shown} />
      {picking && (
        <Picker
          start={view.opener}
          count={picks.length}
          onPick={(target) => evidence.pick(target)}
          onDone={() => view.open()}
          onCancel={() => view.stopPicking()}
        />
      )}
    </>
  );
}

/** The composer takes the focus when the panel opens. After a reload it does so only if the overlay had it before. */
function useComposerFocus({ overlay, draft }: Model, shown: boolean) {
  const restoring = useRef(true);
  useLayoutEffect(() => {
    if (shown && (!restoring.current || recall("focused"))) draft.focus();
    restoring.current = false;
  }, [shown]);
  useLayoutEffect(
    () => addEventListener("pagehide", () => remember("focused", overlay.host.root.activeElement ? "yes" : "")),
    [],
  );
}

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useStore } from "../../../ui";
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

/** The composer takes the focus when the panel opens, but not when a reload brings it back. */
function useComposerFocus({ draft }: Model, shown: boolean) {
  const restoring = useRef(true);
  useLayoutEffect(() => {
    if (shown && !restoring.current) draft.focus();
    restoring.current = false;
  }, [shown]);
}

import { useEffect } from "preact/hooks";
import { inWindow } from "../capture/elements";
import { currentBox, reattach } from "../capture/picks";
import type { Secrets } from "../loader/secrets";
import type { Evidence } from "./evidence";
import { placed } from "./Picker";
import { useEachFrame } from "./useEachFrame";

const REATTACH_INTERVAL_MS = 500;

/** A badge sits on its frame's corner, or as near to it as the window allows. */
const badgeOffset = (edge: number) => `${Math.max(-13, 4 - edge)}px`;

/** Frames the picks on the page, and finds them again once a reload or a hot update has rendered. */
export function Marks({ evidence, secrets }: { evidence: Evidence; secrets: Secrets }) {
  const boxes = useEachFrame(() => evidence.snapshot.picks.map(currentBox));
  useEffect(() => {
    const timer = setInterval(() => {
      const found = evidence.snapshot.picks.filter((pick) => reattach(pick, secrets));
      if (found.length > 0) void evidence.refresh();
    }, REATTACH_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [evidence, secrets]);
  return (
    <div aria-hidden="true">
      {boxes.map(
        (box, index) =>
          box &&
          inWindow(box) && (
            <div key={index} class="mark" style={placed(box)}>
              <span class="number" style={{ left: badgeOffset(box.x), top: badgeOffset(box.y) }}>
                {index + 1}
              </span>
            </div>
          ),
      )}
    </div>
  );
}

import { useEffect } from "preact/hooks";
import { boxInView, reattach } from "../capture/picks";
import type { Secrets } from "../loader/secrets";
import type { Evidence } from "./evidence";
import { placed } from "./Picker";
import { useEachFrame } from "./useEachFrame";

const REATTACH_INTERVAL_MS = 500;

/** A badge sits on its frame's corner, or as near to it as the window allows. */
const badgeOffset = (edge: number) => `${Math.max(-13, 4 - edge)}px`;

/** Frames the picks on the page, and finds them again once a reload or a hot update has rendered. */
export function Marks({ evidence, secrets }: { evidence: Evidence; secrets: Secrets }) {
  const boxes = useEachFrame(() => evidence.snapshot.picks.map(boxInView));
  useEffect(() => {
    const timer = setInterval(async () => {
      const found = await Promise.all(evidence.snapshot.picks.map((pick) => reattach(pick, secrets)));
      if (found.includes(true)) void evidence.refresh();
    }, REATTACH_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [evidence, secrets]);
  return (
    <div aria-hidden="true">
      {boxes.map(
        (box, index) =>
          box && (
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

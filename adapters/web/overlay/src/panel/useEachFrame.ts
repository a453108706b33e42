import { useEffect, useRef, useState } from "preact/hooks";

/**
 * Returns a measurement, and renders again whenever it changes. No event tells of every way in which an element can
 * move.
 */
export function useEachFrame<Value>(measure: () => Value): Value {
  const latest = useRef(measure);
  latest.current = measure;
  const [, setMeasured] = useState<string>();
  useEffect(() => {
    let frame = requestAnimationFrame(function check() {
      setMeasured(JSON.stringify(latest.current()));
      frame = requestAnimationFrame(check);
    });
    return () => cancelAnimationFrame(frame);
  }, []);
  return measure();
}

import type { ComponentChildren, ComponentType } from "preact";
import { useEffect, useState } from "preact/hooks";

const RETRY_MS = 2000;

/**
 * Returns a component whose code, a module's default export, loads when it is first drawn. Until then `standIn` is
 * drawn, and a load that fails is tried again. Calling its `load` beforehand lets it be drawn at once.
 */
export function byNeed<Props extends object>(
  importModule: () => Promise<{ default: ComponentType<Props> }>,
  standIn: (props: Props, failed: boolean) => ComponentChildren = () => null,
) {
  let Loaded: ComponentType<Props> | undefined;

  /** Resolves with whether the code has loaded. */
  async function load(): Promise<boolean> {
    const module = await importModule().catch(() => undefined);
    Loaded ??= module?.default;
    return Loaded !== undefined;
  }

  function ByNeed(props: Props) {
    const [attempts, setAttempts] = useState(0);
    const waiting = !Loaded;
    useEffect(() => {
      if (!waiting) return;
      const timer = setTimeout(() => load().then(() => setAttempts(attempts + 1)), attempts && RETRY_MS);
      return () => clearTimeout(timer);
    }, [waiting, attempts]);
    return Loaded ? <Loaded {...props} /> : standIn(props, attempts > 0);
  }
  return Object.assign(ByNeed, { load });
}

// How a development server's plugin tells the overlay of the server's errors. The two are separate scripts, which may
// load in either order, so they meet in a global. The overlay asks when it needs to know, so a mended fault is gone.

export type Fault = {
  kind: "compile" | "exception";
  /** `file:line`, if it is known. */
  site?: string;
  /** The message, and then any excerpt or stack, as plain text. The overlay masks it and cuts it short. */
  text: string;
};

/** Returns the faults that stand now for this page, oldest first. */
type FaultSource = () => Fault[] | Promise<Fault[]>;

/** Names the global symbol of the list of sources, and the window's event after which they are asked again. */
export const FAULTS_KEY = "aiui.faults";

export function faultSources(view: any = globalThis): FaultSource[] {
  const key = Symbol.for(FAULTS_KEY);
  view[key] ??= [];
  return view[key];
}

// The wrapper of a Next.js config. What the user docs show of it keeps working in later releases.

import { attributesOf } from "../dev/script";
import { developmentConfig } from "./config";
import { projectFolder } from "./project";

export type Options = {
  /** The key that starts picking, such as "Ctrl+Shift+K". By default "Alt+A". */
  key?: string;
  /** The side of the window that has the button and the panel. By default "right". */
  side?: "left" | "right";
  /** The session to use, if this project has several: its tag, its folder's name, or the start of its tag. */
  tag?: string;
  /** With false there is no overlay, and the app's own imports of the client still find the session. */
  overlay?: boolean;
};

/** Adds the overlay to the pages of `next dev`, and lets them find this project's session. It goes outermost. */
export default function aiui<Config extends object>(
  config?: Config | Promise<Config> | ((phase: any, context: any) => Config | Promise<Config>),
  options: Options = {},
): (phase: string, context?: unknown) => Promise<Config> {
  const root = projectFolder();
  const attributes = options.overlay === false ? undefined : { ...attributesOf(options), "data-root": root };
  async function configure(phase: string, context?: unknown) {
    const own = (await (typeof config === "function" ? config(phase, context) : config)) ?? {};
    const developing = phase === "phase-development-server";
    return (developing ? await developmentConfig(own, { root, tag: options.tag, attributes }) : own) as Config;
  }
  // A wrapper around this one may spread its argument. The user's settings must not vanish then.
  return Object.assign(configure, config);
}

// The Vite plugin. What the user docs show of it keeps working in later releases.

import type { Plugin } from "vite";
import { clientPlugin } from "./client";
import { jsxSitesPlugin } from "./jsxsites";
import { moduleRunsPlugin } from "./moduleruns";
import { overlayPlugin } from "./overlay";
import { sessionPlugin } from "./session";
import { vueSitesPlugin } from "./vue";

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

/** Adds the overlay to the pages of the development server, and lets them find this project's session. */
export default function aiui(options: Options = {}): Plugin[] {
  const { overlay = true, tag, key, side } = options;
  const always = [sessionPlugin(tag), clientPlugin(), moduleRunsPlugin()];
  return overlay ? [...always, overlayPlugin({ key, side }), jsxSitesPlugin(), vueSitesPlugin()] : always;
}

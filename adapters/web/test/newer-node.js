// Astro and Storybook need a newer Node than the rest does.
import { browserTest } from "./browser.js";

export const newerNode = process.env.ASTRO_NODE;
const canRun = newerNode || process.env.CI || process.versions.node.localeCompare("22.23", "en", { numeric: true }) > 0;

export const newerNodeTest = (name, run) =>
  browserTest(name, (t) => (canRun ? run(t) : t.skip("it needs Node 22.23: name one in ASTRO_NODE")));

// Takes docs/console.png. It looks best where the font Inter is installed.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { browserTest } from "./browser.js";
import { folder, root, startHost } from "./host.js";
import { playScene } from "./scene.js";

browserTest("the console's picture is taken", async (t) => {
  const project = join(folder(t), "tea-shop");
  mkdirSync(project);
  const page = await playScene(t, await startHost(t, project), { viewport: { width: 1080, height: 1100 }, deviceScaleFactor: 1.5, reducedMotion: "reduce" });
  await page.screenshot({ path: join(root, "docs", "console.png") });
});

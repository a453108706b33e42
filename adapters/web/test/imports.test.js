// The linter's rules on what may import what.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ESLint } from "eslint";
import { root } from "./host.js";

const eslint = new ESLint({ cwd: root });

async function isRefused(folder, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `adapters/web/${folder}/example.ts` });
  return messages.some(({ ruleId }) => ruleId === "no-restricted-syntax");
}

test("the client may be imported only through its entry points", async () => {
  const imports = (path) => [
    `import { name } from "${path}";`,
    `import type { Name } from "${path}";`,
    `export * from "${path}";`,
    `await import("${path}");`,
    `type Module = typeof import("${path}");`,
  ];
  const refused = { "src/link": true, "dist/client.js": true, "src/internal": false, "src/index": false };
  for (const folder of ["ui", "ui/state", "console", "overlay", "vite", "next", "dev"]) {
    for (const [path, expected] of Object.entries(refused)) {
      for (const code of imports(`../client/${path}`))
        assert.equal(await isRefused(folder, code), expected, `${folder}: ${code}`);
    }
  }
});

test("state and storage may not import components", async () => {
  for (const folder of ["ui/state", "ui/storage"])
    assert.ok(await isRefused(folder, 'import { Icon } from "../components/Icon";'), folder);
});

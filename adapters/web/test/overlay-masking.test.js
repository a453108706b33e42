// The overlay masks as `run` and `watch` do.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "./host.js";
import { importSource } from "./source.js";

const { maskSecrets } = await importSource("overlay/src/capture/mask.ts");
const { cases, secrets, evidence } = JSON.parse(readFileSync(join(root, "testdata", "masking.json"), "utf8"));

for (const { name, text, masked = text } of cases.filter(({ env }) => !env)) {
  test(`masking: ${name}`, () => assert.equal(maskSecrets(text), masked));
}

for (const text of [...secrets, ...evidence]) {
  test(`masking: ${text}`, () => assert.equal(maskSecrets(text.replace(/[«»]/g, "")), text.replace(/«.*?»/g, "•••")));
}

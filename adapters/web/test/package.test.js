// The package, as a project installs it from the repository.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, root } from "./host.js";

const CLIENT = "adapters/web/client";

test("the repository's root and the client's folder are the same package", () => {
  const [outer, inner] = ["", CLIENT].map((dir) =>
    JSON.parse(readFileSync(join(root, dir, "package.json"), "utf8").replaceAll(`${CLIENT}/`, "")),
  );
  for (const field of ["name", "version", "description", "exports", "files", "peerDependencies"])
    assert.deepEqual(outer[field], inner[field], field);
});

test("it installs from a git URL with no build and no dependency, and has types", () => {
  const [repository, app] = [folder(), folder()];
  const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8" });
  // A copy, so that what is not yet committed is tried too.
  for (const path of ["package.json", "package-lock.json", ".gitignore", `${CLIENT}/dist`])
    cpSync(join(root, path), join(repository, path), { recursive: true });
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", ".");
  run(
    repository,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
    "commit",
    "--quiet",
    "--message",
    "Package",
  );

  writeFileSync(join(app, "package.json"), '{"type":"module"}');
  run(
    app,
    "npm",
    "install",
    "--save-dev",
    "--no-audit",
    "--offline",
    "--cache",
    folder(),
    `git+${pathToFileURL(repository)}`,
  );
  for (const name of ["vite", "@types"])
    symlinkSync(join(root, "node_modules", name), join(app, "node_modules", name), "junction");
  writeFileSync(
    join(app, "use.ts"),
    `
    import type { UserConfig } from "vite";
    import { ask } from "aiui-claude-channel-client";
    import aiui from "aiui-claude-channel-client/vite";
    import wrap from "aiui-claude-channel-client/next";
    const next: { basePath: string } = await wrap(async () => ({ basePath: "/shop" }), { tag: "web" })("phase-production-build");
    const config: UserConfig = { plugins: [aiui({ key: "F2" })] };
    // @ts-expect-error there is no such side
    aiui({ side: "top" });
    // @ts-expect-error an answer is a string
    const wrong = (): Promise<number> => ask("Why?");
    console.log(typeof ask, config.plugins?.length, JSON.stringify(next));`,
  );
  run(
    app,
    process.execPath,
    join(root, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--skipLibCheck",
    "--target",
    "es2022",
    "--module",
    "nodenext",
    "use.ts",
  );
  assert.equal(run(app, process.execPath, "use.js"), 'function 1 {"basePath":"/shop"}\n');
});

// Builds target/agentc.vsix for this platform, with the executable inside.
//
//     node editors/vscode/build.mjs [EXECUTABLE]
//
// Without an argument it makes a release build of agentc.

import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const repository = resolve(here, "../..");
const dist = join(here, "dist");
const name = process.platform === "win32" ? "agentc.exe" : "agentc";

/** @returns {string} The path of a fresh release build. */
function buildExecutable() {
  const target = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  execFileSync("cargo", ["build", "--release", "--target-dir", target], { cwd: repository, stdio: "inherit" });
  return join(target, "release", name);
}

const executable = process.argv[2] === undefined ? buildExecutable() : resolve(process.argv[2]);
execSync("npm ci --no-audit --no-fund", { cwd: here, stdio: "inherit" });
const { build } = await import("esbuild");
const { createVSIX } = await import("@vscode/vsce");

rmSync(dist, { recursive: true, force: true });
const common = { absWorkingDir: here, bundle: true, minify: true, outdir: dist, target: "es2022" };
await build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"] });
await build({ ...common, entryPoints: ["src/webview/panel.ts", "src/webview/panel.css"] });
copyFileSync(executable, join(dist, name));
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) {
  copyFileSync(join(repository, licence), join(dist, licence));
}

mkdirSync(join(repository, "target"), { recursive: true });
await createVSIX({
  cwd: here,
  packagePath: join(repository, "target", "agentc.vsix"),
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});

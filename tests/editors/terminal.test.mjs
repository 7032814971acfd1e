// Neovim and Helix, with the settings from `editors/` installed as the manual says.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { agentc, editors, repository, sandbox, withAgentcOnPath } from "./support.mjs";

function launch(program, settings, destination, options) {
  const { home, project, env } = sandbox();
  cpSync(join(repository, "editors", settings), join(home, ".config", destination));
  const run = spawnSync(join(editors, "bin", program), options, { cwd: project, env: withAgentcOnPath(env), encoding: "utf8" });
  assert.equal(run.status, 0, run.stderr);
  return run.stdout;
}

test("Neovim gets diagnostics, definitions and verdicts", () => {
  const script = join(repository, "tests/editors/neovim.lua");
  const output = launch("nvim", "neovim/agentc.lua", "nvim/plugin/agentc.lua", ["--headless", "-u", "NORC", "-l", script]);
  const seen = JSON.parse(output);
  assert.equal(seen.encoding, "utf-8");
  assert.equal(seen.underlined, "scren");
  assert.match(seen.message, /screen/);
  assert.match(seen.definition, /^def food_is_hidden/);
  assert.match(seen.library, /^def k_of_last/);
  assert.ok(seen.lenses.includes("fails in 1 of 4 cases"), seen.lenses.join());
});

test("Helix reads the settings and finds the server", () => {
  const output = launch("hx", "helix/languages.toml", "helix/languages.toml", ["--health", "agentc"]);
  assert.ok(output.includes(agentc), output);
});

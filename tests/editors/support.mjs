import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const agentc = join(repository, "target/debug/agentc");
export const editors = process.env.EDITORS ?? join(repository, "target/editors");

/** An empty home folder, and a project in it with the mouse. Both go when the process ends. */
export function sandbox() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "agentc-")));
  process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const project = join(home, "lab");
  mkdirSync(project);
  copyFileSync(join(repository, "examples/mouse.agent"), join(project, "mouse.agent"));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("XDG_"));
  return { home, project, env: { ...Object.fromEntries(inherited), HOME: home } };
}

export function withAgentcOnPath(env) {
  return { ...env, PATH: join(repository, "target/debug") + delimiter + env.PATH };
}

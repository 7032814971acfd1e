// The reports that the tests look at, and the browsers that show them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const cases = "tests/browser/cases";
export const output = join(repository, "target/screenshots");
mkdirSync(output, { recursive: true });

function input(name, text) {
  writeFileSync(join(output, name), text);
  return join("target/screenshots", name);
}

/** Runs of two ticks. The lamp goes out in those that `fails` picks. */
function log(name, count, fails) {
  const runs = Array.from({ length: count }, (_, at) => at + 1);
  return input(name, `run,lit\n${runs.map((run) => `${run},true\n${run},${!fails(run)}\n`).join("")}`);
}

const markup = input(
  `"><img src=x onerror=alert(1)>.agent`,
  `// <img src=y>
   world { var lit: bool = true; event blow { lit := false; } } // </pre><script>alert(1)</script>
   /// <img src=x>
   check stays_lit: AG lit;
   check starts_lit: lit; // <img src=z>`,
);

const commands = {
  mouse: ["check", "examples/mouse.agent"],
  kinds: ["check", "tests/end_to_end/cli/kinds"],
  folder: ["check", `${cases}/folder`],
  undecided: ["check", `${cases}/undecided.agent`],
  evidence: ["check", "examples/vase.agent", "--only", "bare_report", "--evidence", "not apologised"],
  set: ["check", "examples/haddad_monmege.agent", "--set", "p=0.2"],
  markup: ["check", markup, "missing<b>.agent"],
  simulation: ["simulate", "examples/mouse.agent"],
  patrol: ["simulate", "examples/patrol.agent", "--ticks", "30", "--seed", "7", "--why"],
  tmaze: ["monitor", "examples/tmaze.agent", "examples/tmaze.csv"],
  seventh: ["monitor", `${cases}/six.agent`, log("ten.csv", 10, (run) => run === 7)],
  late: ["monitor", `${cases}/six.agent`, log("seventy.csv", 70, (run) => run === 68)],
  all_fail: ["monitor", `${cases}/six.agent`, log("failing.csv", 70, () => true)],
};

/** Writes a report, and gives what the command printed. */
export function write(name, command = commands[name]) {
  const options = [...command, "--report", `target/screenshots/${name}.html`];
  const run = spawnSync(join(repository, "target/debug/agentc"), options, { cwd: repository, encoding: "utf8" });
  assert.ok([0, 1, 2].includes(run.status), run.stderr);
  written.add(name);
  return run.stdout;
}

const written = new Set();

export function address(name) {
  if (!written.has(name)) {
    write(name);
  }
  return pathToFileURL(join(output, `${name}.html`)).href;
}

export function launch(name) {
  return name === "firefox"
    ? puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX })
    : puppeteer.launch({
        executablePath: process.env.CHROMIUM,
        args: ["--no-sandbox", "--disable-gpu", "--disable-quic"],
      });
}

/** The top of the page, as far down as is worth looking at. */
export async function shoot(page, name) {
  const [width, height] = await page.evaluate(() => [innerWidth, document.documentElement.scrollHeight]);
  const clip = { x: 0, y: 0, width, height: Math.min(height, 3000) };
  await page.screenshot({ path: join(output, `${name}.png`), clip });
}

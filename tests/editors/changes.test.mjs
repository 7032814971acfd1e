// What VS Code shows while files change. Each test has a folder of its own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { repository } from "./support.mjs";
import { configure, cursorAt, goTo, insist, lens, page, palette, panel, project, run, screenshot, sitting, sourceLine } from "./workbench.mjs";

const inRepository = (name) => readFileSync(join(repository, name), "utf8");
const LOG = inRepository("tests/end_to_end/cli/kinds/jar.csv");
const LAMP = "world {\n  var lit: bool = false;\n  event flip { lit := true; }\n}\n";
const DARK_LAMP = LAMP.replace("true", "false");
const CHAIN = {
  "base.agent": LAMP,
  "moth.agent": 'import "base.agent";\ndef bright = lit;\n',
  "main.agent": 'import "moth.agent";\nreach shines: lit and bright;\n',
};
const watcher = (path) => `import "${path}";\n\ncheck stays_dark: AG not lit;\n`;
const intention = (name) => `intention ${name} { actor: child; outcome: broken; trace: "${name}.csv"; }\n`;
const JAR = `world { var clock: 0..2 = 0; var broken: bool = false; every tick { clock := min(2, clock + 1); } }
agent child {
  action push { random { 0.5 => { broken := true; } else => {} } }
  program { do push; }
}
`;

sitting({
  files: {
    ...Object.fromEntries(Object.entries(CHAIN).map(([name, text]) => [`chain/${name}`, text])),
    "moved/user.agent": watcher("lib/lamp.agent"),
    "moved/lib/lamp.agent": DARK_LAMP,
    "../near/lib/lamp.agent": DARK_LAMP,
    "moved/far.agent": watcher("../../near/lib/lamp.agent"),
    "traced/traced.agent": watcher("lamp.agent"),
    "traced/lamp.agent": LAMP,
    "ruled/ruled.agent": watcher("lamp.agent"),
    "ruled/lamp.agent": LAMP,
    "cut/cut.agent": JAR + intention("pushing"),
    "cut/pushing.csv": LOG,
    "busy/busy.agent": JAR + ["first", "second", "waiting"].map(intention).join(""),
    "busy/first.csv": LOG,
    "busy/second.csv": LOG,
    "typed/cage.agent": "",
    "untidy/untidy.agent": "const N = 1;\nconst   M = ;\n",
  },
});

const read = (name) => readFileSync(join(project, name), "utf8");
const write = (name, text) => writeFileSync(join(project, name), text);
const move = (from, to) => renameSync(join(project, from), join(project, to));
const tab = (text) => page.locator(".tab", { hasText: text });
const squiggle = () => page.locator(".squiggly-error").first();
const banner = () => panel().locator("#stale");

let watching;

/** VS Code starts to watch some time after its window opens. A new file in the explorer shows that it has. */
async function untilWatching() {
  const row = page.locator(".explorer-item", { hasText: "new-" }).first();
  let count = 0;
  await page.locator(".explorer-item").first().waitFor();
  await insist(() => write(`new-${count++}.txt`, ""), row, 30);
}

/** A test that starts with just this file open. */
function opening(file, name, steps) {
  test(name, async () => {
    const last = file.split("/").at(-1);
    try {
      await (watching ??= untilWatching());
      await run("View: Close All Editors");
      await palette(join(project, file), last);
      await page.locator(`.monaco-editor.focused[data-uri$="${file}"]`).waitFor();
      await steps();
      // A file is on disk a moment before VS Code counts it as saved, and closing it then would ask.
      await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
    } catch (error) {
      await screenshot(`failure-${last}`);
      throw error;
    }
  });
}

/** The new text of a file, once VS Code has saved it. */
async function changedFrom(name, old) {
  for (let tries = 1200; tries > 0 && [old, ""].includes(read(name)); tries--) {
    await sleep(100);
  }
  return read(name);
}

async function rename(field, name) {
  await insist(() => page.keyboard.press("F2"), field);
  await field.fill(name);
  await page.keyboard.press("Enter");
}

opening("chain/base.agent", "a rename reaches the closed importers in a renamed folder", async () => {
  await page.locator(".explorer-item", { hasText: /^chain$/ }).click();
  await rename(page.locator(".explorer-item input"), "string");
  await page.locator('.monaco-editor[data-uri$="string/base.agent"]').waitFor();
  await goTo(2, 8);
  await rename(page.locator(".rename-box input:visible"), "shining");
  for (const [name, text] of Object.entries(CHAIN)) {
    assert.equal(await changedFrom(`string/${name}`, text), text.replaceAll("lit", "shining"));
  }
});

for (const [file, folder, where] of [
  ["moved/user.agent", "moved/lib", "in"],
  ["moved/far.agent", "../near", "outside"],
]) {
  opening(file, `diagnostics follow an imported folder ${where} the workspace, away and back`, async () => {
    await lens("holds").waitFor();
    move(folder, `${folder}-away`);
    await lens("not checked: there are errors").waitFor();
    await squiggle().waitFor();
    move(`${folder}-away`, folder);
    await lens("holds").waitFor();
    await squiggle().waitFor({ state: "detached" });
  });
}

opening("traced/traced.agent", "a counterexample follows its imports, even with its file closed", async () => {
  await insist(() => lens("fails").getByText("show counterexample").click(), tab("Trace of stays_dark"));
  const cause = (line) => panel().locator(`a[data-path$="lamp.agent"][data-line="${line}"]`).first();
  await cause(3).waitFor();
  write("traced/traced.agent", watcher("lamp.agent").replace("AG not lit", "AG true"));
  await cause(3).waitFor({ state: "detached" });
  await panel().getByText("holds").first().waitFor();
  write("traced/traced.agent", watcher("lamp.agent"));
  await cause(3).click();
  await cursorAt("Ln 3, Col 3");
  await tab("traced.agent").click({ button: "middle" });
  await tab("traced.agent").waitFor({ state: "detached" });

  await goTo(1, 1);
  assert.ok(await banner().isHidden());
  await page.keyboard.insertText("def\n");
  await banner().waitFor();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.insertText("// ");
  await cause(4).click();
  assert.ok(await banner().isHidden());
  await cursorAt("Ln 4, Col 3");
  await run("File: Revert File");
  await cause(3).waitFor();
});

opening("ruled/ruled.agent", "the executable rules follow an import", async () => {
  const rule = (text) => page.locator('[data-uri^="agentc-rules:"] .view-line', { hasText: text }).first();
  await run("agentc: Show Executable Rules");
  await rule("flip").waitFor();
  write("ruled/lamp.agent", `${LAMP}def`);
  await rule("OUT OF DATE. The rules cannot be shown").waitFor();
  await screenshot("old-rules");
  write("ruled/lamp.agent", LAMP.replace("flip", "flick"));
  await rule("flick").waitFor();
  assert.equal(await rule("OUT OF DATE").count(), 0);
});

opening("busy/busy.agent", "a run and finished findings outlast other CSV files, and the lens cancels", async () => {
  // Nothing writes to this pipe, so the intention that reads it never ends.
  execFileSync("mkfifo", [join(project, "busy/waiting.csv")]);
  const reports = page.locator(".codelens-decoration", { hasText: "show report" });
  await lens("not checked yet").waitFor();
  await run("agentc: Answer Every Question");
  await reports.nth(1).waitFor();
  write("busy/unrelated.csv", LOG);
  write("busy/second.csv", `${LOG}\n`);
  await lens("out of date: second.csv has changed").waitFor();
  assert.equal(await reports.count(), 1);
  const cancel = lens("checking…").getByText("cancel");
  await cancel.waitFor();
  await screenshot("cancel");
  await insist(() => cancel.click({ timeout: 5000 }).catch(() => undefined), lens("unknown"));
  assert.equal(await reports.count(), 1);
});

opening("typed/cage.agent", "Enter leaves what was typed as it is", async () => {
  const cage = /```agent file=cage\.agent\n(.*?)```/s.exec(inRepository("docs/tutorial.md"))[1];
  const unindented = (text) => text.replace(/^ +/gm, "");
  await page.keyboard.type(unindented(cage));
  await page.keyboard.insertText("type Count = 0..9;");
  await lens("holds in all 2 cases").waitFor();
  for (let count = "..9;".length; count > 0; count--) {
    await page.keyboard.press("Shift+ArrowLeft");
  }
  await page.keyboard.type("..");
  // The server answers in order, so any list has come by then.
  await lens("not checked: there are errors").waitFor();
  await page.keyboard.type("\n9;");

  // While its highlighting lags, VS Code skips the rules for Enter. The indentation shows that they are at work.
  const expected = `${unindented(cage)}type Count = 0..\n9;`.split("\n");
  for (const [start, added] of [["world {", "var n: bool = true;"], ["///", "const N = 1;"]]) {
    const line = expected.findIndex((it) => it.startsWith(start));
    await goTo(line + 1, expected[line].length + 1);
    await page.keyboard.type(`\n${added}`);
    expected.splice(line + 1, 0, added);
  }
  await page.keyboard.press("Control+s");
  const saved = await changedFrom("typed/cage.agent", "");
  assert.equal(unindented(saved), expected.join("\n"));
  assert.match(saved, /^ {2}var n:/m);
});

opening("untidy/untidy.agent", "formatting says why it leaves a file alone", async () => {
  await squiggle().waitFor();
  await run("Format Document");
  await page.locator(".notification-list-item", { hasText: "Not formatted: untidy.agent:2" }).waitFor();
  await screenshot("not-formatted");
  await sourceLine("const M = ;").waitFor();
  await run("Notifications: Clear All Notifications");
});

opening("cut/cut.agent", "an intention's report is marked as old when its log is cut", async () => {
  await insist(() => lens("not checked yet").getByText("run").click(), lens(/checking|show report/));
  await insist(() => lens("show report").getByText("show report").click(), tab("Trace of pushing"));
  await panel().locator(".agentc").waitFor();
  assert.ok(await banner().isHidden());
  write("cut/pushing.csv", "tick,clock,broken\n0,0,false\n1,1,true\n");
  await banner().waitFor();
  await lens("out of date: pushing.csv has changed").waitFor();
  await screenshot("old-report");
  await configure({ "workbench.colorTheme": "Dark Modern" });
  await panel().locator("body.vscode-dark").waitFor();
  await banner().waitFor();
  await screenshot("old-report-dark");
  await banner().getByRole("button", { name: "Run again" }).click();
  await banner().waitFor({ state: "hidden" });
  await lens("show report").waitFor();
});

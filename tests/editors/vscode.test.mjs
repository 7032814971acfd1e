// One sitting in VS Code with the mouse. Each step starts where the last one ended.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { repository } from "./support.mjs";
import { configure, cursorAt, goTo, insist, lens, page, panel, run, screenshot, sitting, sourceLine } from "./workbench.mjs";

const mouse = readFileSync(join(repository, "examples/mouse.agent"), "utf8").split("\n");
const lineOf = (text) => mouse.findIndex((line) => line.includes(text)) + 1;

let failed = false;

sitting();

function step(name, run) {
  test(name, async () => {
    assert.ok(!failed, "an earlier step failed");
    await run().catch(async (error) => {
      failed = true;
      await screenshot("failure");
      throw error;
    });
  });
}

step("a typo gets a squiggle, and its quick fix mends it", async () => {
  await page.locator(".statusbar-item", { hasText: /^\s*agentc\s*$/ }).waitFor();
  await run("View: Toggle Primary Side Bar Visibility");
  const line = lineOf("query well_being");
  await goTo(line, mouse[line - 1].indexOf("screen") + 4);
  await page.keyboard.press("Delete");
  await sourceLine("not scren and").waitFor();
  await page.locator(".squiggly-error").first().waitFor();
  await page.locator(".lightBulbWidget, .codicon-gutter-lightbulb-auto-fix, .codicon-gutter-lightbulb").first().waitFor();
  const fix = page.locator(".action-widget .monaco-list-row.focused", { hasText: "screen" });
  await insist(() => page.keyboard.press("Control+."), fix);
  await screenshot("quick-fix");
  await page.keyboard.press("Enter");
  await sourceLine("AG (not screen and food_is_hidden").waitFor();
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
});

step("each question shows its verdict", async () => {
  await lens("fails in 1 of 4 cases").waitFor();
  await lens("holds in all 4 cases").waitFor();
});

step("the counterexample opens, and a cause leads to its line", async () => {
  const link = lens("fails in 1 of 4 cases").getByText("show counterexample");
  await insist(() => link.click(), page.locator(".tab", { hasText: "Trace of well_being" }));
  await panel().locator(".ticks").getByText("goto(p1)").first().waitFor();
  await screenshot("counterexample");
  const line = lineOf("event move_food");
  await panel().locator(`a[data-line="${line}"]`).first().click();
  await cursorAt(`Ln ${line}, Col 3`);
});

step("the panel follows an edit, and shows the user's text as text", async () => {
  const markup = "<img src=x><b>bold</b>";
  const line = lineOf("query well_being") - 1;
  await goTo(line, 5);
  await page.keyboard.insertText(markup);
  await panel().getByText(markup).waitFor();
  assert.equal(await panel().locator("img").count(), 0);
  await run("File: Revert File");
  await panel().getByText(markup).waitFor({ state: "detached" });
  // The verdict comes first, and its run follows.
  await panel().locator(".ticks").getByText("goto(p1)").first().waitFor();
});

step("the panel follows the theme", async () => {
  const redOfInk = () => panel().locator(".agentc").evaluate((it) => Number(/\d+/.exec(getComputedStyle(it).color)[0]));
  assert.ok((await redOfInk()) < 100);
  await configure({ "workbench.colorTheme": "Dark Modern" });
  await panel().locator("body.vscode-dark").waitFor();
  assert.ok((await redOfInk()) > 150);
  await screenshot("dark");
});

step("formatting mends the spacing", async () => {
  await goTo(lineOf("param swap"), 11);
  await page.keyboard.insertText(" ");
  await sourceLine("param swap : bool;").waitFor();
  await run("Format Document");
  await sourceLine("param swap: bool;").waitFor();
});

step("the executable rules open beside the source", async () => {
  await run("agentc: Show Executable Rules");
  await page.locator(".tab", { hasText: "mouse.agent.rules" }).waitFor();
  await page.locator('[data-uri^="agentc-rules:"] .view-line', { hasText: "food[p1]" }).first().waitFor();
  await screenshot("rules");
});

step("without live verdicts, questions are answered on request", async () => {
  await configure({ "agentc.liveVerdicts": false });
  await goTo(lineOf("query well_being"), 1);
  await lens("not checked yet").waitFor();
  await run("agentc: Answer Every Question");
  await lens("fails in 1 of 4 cases").waitFor();
});

step("a missing executable gets a message that says what to do", async () => {
  await configure({ "agentc.path": "./missing/agentc" });
  const message = page.locator(".notification-list-item", { hasText: "missing/agentc was not found" });
  await message.getByText("Correct the setting agentc.path").waitFor();
  await message.getByRole("button", { name: "Open Settings" }).waitFor();
  await lens("cases").waitFor({ state: "detached" });

  await configure({});
  await lens("fails in 1 of 4 cases").waitFor();
});

// What a user does and sees in VS Code.

import { join } from "node:path";
import { after, before } from "node:test";

import { start } from "./code-server.mjs";
import { repository } from "./support.mjs";

export let page;
export let project;

/** Keeps one VS Code open for the tests of a file. */
export function sitting(options) {
  let stop;
  before(async () => ({ page, project, stop } = await start(options)));
  after(() => stop?.());
}

export const screenshot = (name) => page.screenshot({ path: join(repository, "target/screenshots-vscode", `${name}.png`) });
export const lens = (text) => page.locator(".codelens-decoration", { hasText: text }).first();
export const sourceLine = (text) => page.locator(".view-line", { hasText: text }).first();
export const panel = () => page.frameLocator("iframe.webview").frameLocator("#active-frame");
export const cursorAt = (place) => page.locator(".statusbar-item", { hasText: place }).waitFor();

// VS Code drops a click on a lens that it is redrawing, and a request for fixes while it redraws squiggles.
export async function insist(action, effect, tries = 8) {
  await action();
  await effect.waitFor({ timeout: 5000 }).catch((error) => {
    if (tries === 1) {
      throw error;
    }
    return insist(action, effect, tries - 1);
  });
}

export async function palette(input, row) {
  await insist(() => page.keyboard.press("F1"), page.locator(".quick-input-box input"));
  await page.locator(".quick-input-box input").fill(input);
  await page.locator(".quick-input-list .monaco-list-row.focused", { hasText: row }).waitFor();
  await page.keyboard.press("Enter");
  await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
}

export const run = (command) => palette(`>${command}`, command);

export async function goTo(line, column) {
  await run("View: Focus First Editor Group");
  await palette(`:${line}:${column}`, `line ${line}`);
  await cursorAt(`Ln ${line}, Col ${column}`);
}

// Settings are typed in, because code-server may not notice a file that changes on disk.
export async function configure(settings) {
  await run("View: Focus First Editor Group");
  await run("Preferences: Open Workspace Settings (JSON)");
  const file = page.locator('.monaco-editor[data-uri$="settings.json"]');
  await file.locator(".view-lines").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(JSON.stringify(settings));
  await page.locator(".tab.dirty", { hasText: "settings.json" }).waitFor();
  await page.keyboard.press("Control+s");
  await page.locator(".tab.dirty", { hasText: "settings.json" }).waitFor({ state: "detached" });
  await run("View: Revert and Close Editor");
  await file.waitFor({ state: "detached" });
}

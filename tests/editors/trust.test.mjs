// VS Code in a workspace that is not trusted yet.

import assert from "node:assert/strict";
import { test } from "node:test";

import { start } from "./code-server.mjs";

test("the server starts only when the workspace is trusted", async (context) => {
  const { page, stop } = await start({ trusted: false });
  context.after(stop);
  const verdict = page.locator(".codelens-decoration", { hasText: "fails in 1 of 4 cases" });

  await page.getByRole("button", { name: "Answer Every Question" }).click();
  await page.locator(".notification-list-item", { hasText: "until you trust this workspace" }).waitFor();
  assert.equal(await page.locator(".codelens-decoration").count(), 0);

  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor({ state: "detached" });
  await page.locator(".monaco-modal-editor-block").getByRole("button", { name: /^Close/ }).first().click();
  await page.locator(".view-lines").first().click();
  await page.keyboard.press("Control+End");
  await verdict.first().waitFor();
});

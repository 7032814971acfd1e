import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "agentc.exe" : "agentc";
const OPEN_SETTINGS = "Open Settings";

/**
 * The configured executable, the bundled one or the one on the PATH. If that one cannot serve, the
 * user is told what to do. The PATH comes last, because another program is also called `agentc`.
 */
export async function findExecutable(extension: vscode.Uri): Promise<string | undefined> {
  const configured = vscode.workspace.getConfiguration("agentc").get("path", "").trim();
  const bundled = join(extension.fsPath, "dist", NAME);
  const executable = configured !== "" ? expand(configured) : existsSync(bundled) ? bundled : NAME;
  const problem = await findProblem(executable);
  if (problem === undefined) {
    return executable;
  }
  const advice =
    configured !== ""
      ? "Correct the setting agentc.path, or clear it."
      : 'Install it by running "cargo install --path ." in the agentc repository, and set agentc.path to it.';
  void report(`Cannot start agentc: ${executable} ${problem}. ${advice}`);
  return undefined;
}

function expand(path: string): string {
  if (/^~[/\\]/.test(path)) {
    return join(homedir(), path.slice(2));
  }
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder !== undefined && /[/\\]/.test(path) ? resolve(folder, path) : path;
}

async function findProblem(executable: string): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(executable, ["--version"], { timeout: 30_000 });
    return /^agentc \d/.test(stdout) ? undefined : "is another program";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? "was not found" : "does not run";
  }
}

async function report(message: string): Promise<void> {
  if ((await vscode.window.showErrorMessage(message, OPEN_SETTINGS)) === OPEN_SETTINGS) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "agentc.path");
  }
}

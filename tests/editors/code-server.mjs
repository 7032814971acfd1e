// VS Code as code-server, on a loopback port, with the packaged extension and a browser to drive it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { chromium } from "playwright-core";

import { editors, repository, sandbox } from "./support.mjs";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": "Light Modern",
  "workbench.editor.useModal": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** `files` has the text of more files for the project, by path. */
export async function start({ trusted = true, files = {} } = {}) {
  const { home, project, env } = sandbox();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  }
  const data = join(home, "data");
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));

  // The wrapper script would hide the server's process, and a gallery would be contacted.
  const node = join(editors, "bin/node");
  const options = { env: { ...env, EXTENSIONS_GALLERY: "{}" } };
  const common = [
    join(editors, "share/code-server/out/node/entry.js"),
    ...["--config", join(home, "config.yaml"), "--user-data-dir", data, "--extensions-dir", join(home, "extensions")],
    ...["--disable-telemetry", "--disable-update-check"],
  ];
  execFileSync(node, [...common, "--install-extension", join(repository, "target/agentc.vsix")], options);
  const serving = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"];
  if (trusted) {
    serving.push("--disable-workspace-trust");
  }
  const server = spawn(node, [...common, ...serving], { ...options, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const kill = () => server.exitCode === null && server.signalCode === null && process.kill(-server.pid, "SIGKILL");
  process.prependListener("exit", kill);
  const host = await address(server);

  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
  page.setDefaultTimeout(120_000);
  const payload = JSON.stringify([["openFile", `vscode-remote://${host}${join(project, "mouse.agent")}`]]);
  await page.goto(`http://${host}/?${new URLSearchParams({ folder: project, payload })}`);

  async function stop() {
    await browser.close();
    if (kill()) {
      await once(server, "exit");
    }
  }
  return { page, project, stop };
}

function address(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    server.stdout.on("data", (chunk) => {
      output += chunk;
      const found = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec(output);
      if (found) {
        resolve(found[1]);
      }
    });
    server.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
  });
}

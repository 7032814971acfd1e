import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";

import * as vscode from "vscode";

import { type Question, type Server, showFailure } from "./server";
import type { Link, PanelMessage, Staleness } from "./webview/messages";

interface Shown {
  panel: vscode.WebviewPanel;
  question: Question;
  following: vscode.Disposable;
  stale: boolean;
}

/**
 * The panel with a question's runs. The server draws them, as it does for `--report`. It has an answer
 * only for the present files, so whenever it has none, what the panel shows is out of date.
 */
export class TracePanel implements vscode.Disposable {
  private shown: Shown | undefined;
  private readonly assets: vscode.Uri;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.assets = vscode.Uri.joinPath(extension, "dist");
  }

  async show(question: Question): Promise<void> {
    const following = this.server.follow(question.uri, () => void this.refresh(question));
    const fragment = await this.server.trace(question).catch((error: unknown) => {
      following.dispose();
      throw error;
    });
    const panel = this.shown?.panel ?? this.open();
    this.shown?.following.dispose();
    this.shown = { panel, question, following, stale: false };
    panel.title = `Trace of ${question.name ?? "a fault"}`;
    this.draw(this.shown, fragment);
    panel.reveal(undefined, true);
  }

  dispose(): void {
    this.shown?.panel.dispose();
  }

  private open(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "agentc.trace",
      "",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [this.assets] },
    );
    panel.onDidDispose(() => {
      this.shown?.following.dispose();
      this.shown = undefined;
    });
    panel.webview.onDidReceiveMessage((message: PanelMessage) => this.receive(message).catch(showFailure));
    return panel;
  }

  private async refresh(question: Question): Promise<void> {
    const fragment = await this.server.trace(question).catch(() => undefined);
    if (this.shown?.question === question) {
      this.draw(this.shown, fragment);
    }
  }

  /** A page that is still right is left alone, so that it keeps its scrolling and its folds. */
  private draw(shown: Shown, fragment: string | undefined): void {
    const { webview } = shown.panel;
    const html = fragment === undefined ? webview.html : page(webview, this.assets, fragment);
    shown.stale = fragment === undefined;
    if (html === webview.html) {
      sendStaleness(shown);
    } else {
      webview.html = html;
    }
  }

  private async receive(message: PanelMessage): Promise<void> {
    if (this.shown === undefined) {
      return;
    }
    if (message === "loaded") {
      sendStaleness(this.shown);
    } else if (message === "run") {
      await this.server.run(this.shown.question);
    } else if (!this.shown.stale) {
      await goTo(message, vscode.Uri.parse(this.shown.question.uri));
    }
  }
}

function sendStaleness({ panel, stale }: Shown): void {
  void panel.webview.postMessage({ stale } satisfies Staleness);
}

async function goTo(link: Link, own: vscode.Uri): Promise<void> {
  const path = resolve(dirname(own.fsPath), link.path);
  const uri = existsSync(path) ? vscode.Uri.file(path) : own.scheme === "untitled" ? own : undefined;
  if (uri === undefined) {
    void vscode.window.showInformationMessage(`This is line ${String(link.line)} of ${link.path}, which is not on disk.`);
    return;
  }
  const visible = vscode.window.visibleTextEditors.find((each) => each.document.uri.toString() === uri.toString());
  const document = await vscode.workspace.openTextDocument(uri);
  const line = document.lineAt(Math.min(link.line, document.lineCount) - 1);
  const start = new vscode.Position(line.lineNumber, line.firstNonWhitespaceCharacterIndex);
  await vscode.window.showTextDocument(document, {
    viewColumn: visible?.viewColumn ?? vscode.ViewColumn.One,
    selection: new vscode.Range(start, start),
  });
}

/** The server escapes the user's text. Besides that, the policy runs no script but ours and loads nothing else. */
function page(webview: vscode.Webview, assets: vscode.Uri, fragment: string): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource} 'unsafe-inline'; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset("panel.css")}">
</head>
<body>
<p id="stale" role="status" hidden>
<span><b>Out of date.</b> This question has no answer for the present files yet, so the links are disabled.</span>
<button id="run">Run again</button>
</p>
${fragment}
<script src="${asset("panel.js")}"></script>
</body>
</html>`;
}

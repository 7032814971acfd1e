import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";

import * as vscode from "vscode";

import { LANGUAGE, type Question, type Server } from "./server";
import type { Link, Staleness } from "./webview/messages";

interface Shown {
  panel: vscode.WebviewPanel;
  question: Question;
  stale: boolean;
}

/** The panel with a question's runs. The server draws them, as it does for `--report`. */
export class TracePanel implements vscode.Disposable {
  private shown: Shown | undefined;
  private readonly subscriptions: vscode.Disposable;
  private readonly assets: vscode.Uri;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.assets = vscode.Uri.joinPath(extension, "dist");
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document.languageId === LANGUAGE && contentChanges.length > 0 && this.isAbout(document.uri)) {
          this.markStale();
        }
      }),
      server.onLenses((lenses) => {
        const question = this.shown?.question;
        if (question !== undefined && lenses.some((lens) => leadsTo(lens, question))) {
          void this.refresh(question);
        }
      }),
    );
  }

  async show(question: Question): Promise<void> {
    const fragment = await this.server.trace(question);
    const panel = this.shown?.panel ?? this.open();
    this.draw(panel, question, fragment);
    panel.reveal(undefined, true);
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.shown?.panel.dispose();
  }

  private open(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "agentc.trace",
      "",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [this.assets] },
    );
    panel.onDidDispose(() => (this.shown = undefined));
    panel.webview.onDidReceiveMessage((link: Link) => this.follow(link));
    return panel;
  }

  private draw(panel: vscode.WebviewPanel, question: Question, fragment: string): void {
    const html = page(panel.webview, this.assets, fragment);
    this.shown = { panel, question, stale: false };
    panel.title = `Trace of ${question.name ?? "a fault"}`;
    if (panel.webview.html === html) {
      void panel.webview.postMessage({ stale: false } satisfies Staleness);
    } else {
      panel.webview.html = html;
    }
  }

  private async refresh(question: Question): Promise<void> {
    const fragment = await this.server.trace(question).catch(() => undefined);
    if (this.shown?.question === question && fragment !== undefined) {
      this.draw(this.shown.panel, question, fragment);
    }
  }

  private isAbout(uri: vscode.Uri): boolean {
    return this.shown !== undefined && vscode.Uri.parse(this.shown.question.uri).toString() === uri.toString();
  }

  private markStale(): void {
    if (this.shown?.stale === false) {
      this.shown.stale = true;
      void this.shown.panel.webview.postMessage({ stale: true } satisfies Staleness);
    }
  }

  private async follow(link: Link): Promise<void> {
    if (this.shown === undefined) {
      return;
    }
    const own = vscode.Uri.parse(this.shown.question.uri);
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
}

function leadsTo({ command }: vscode.CodeLens, question: Question): boolean {
  const target = command?.command === "agentc.showTrace" ? (command.arguments?.[0] as Question) : undefined;
  return target?.uri === question.uri && target.name === question.name;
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
<p id="stale" role="status" hidden>The specification has changed since this run was found.</p>
${fragment}
<script src="${asset("panel.js")}"></script>
</body>
</html>`;
}

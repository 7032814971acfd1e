import * as vscode from "vscode";

import { LANGUAGE, type Server } from "./server";

const SCHEME = "agentc-rules";

/** The executable rules of a specification, as a read-only document that follows each save. */
export class RulesView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidSaveTextDocument((saved) => {
      // Any specification may import the saved one.
      if (saved.languageId === LANGUAGE) {
        for (const { uri } of vscode.workspace.textDocuments.filter((each) => each.uri.scheme === SCHEME)) {
          this.changed.fire(uri);
        }
      }
    }),
  );

  constructor(private readonly server: Server) {}

  async show(file: vscode.Uri): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${file.path}.rules`, query: file.toString() });
    this.changed.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    return this.server
      .rules(vscode.Uri.parse(uri.query))
      .catch((error: unknown) => `${error instanceof Error ? error.message : String(error)}\n`);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

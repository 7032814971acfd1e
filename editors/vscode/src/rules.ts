import * as vscode from "vscode";

import { reasonOf, type Server } from "./server";

const SCHEME = "agentc-rules";
const COMPILING = "Compiling…";

/** The executable rules of specifications, as read-only documents. */
export class RulesView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly documents = new Map<string, Rules>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    // VS Code ignores a change that comes before it has opened the document.
    vscode.workspace.onDidOpenTextDocument(({ uri }) => {
      if (uri.scheme === SCHEME) {
        this.changed.fire(uri);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      // A document also gets this event when its language is set.
      if (isClosed) {
        this.documents.get(uri.toString())?.dispose();
        this.documents.delete(uri.toString());
      }
    }),
  );

  constructor(private readonly server: Server) {}

  async show(file: vscode.Uri): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${file.path}.rules`, query: file.toString() });
    this.documents.get(uri.toString())?.compile(0);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const redraw = (): void => {
      this.changed.fire(uri);
    };
    const rules = this.documents.get(uri.toString()) ?? new Rules(this.server, uri.query, redraw);
    this.documents.set(uri.toString(), rules);
    return rules.content;
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.documents.values()).dispose();
  }
}

/** The rules of one specification. Until there are new ones the old ones stay, under a line that says so. */
class Rules implements vscode.Disposable {
  content = `${COMPILING}\n`;
  private text: string | undefined;
  private compiling: vscode.Disposable | undefined;
  private readonly following: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly file: string,
    private readonly redraw: () => void,
  ) {
    this.following = server.follow(file, (change) => {
      if (change === "sources") {
        this.note(COMPILING);
        this.compile(vscode.workspace.getConfiguration("agentc").get("delay", 0));
      }
    });
    this.compile(0);
  }

  /** Takes the place of any compilation that has not ended. */
  compile(delay: number): void {
    this.compiling?.dispose();
    const source = new vscode.CancellationTokenSource();
    const timer = setTimeout(() => void this.load(source.token), delay);
    this.compiling = new vscode.Disposable(() => {
      clearTimeout(timer);
      source.cancel();
    });
  }

  dispose(): void {
    this.compiling?.dispose();
    this.following.dispose();
  }

  private async load(token: vscode.CancellationToken): Promise<void> {
    const outcome = await this.server.rules(this.file, token).catch((error: unknown) => ({ reason: reasonOf(error) }));
    if (token.isCancellationRequested) {
      return;
    }
    if (typeof outcome === "string") {
      this.content = this.text = outcome;
      this.redraw();
    } else {
      this.note(outcome.reason);
    }
  }

  private note(words: string): void {
    this.content = this.text === undefined ? `${words}\n` : `OUT OF DATE. ${words}\n\n${this.text}`;
    this.redraw();
  }
}

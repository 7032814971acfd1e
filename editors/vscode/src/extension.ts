import * as vscode from "vscode";

import { RulesView } from "./rules";
import { LANGUAGE, Server, showFailure } from "./server";
import { TracePanel } from "./trace";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const started = new Server(context.extensionUri);
  server = started;
  const rules = new RulesView(started);
  const trace = new TracePanel(started, context.extensionUri);
  context.subscriptions.push(
    rules,
    trace,
    command("agentc.showTrace", trace.show.bind(trace)),
    command("agentc.showRules", (uri?: vscode.Uri) => rules.show(specification(uri))),
    command("agentc.runAll", (uri?: vscode.Uri) => started.run({ uri: specification(uri).toString() })),
    command("agentc.restart", () => started.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => started.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("agentc.path")) {
        void started.restart();
      } else if (change.affectsConfiguration("agentc")) {
        void started.reconfigure();
      }
    }),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

function command(name: string, run: (argument: never) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(name, (argument: never) => run(argument).catch(showFailure));
}

/** A button in an editor's title names its file; the command palette means the active one. */
function specification(uri: vscode.Uri | undefined): vscode.Uri {
  const active = vscode.window.activeTextEditor?.document;
  const found = uri ?? (active?.languageId === LANGUAGE ? active.uri : undefined);
  if (found === undefined) {
    throw new Error("Open an .agent file first.");
  }
  return found;
}

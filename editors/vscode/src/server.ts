import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
} from "vscode-languageclient/node";

import { findExecutable } from "./executable";

export const LANGUAGE = "agentc";

/** The argument of a lens that leads to a trace. */
export interface Question {
  uri: string;
  /** The trace to a fault has none. */
  name?: string;
}

/** `agentc lsp`, and its requests beyond the standard ones. */
export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that there is never a second server. */
  private lastTurn = Promise.resolve();
  private readonly output = vscode.window.createOutputChannel("agentc", { log: true });
  private readonly lenses = new vscode.EventEmitter<vscode.CodeLens[]>();
  /** Fires with a file's lenses when its verdicts may have changed. */
  readonly onLenses = this.lenses.event;

  constructor(private readonly extension: vscode.Uri) {}

  /** In an untrusted workspace no program is run. */
  restart(): Promise<void> {
    void this.stop();
    return this.inTurn(async () => {
      const command = vscode.workspace.isTrusted ? await findExecutable(this.extension) : undefined;
      if (command !== undefined) {
        const client = new LanguageClient(LANGUAGE, "agentc", { command, args: ["lsp"] }, this.options());
        await client.start();
        this.client = client;
      }
    });
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose();
    });
  }

  reconfigure(): Promise<void> {
    return this.inTurn(async () => {
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
    });
  }

  async trace(question: Question): Promise<string> {
    return (await (await this.running()).sendRequest<{ html: string }>("agentc/trace", question)).html;
  }

  async rules(file: vscode.Uri): Promise<string> {
    const client = await this.running();
    const uri = client.code2ProtocolConverter.asUri(file);
    return (await client.sendRequest<{ text: string }>("agentc/rules", { uri })).text;
  }

  async runAll(file: vscode.Uri): Promise<void> {
    const client = await this.running();
    const uri = client.code2ProtocolConverter.asUri(file);
    await client.sendRequest(ExecuteCommandRequest.type, { command: "agentc.run", arguments: [{ uri }] });
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.lastTurn = this.lastTurn.then(step).catch((error: unknown) => {
      this.output.error(String(error));
    });
    return this.lastTurn;
  }

  private async running(): Promise<LanguageClient> {
    await this.lastTurn;
    if (!vscode.workspace.isTrusted) {
      throw new Error("The agentc language server does not start until you trust this workspace.");
    }
    if (this.client?.isRunning() !== true) {
      throw new Error('The agentc language server is not running. Run "agentc: Restart the Language Server".');
    }
    return this.client;
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: LANGUAGE })),
      outputChannel: this.output,
      initializationOptions: () => ({ ...settings(), tracePanel: true }),
      middleware: {
        provideCodeLenses: async (document, token, next) => {
          const lenses = await next(document, token);
          this.lenses.fire(lenses ?? []);
          return lenses;
        },
      },
    };
  }
}

function settings(): Record<string, unknown> {
  const all = vscode.workspace.getConfiguration("agentc");
  return Object.fromEntries(["liveVerdicts", "timeout", "memory", "delay"].map((key) => [key, all.get(key)]));
}

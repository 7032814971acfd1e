import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  State,
} from "vscode-languageclient/node";

import { findExecutable } from "./executable";

export const LANGUAGE = "agentc";

/** The argument of a lens that leads to a trace. */
export interface Question {
  uri: string;
  /** The trace to a fault has none. */
  name?: string;
}

/** What has changed of a specification. Its verdicts go with its sources. */
export type Change = "sources" | "verdicts";

interface Follower {
  uri: string;
  listener: (change: Change) => void;
}

/** `agentc lsp`, and its requests beyond the standard ones. */
export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that there is never a second server. */
  private lastTurn = Promise.resolve();
  private readonly output = vscode.window.createOutputChannel("agentc", { log: true });
  private readonly followers = new Set<Follower>();

  constructor(private readonly extension: vscode.Uri) {}

  /** In an untrusted workspace no program is run. */
  restart(): Promise<void> {
    void this.stop();
    return this.inTurn(async () => {
      const command = vscode.workspace.isTrusted ? await findExecutable(this.extension) : undefined;
      if (command !== undefined) {
        const client = new LanguageClient(LANGUAGE, "agentc", { command, args: ["lsp"] }, this.options());
        this.listenTo(client);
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

  /** Hears of each change to a specification, open or not, or to any file that it reads. */
  follow(uri: string, listener: (change: Change) => void): vscode.Disposable {
    const follower = { uri, listener };
    this.followers.add(follower);
    this.sendFollowed();
    return new vscode.Disposable(() => {
      this.followers.delete(follower);
      this.sendFollowed();
    });
  }

  async trace(question: Question): Promise<string> {
    return (await (await this.running()).sendRequest<{ html: string }>("agentc/trace", question)).html;
  }

  async rules(uri: string, token: vscode.CancellationToken): Promise<string> {
    return (await (await this.running()).sendRequest<{ text: string }>("agentc/rules", { uri }, token)).text;
  }

  /** Without a name, it answers every question. */
  async run(question: Question): Promise<void> {
    const client = await this.running();
    await client.sendRequest(ExecuteCommandRequest.type, { command: "agentc.run", arguments: [question] });
  }

  private listenTo(client: LanguageClient): void {
    client.onNotification("agentc/changed", ({ uri, what }: { uri: string; what: Change }) => {
      for (const follower of this.followers) {
        if (follower.uri === uri) {
          follower.listener(what);
        }
      }
    });
    // A server that has stopped reports no changes, and a new one knows nothing yet.
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) {
        this.sendFollowed();
        for (const follower of this.followers) {
          follower.listener("sources");
        }
      }
    });
  }

  private sendFollowed(): void {
    void this.inTurn(async () => {
      if (this.client?.isRunning() === true) {
        const documents = [...this.followers].map(({ uri }) => ({ uri }));
        await this.client.sendNotification("agentc/follow", { documents });
      }
    });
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
    };
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows a failure in its own words. */
export function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(reasonOf(error));
}

function settings(): Record<string, unknown> {
  const all = vscode.workspace.getConfiguration("agentc");
  return Object.fromEntries(["liveVerdicts", "timeout", "memory", "delay"].map((key) => [key, all.get(key)]));
}

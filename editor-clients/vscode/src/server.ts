// The life of the language server: one for the window, started by the first file that needs it.

import { commands, EventEmitter, type LogOutputChannel, window, workspace } from "vscode";
import {
  DidChangeConfigurationNotification,
  DidOpenTextDocumentNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";

import { CANDIDATES } from "./formats";
import { findProgram, type Found } from "./program";
import { programSetting, serverSettings } from "./settings";
import { showDocument } from "./showing";
import { OwnDocuments } from "./sync";

export class Server {
  private readonly started = new EventEmitter<LanguageClient>();
  /** Also fires when the client has started the server again after a crash. */
  readonly onDidStart = this.started.event;
  private attempt?: Promise<LanguageClient | undefined>;
  private program?: string;

  constructor(
    private readonly log: LogOutputChannel,
    private readonly neutralFolder: string,
  ) {}

  /** Tries once, so that a missing server gives one message and not one for each file. */
  start(): Promise<LanguageClient | undefined> {
    return (this.attempt ??= this.launch());
  }

  /** For something that the user asked for, which is worth another try. */
  async require(): Promise<LanguageClient | undefined> {
    const triedBefore = this.attempt !== undefined;
    const client = await this.start();
    return triedBefore && (!client || client.state === State.Stopped) ? this.restart() : client;
  }

  restart(): Promise<LanguageClient | undefined> {
    return (this.attempt = this.stop().then(() => this.launch()));
  }

  async stop(): Promise<void> {
    const client = await this.attempt;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop in good order: ${String(error)}`);
    });
  }

  /** After a change to the trust, the folders or the setting, another program may be the right one. */
  async reconsider(): Promise<void> {
    if (this.attempt) {
      await this.attempt;
      const found = find();
      if (!("program" in found) || found.program !== this.program) {
        await this.restart();
      }
    }
  }

  async sendSettings(): Promise<void> {
    const client = await this.attempt;
    if (client?.isRunning()) {
      const settings = { roadlens: serverSettings() };
      await client.sendNotification(DidChangeConfigurationNotification.type, { settings });
    }
  }

  private async launch(): Promise<LanguageClient | undefined> {
    const found = find();
    this.program = undefined;
    if ("problem" in found) {
      void this.complain(found.problem);
      return undefined;
    }
    this.log.info(`Starting ${found.program}`);
    const client = this.clientFor(found.program);
    try {
      await client.start();
    } catch {
      void this.complain(`${found.program} did not start as the roadlens server. The log says why.`);
      return undefined;
    }
    this.program = found.program;
    return client;
  }

  private clientFor(command: string): LanguageClient {
    // Shims such as pyenv's choose a program by the current folder, and Python may import from it.
    const cwd = (workspace.isTrusted ? folders()[0] : undefined) ?? this.neutralFolder;
    const documents = new OwnDocuments();
    const client: LanguageClient = new LanguageClient(
      "roadlens",
      { command, args: ["serve"], options: { cwd } },
      {
        documentSelector: CANDIDATES,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: serverSettings,
        middleware: {
          ...documents.middleware((document) =>
            client.getFeature(DidOpenTextDocumentNotification.method).getProvider(document)?.send(document),
          ),
          // The server's code action would open a browser.
          executeCommand: (name, args: unknown[], next) =>
            name === "roadlens.openPreview"
              ? commands.executeCommand("roadlens.showPreview", client.protocol2CodeConverter.asUri(String(args[0])))
              : (next(name, args) as unknown),
          window: { showDocument: (params) => showDocument(client, params) },
        },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) {
        documents.forget();
      } else if (newState === State.Running) {
        // The open documents are announced only after this event, and before `start` resolves.
        client.start().then(
          () => {
            this.started.fire(client);
          },
          () => undefined,
        );
      }
    });
    return client;
  }

  private async complain(problem: string): Promise<void> {
    this.log.error(problem);
    const remedies: Record<string, [string, ...string[]]> = {
      "Try Again": ["roadlens.restart"],
      "Set the Path": ["workbench.action.openSettings", "roadlens.server.path"],
      "Show the Log": ["roadlens.showLog"],
    };
    // VS Code makes a link of `[a](command:b)`, and the workspace has a say in the paths that are quoted.
    const choice = await window.showErrorMessage(problem.replaceAll("](", "] ("), ...Object.keys(remedies));
    const remedy = choice && remedies[choice];
    if (remedy) {
      await commands.executeCommand(...remedy);
    }
  }
}

function folders(): string[] {
  return (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

function find(): Found {
  return findProgram({ setting: programSetting(), folders: folders(), trusted: workspace.isTrusted });
}

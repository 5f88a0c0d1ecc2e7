// Starts `culprit lsp`, and is the one way to it.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { inert } from "./messages";
import * as protocol from "./protocol";
import type { Results } from "./results";
import { serverSettings, settings } from "./settings";

class Client extends lsp.LanguageClient {
  /** The extension registers the commands itself, so that they answer when there is no server. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== lsp.ExecuteCommandRequest.method) super.registerFeature(feature);
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { culprit: { version: protocol.extensionsVersion } };
  }
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Never a relative path, which would let a project supply the program. */
function findProgram(name: string): string | undefined {
  const candidates = name.includes("/")
    ? [name.replace(/^~(?=\/)/, homedir())]
    : (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name));
  return candidates.find((file) => path.isAbsolute(file) && isProgram(file));
}

async function explainMissingProgram(): Promise<void> {
  const actions: Record<string, [string, ...string[]]> = {
    "Set Its Path": ["workbench.action.openSettings", "culprit.path"],
    "How to Install": ["culprit.showInstallation"],
  };
  const choice = await vscode.window.showErrorMessage(
    inert(`Culprit's server, "${settings().path}", was not found. `) +
      "Install it, or set culprit.path to where it is.",
    ...Object.keys(actions),
  );
  const action = choice && actions[choice];
  if (action) await vscode.commands.executeCommand(...action);
}

/** VS Code leaves no gap between a hover's cells. */
function spaceTables(hover: vscode.Hover | null | undefined): vscode.Hover | null | undefined {
  for (const part of hover?.contents ?? []) {
    if (!(part instanceof vscode.MarkdownString)) continue;
    part.value = part.value.replaceAll(/^\| (?!:-).*/gm, (row) =>
      row.replaceAll(/ +\| /g, "&emsp; | "),
    );
  }
  return hover;
}

/** A fix's lens quotes the user's code. */
function withInertTitles(lenses: vscode.CodeLens[] | null | undefined): vscode.CodeLens[] {
  for (const { command } of lenses ?? []) if (command) command.title = inert(command.title);
  return lenses ?? [];
}

export class Server {
  readonly log = vscode.window.createOutputChannel("Culprit", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private client: Promise<Client | undefined> = Promise.resolve(undefined);
  missing = false;

  constructor(private readonly results: Results) {}

  /** Starts it, or starts it again. */
  start(): void {
    this.client = this.stop()
      .then(() => this.launch())
      .catch((error: unknown) => {
        this.log.error(String(error));
        return undefined;
      });
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client?.isRunning()) await client.dispose();
  }

  /** Throws CancellationError if there is no server, after telling the user why. */
  async request<P, R>(
    type: lsp.RequestType<P, R, void>,
    params: lsp.RequestParam<P>,
    cancellation?: vscode.CancellationToken,
  ): Promise<R> {
    if (!(await this.client)) this.start();
    const client = await this.client;
    if (!client) throw new vscode.CancellationError();
    return client.sendRequest(type, params, cancellation);
  }

  async execute(
    command: string,
    target: protocol.Target,
    cancellation?: vscode.CancellationToken,
  ): Promise<void> {
    const type = new lsp.RequestType<lsp.ExecuteCommandParams, unknown, void>(
      lsp.ExecuteCommandRequest.method,
    );
    try {
      await this.request(type, { command, arguments: [target] }, cancellation);
    } catch (error) {
      const code = error instanceof lsp.ResponseError && error.code;
      throw code === lsp.LSPErrorCodes.RequestCancelled ? new vscode.CancellationError() : error;
    }
  }

  async sendSettings(): Promise<void> {
    const client = await this.client;
    await client?.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings: { culprit: serverSettings() },
    });
  }

  private async launch(): Promise<Client | undefined> {
    const program = findProgram(settings().path);
    this.missing = program === undefined;
    this.results.keep([]);
    this.changed.fire();
    if (program === undefined) {
      void explainMissingProgram();
      return undefined;
    }
    const client = new Client(
      "culprit",
      "Culprit",
      { command: program, args: ["lsp"] },
      {
        documentSelector: ["c", "cpp"].map((language) => ({ scheme: "file", language })),
        initializationOptions: serverSettings,
        middleware: {
          provideCodeLenses: async (document, token, next) =>
            withInertTitles(await next(document, token)),
          provideHover: async (document, position, token, next) =>
            spaceTables(await next(document, position, token)),
        },
        outputChannel: this.log,
        diagnosticCollectionName: "culprit",
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      },
    );
    client.onNotification(protocol.suspectsNotification, (list) => this.results.lists.set(list));
    client.onNotification(protocol.testsNotification, (list) => this.results.tests.set(list));
    client.onNotification(protocol.statusNotification, (now) => this.results.statuses.set(now));
    client.onDidChangeState(({ newState }) => {
      // Without a server, marks would no longer follow edits.
      if (newState === lsp.State.Stopped) this.results.keep([]);
    });
    await client.start();
    return client;
  }
}

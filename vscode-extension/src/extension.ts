// Wires the views and commands to the server.
import * as vscode from "vscode";
import { debugSuspect } from "./debugging";
import { applyFix } from "./fixing";
import { GraphPanel } from "./graphPanel";
import { registerHighlights } from "./highlights";
import { complain } from "./messages";
import { chooseSuspect, showExplanation, step } from "./navigation";
import { type Target, targetOf } from "./protocol";
import { Results } from "./results";
import { runTests } from "./running";
import { Server } from "./server";
import { settings } from "./settings";
import { registerStatusBar } from "./statusBar";
import { registerSuspectsView } from "./suspectsView";
import { registerTesting } from "./testing";

const results = new Results();
const server = new Server(results);

/** Goes to the best suspect as soon as there is one, unless the user is at work on a ranking. */
async function run(target?: Target): Promise<void> {
  let hadSuspects = results.suspects.length > 0;
  const watcher = results.lists.onDidChange(() => {
    if (hadSuspects || results.suspects.length === 0) return;
    hadSuspects = true;
    step(results, 1).catch(complain);
  });
  try {
    // The view's own button passes whichever row is selected.
    await runTests(server, target?.tests ? target : {});
  } finally {
    watcher.dispose();
  }
}

function registerCommands(extension: vscode.Uri): vscode.Disposable[] {
  const graph = new GraphPanel(server, extension);
  const commands: Record<string, (target?: Target) => unknown> = {
    run,
    cancel: () => server.execute("culprit.cancel", {}),
    nextSuspect: () => step(results, 1),
    previousSuspect: () => step(results, -1),
    showExplanation: async (target) => showExplanation(await chooseSuspect(results, target)),
    debug: async (target) => debugSuspect(server, await chooseSuspect(results, target)),
    showGraph: async (target) => graph.show(await chooseSuspect(results, target)),
    applyFix: (target) => applyFix(server, results, target),
    dismiss: async (target) =>
      server.execute("culprit.dismiss", targetOf(await chooseSuspect(results, target))),
    restore: () => server.execute("culprit.restore", {}),
    toggleWatch: () =>
      vscode.workspace
        .getConfiguration("culprit")
        .update("watch", !settings().watch, vscode.ConfigurationTarget.Global),
    showLog: () => server.log.show(),
    showInstallation: () =>
      vscode.commands.executeCommand(
        "markdown.showPreview",
        vscode.Uri.joinPath(extension, "walkthrough/install.md"),
      ),
    restart: () => server.start(),
  };
  return Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`culprit.${name}`, async (target?: Target) => {
      try {
        await command(target);
      } catch (error) {
        if (!(error instanceof vscode.CancellationError)) void complain(error);
      }
    }),
  );
}

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    server.log,
    ...registerCommands(context.extensionUri),
    ...registerHighlights(results),
    ...registerStatusBar(results, server),
    ...registerSuspectsView(results),
    ...registerTesting(results, server),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.sendSettings()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("culprit.path")) server.start();
      else if (change.affectsConfiguration("culprit")) void server.sendSettings();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      results.keep((vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.toString()));
    }),
  );
  server.start();
}

export function deactivate(): Promise<void> {
  return server.stop();
}

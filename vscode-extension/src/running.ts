// The one gate through which the extension runs the user's code.
import * as vscode from "vscode";
import type { Target } from "./protocol";
import type { Server } from "./server";

/** Throws CancellationError in Restricted Mode, after offering the way out. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  void vscode.window
    .showWarningMessage(
      "Culprit builds and runs this folder's code, so you must trust the folder first.",
      "Manage Workspace Trust",
    )
    .then((choice) => choice && vscode.commands.executeCommand("workbench.trust.manage"));
  throw new vscode.CancellationError();
}

/** The Testing view starts a save of its own, which cuts ours short before the file is written. */
async function saveAll(): Promise<void> {
  const unsaved = (): boolean =>
    vscode.workspace.textDocuments.some(({ isDirty, isUntitled }) => isDirty && !isUntitled);
  for (let tries = 0; tries < 3 && unsaved(); ++tries) await vscode.workspace.saveAll(false);
}

export async function runTests(
  server: Server,
  target: Target,
  cancellation?: vscode.CancellationToken,
): Promise<void> {
  requireTrust();
  await saveAll();
  await server.execute("culprit.run", target, cancellation);
}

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

export async function runTests(
  server: Server,
  target: Target,
  cancellation?: vscode.CancellationToken,
): Promise<void> {
  requireTrust();
  await vscode.workspace.saveAll(false);
  await server.execute("culprit.run", target, cancellation);
}

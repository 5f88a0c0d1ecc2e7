// Notifications, in which the user's text stays text.
import * as vscode from "vscode";

/** VS Code makes `[a](command:b)` a link in notifications, and `$(a)` an icon in labels. */
export function inert(text: string): string {
  return text.replaceAll(/([\]$])\(/g, "$1\u200b(");
}

export function inform(text: string): void {
  void vscode.window.showInformationMessage(inert(text));
}

/** Shows the cause and the remedy. Whatever is between them, such as a build's output, is logged. */
export async function complain(error: unknown): Promise<void> {
  const lines = (error instanceof Error ? error.message : String(error)).trim().split("\n");
  const brief = lines.length > 1 ? [lines[0], lines.at(-1)] : lines;
  if (await vscode.window.showErrorMessage(inert(`Culprit: ${brief.join(" ")}`), "Show Log")) {
    await vscode.commands.executeCommand("culprit.showLog");
  }
}

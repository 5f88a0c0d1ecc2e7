// From the server's locations to the editor's.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";

export function toLocation({ uri, range: { start, end } }: Location): vscode.Location {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  return new vscode.Location(vscode.Uri.parse(uri), range);
}

export function isIn(location: Location, document: vscode.TextDocument): boolean {
  return vscode.Uri.parse(location.uri).toString() === document.uri.toString();
}

export function baseName(uri: string): string {
  return path.basename(vscode.Uri.parse(uri).fsPath).replaceAll(/\p{Cc}/gu, "\uFFFD");
}

/** "ring.cpp:18" */
export function shortName(location: Location): string {
  return `${baseName(location.uri)}:${location.range.start.line + 1}`;
}

/** Prefers a group that already shows the file, so that a graph beside it stays in view. */
export async function reveal(location: Location): Promise<void> {
  const { uri, range } = toLocation(location);
  const shown = vscode.window.visibleTextEditors.find((editor) => isIn(location, editor.document));
  await vscode.window.showTextDocument(uri, {
    selection: new vscode.Range(range.start, range.start),
    viewColumn: shown?.viewColumn ?? vscode.window.visibleTextEditors[0]?.viewColumn,
  });
}

// The user's settings. package.json has their defaults, and says who may set each.
import * as vscode from "vscode";

interface Settings {
  path: string;
  watch: boolean;
  inlineReason: boolean;
  debugger: string;
}

export function settings(): Settings {
  return vscode.workspace.getConfiguration().get("culprit", {} as Settings);
}

export function isWatching(): boolean {
  return vscode.workspace.isTrusted && settings().watch;
}

/** The server ignores those that are not its own. */
export function serverSettings(): Settings {
  return { ...settings(), watch: isWatching() };
}

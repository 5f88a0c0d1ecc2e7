// The status bar item, and the context keys that menus and welcome texts depend on.
import * as vscode from "vscode";
import { inert } from "./messages";
import { shortName } from "./locations";
import type { Results } from "./results";
import type { Server } from "./server";
import { isWatching } from "./settings";

interface Look {
  text: string;
  command: string;
  hint: string;
}

/** "2 failing · ring.cpp:18 (87%)" */
function verdict(results: Results): string {
  const failing = results.statuses.all.reduce((sum, status) => sum + status.failing, 0);
  const best = results.suspects.find(({ rank }) => rank === 1);
  const where = best ? ` · ${inert(shortName(best.location))} (${best.percentage})` : "";
  return `${failing} failing${where}`;
}

function look(results: Results, server: Server): Look {
  if (server.missing) {
    return {
      text: "$(warning) Culprit",
      command: "culprit.restart",
      hint: "The server is missing",
    };
  }
  switch (results.state) {
    case "unknown":
      return { text: "$(target) Find the culprit", command: "culprit.run", hint: "Run the tests" };
    case "running":
      return {
        text: "$(debug-stop) Stop Culprit",
        command: "culprit.cancel",
        hint: "Stop the run",
      };
    case "passing":
      return { text: "$(pass) Tests pass", command: "culprit.run", hint: "Run them again" };
    case "error":
      return { text: "$(error) Culprit", command: "culprit.showLog", hint: "Show the log" };
    case "experimenting":
      return {
        text: `$(debug-stop) ${verdict(results)}`,
        command: "culprit.cancel",
        hint: "Stop looking for fixes, and keep this ranking",
      };
    case "failing":
      return {
        text: `$(target) ${verdict(results)}`,
        command: "culprit.suspects.focus",
        hint: "Show the suspects",
      };
  }
}

export function registerStatusBar(results: Results, server: Server): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Culprit";
  const update = (): void => {
    const { text, command, hint } = look(results, server);
    const watching = isWatching();
    const messages = results.statuses.all.map(({ message }) => message.split("\n")[0]);
    item.text = watching ? `${text} $(eye)` : text;
    item.tooltip = [...messages, watching && "Tests rerun on save", hint]
      .filter(Boolean)
      .join("\n");
    item.command = command;
    item.show();
    const context = {
      state: server.missing ? "missing" : results.state,
      serving: results.statuses.all.length > 0,
      running: results.state === "running" || results.state === "experimenting",
      hasSuspects: results.suspects.length > 0,
    };
    for (const [key, value] of Object.entries(context)) {
      void vscode.commands.executeCommand("setContext", `culprit.${key}`, value);
    }
  };
  update();
  return [
    item,
    server.onDidChange(update),
    results.statuses.onDidChange(update),
    results.lists.onDidChange(update),
    vscode.workspace.onDidChangeConfiguration(update),
  ];
}

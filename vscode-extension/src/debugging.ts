// Opens the failing test in a debugger, stopped at a suspect's suspicious execution.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { type Launch, launchConfiguration } from "./launch";
import { shortName } from "./locations";
import { debugCommandRequest, type Suspect, targetOf } from "./protocol";
import { requireTrust } from "./running";
import type { Server } from "./server";
import { settings } from "./settings";

const extensionsByDebugType = {
  cppdbg: "ms-vscode.cpptools",
  lldb: "vadimcn.vscode-lldb",
  "lldb-dap": "llvm-vs-code-extensions.lldb-dap",
};

function chosenDebugType(): string {
  const wanted = settings().debugger;
  if (wanted !== "auto") return wanted;
  const installed = Object.entries(extensionsByDebugType).find(([, extension]) =>
    vscode.extensions.getExtension(extension),
  );
  return installed?.[0] ?? "terminal";
}

/** As a task, the terminal stays open to show an error, and no shell reads the paths. */
async function debugInTerminal(name: string, program: string, words: string[]): Promise<void> {
  const execution = new vscode.ProcessExecution(program, words);
  const scope = vscode.TaskScope.Workspace;
  const task = new vscode.Task({ type: "process" }, scope, name, "Culprit", execution, []);
  task.presentationOptions = { focus: true, clear: true, echo: false };
  await vscode.tasks.executeTask(task);
}

export async function debugSuspect(server: Server, suspect: Suspect): Promise<void> {
  requireTrust();
  const command = await server.request(debugCommandRequest, targetOf(suspect));
  const [program = "culprit", ...words] = command.arguments;
  const name = `Debug ${shortName(suspect.location)}`;
  const type = chosenDebugType();
  if (type === "terminal") return debugInTerminal(name, program, words);

  const { stdout } = await promisify(execFile)(program, [...words, "--print"]);
  const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(suspect.location.uri));
  const configuration = launchConfiguration(type, JSON.parse(stdout) as Launch);
  await vscode.debug.startDebugging(folder, { ...configuration, type, name, request: "launch" });
}

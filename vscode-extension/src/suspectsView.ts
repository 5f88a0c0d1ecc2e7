// The Suspects view: functions, their suspect lines, and each line's fixes and way to the failing check.
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import { heatColor } from "./highlights";
import { baseName, shortName, toLocation } from "./locations";
import {
  type Fix,
  type Step,
  type Suspect,
  type SuspectFunction,
  type SuspectList,
  type Target,
  targetOf,
} from "./protocol";
import type { Results } from "./results";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

/** The row of a suspect or a fix is the argument of the commands on it, so it has the fields of a Target. */
type Row = vscode.TreeItem & Target & { children?: Row[] };

function open(location: Location | undefined): vscode.Command | undefined {
  if (!location) return undefined;
  const { uri, range } = toLocation(location);
  const selection = new vscode.Range(range.start, range.start);
  return { title: "Open", command: "vscode.open", arguments: [uri, { selection }] };
}

function stepRow({ location, message }: Step): Row {
  return {
    label: message,
    description: shortName(location),
    iconPath: new vscode.ThemeIcon("arrow-small-right"),
    command: open(location),
  };
}

function fixRow(fix: Fix, suspect: Suspect): Row {
  return {
    ...targetOf(suspect),
    fix: fix.id,
    label: `Fix: ${fix.summary}`,
    description: fix.standing,
    tooltip: `Fix, ${fix.standing}:\n${fix.summary}`,
    iconPath: new vscode.ThemeIcon(fix.verified ? "verified" : "unverified"),
    contextValue: "culprit.fix",
    command: open(suspect.location),
  };
}

function suspectRow(suspect: Suspect, root: string): Row {
  const hasFix = suspect.fixes.length > 0;
  const children = [
    ...suspect.fixes.map((fix) => fixRow(fix, suspect)),
    ...suspect.chain.map(stepRow),
  ];
  return {
    ...targetOf(suspect),
    // A row keeps its state for as long as its id, and must open when it gets a fix.
    id: `${root} ${suspect.location.uri} ${suspect.testedLine} ${String(hasFix)}`,
    label: `${suspect.rank}. ${shortName(suspect.location)} (${suspect.percentage})`,
    description: suspect.source,
    tooltip: [suspect.source, suspect.reason, suspect.evidence].filter(Boolean).join("\n\n"),
    iconPath: new vscode.ThemeIcon("circle-filled", heatColor(suspect.heat)),
    contextValue: "culprit.suspect",
    command: open(suspect.location),
    collapsibleState: hasFix ? Expanded : children.length > 0 ? Collapsed : None,
    children,
  };
}

function functionRow(found: SuspectFunction, list: SuspectList): Row {
  const suspects = list.suspects.filter(({ rank }) => found.ranks.includes(rank));
  return {
    label: found.name,
    description: found.percentage,
    iconPath: new vscode.ThemeIcon("symbol-function"),
    command: suspects.length > 0 ? undefined : open(found.location),
    collapsibleState: suspects.length > 0 ? Expanded : None,
    children: suspects.map((suspect) => suspectRow(suspect, list.root)),
  };
}

function topRows(results: Results): Row[] {
  const folders = results.lists.all
    .filter((list) => list.functions.length > 0)
    .map((list) => ({
      label: baseName(list.root),
      iconPath: new vscode.ThemeIcon("root-folder"),
      collapsibleState: Expanded,
      children: list.functions.map((found) => functionRow(found, list)),
    }));
  return folders.length > 1 ? folders : folders.flatMap((folder) => folder.children);
}

export function registerSuspectsView(results: Results): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<Row>("culprit.suspects", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children : topRows(results)),
    },
  });
  const update = (): void => {
    view.message = results.lists.all.flatMap((list) => list.notes).join(" ") || undefined;
    changed.fire();
  };
  return [view, results.lists.onDidChange(update)];
}

// Whole-line heat and overview-ruler marks. The gutter stays free for breakpoints.
import * as vscode from "vscode";
import { isIn } from "./locations";
import type { Heat, Suspect } from "./protocol";
import type { Results } from "./results";
import { settings } from "./settings";

/** High-contrast themes show an outline and no background, so heat must not rest on colour. */
const borderStyles: Record<Heat, string> = { high: "solid", medium: "dashed", low: "dotted" };

export function heatColor(heat: Heat): vscode.ThemeColor {
  return new vscode.ThemeColor(`culprit.${heat}Foreground`);
}

function decorationType(heat: Heat): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor(`culprit.${heat}Background`),
    borderColor: new vscode.ThemeColor("culprit.border"),
    borderStyle: borderStyles[heat],
    borderWidth: "1px 0",
    overviewRulerColor: heatColor(heat),
    overviewRulerLane: vscode.OverviewRulerLane.Full,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    after: { color: heatColor(heat), fontStyle: "italic", margin: "0 0 0 2ch" },
  });
}

function decoration(suspect: Suspect): vscode.DecorationOptions {
  const { line, character } = suspect.location.range.start;
  const reasoned = settings().inlineReason && (suspect.rank === 1 || suspect.heat === "high");
  return {
    range: new vscode.Range(line, character, line, character),
    renderOptions: reasoned ? { after: { contentText: suspect.remark } } : undefined,
  };
}

export function registerHighlights(results: Results): vscode.Disposable[] {
  const heats = Object.keys(borderStyles) as Heat[];
  const types = new Map(heats.map((heat) => [heat, decorationType(heat)]));
  const draw = (): void => {
    for (const editor of vscode.window.visibleTextEditors) {
      const here = results.suspects.filter(({ location }) => isIn(location, editor.document));
      for (const [heat, type] of types) {
        editor.setDecorations(type, here.filter((s) => s.heat === heat).map(decoration));
      }
    }
  };
  return [
    ...types.values(),
    results.lists.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
    vscode.workspace.onDidChangeConfiguration(draw),
  ];
}

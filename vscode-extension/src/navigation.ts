// Moving among suspects, and finding the one that a command is about.
import * as vscode from "vscode";
import { isIn, reveal, shortName } from "./locations";
import { inert, inform } from "./messages";
import { type Suspect, type Target, targetOf } from "./protocol";
import type { Results } from "./results";

function requireSuspects(results: Results): Suspect[] {
  if (results.suspects.length > 0) return results.suspects;
  inform(results.state === "passing" ? "No test fails." : "No suspects yet. Run Find the Culprit.");
  throw new vscode.CancellationError();
}

function indexAtCursor(suspects: Suspect[]): number {
  const editor = vscode.window.activeTextEditor;
  return suspects.findIndex(
    ({ location }) =>
      location.range.start.line === editor?.selection.active.line &&
      isIn(location, editor.document),
  );
}

/** Goes by rank, and starts at the best suspect. */
export async function step(results: Results, direction: 1 | -1): Promise<void> {
  const suspects = requireSuspects(results);
  const current = indexAtCursor(suspects);
  const next = suspects.at(current < 0 ? 0 : (current + direction) % suspects.length);
  if (next) await reveal(next.location);
}

/** The suspect that a lens or a row names, or else the one at the cursor, or the user's pick. */
export async function chooseSuspect(results: Results, target?: Target): Promise<Suspect> {
  const suspects = requireSuspects(results);
  const known =
    target?.testedLine === undefined
      ? suspects[indexAtCursor(suspects)]
      : suspects.find((suspect) => {
          const { uri, testedLine } = targetOf(suspect);
          return uri === target.uri && testedLine === target.testedLine;
        });
  if (known) return known;
  const picked = await vscode.window.showQuickPick(
    suspects.map((suspect) => ({
      label: inert(`${suspect.rank}. ${shortName(suspect.location)}`),
      description: suspect.percentage,
      detail: inert(suspect.source),
      suspect,
    })),
    { placeHolder: "Which suspect?" },
  );
  if (!picked) throw new vscode.CancellationError();
  return picked.suspect;
}

export async function showExplanation(suspect: Suspect): Promise<void> {
  // In the indentation, the diagnostic and its chain do not crowd the explanation out of the hover.
  const start = { line: suspect.location.range.start.line, character: 0 };
  await reveal({ uri: suspect.location.uri, range: { start, end: start } });
  await vscode.commands.executeCommand("editor.action.showHover");
}

// Applies a fix. The server sends the edit, and only for the text that it was tested on.
import * as vscode from "vscode";
import { reveal, shortName } from "./locations";
import { inert, inform } from "./messages";
import { chooseSuspect } from "./navigation";
import { type Target, targetOf } from "./protocol";
import type { Results } from "./results";
import type { Server } from "./server";

async function pickFix(results: Results): Promise<Target> {
  const items = results.suspects.flatMap((suspect) =>
    suspect.fixes.map((fix) => ({
      label: inert(fix.summary),
      description: inert(`${shortName(suspect.location)}, ${fix.standing}`),
      target: { ...targetOf(suspect), fix: fix.id },
    })),
  );
  const placeHolder = "Which fix? Passing the tests is not proof that it is right.";
  if (items.length === 0) inform("There is no fix for the files as they are now.");
  const picked = items.length > 0 && (await vscode.window.showQuickPick(items, { placeHolder }));
  if (!picked) throw new vscode.CancellationError();
  return picked.target;
}

export async function applyFix(server: Server, results: Results, target?: Target): Promise<void> {
  const { uri, testedLine, fix } = target?.fix === undefined ? await pickFix(results) : target;
  await reveal((await chooseSuspect(results, { uri, testedLine })).location);
  await server.execute("culprit.applyFix", { uri, testedLine, fix });
}

// The tests in the Testing view, with their verdicts from whoever ran them.
import * as vscode from "vscode";
import { baseName, shortName, toLocation } from "./locations";
import { complain, inert } from "./messages";
import type { Test, TestList } from "./protocol";
import type { Results } from "./results";
import { runTests } from "./running";
import type { Server } from "./server";

interface Entry {
  item: vscode.TestItem;
  test: Test;
}

function report(run: vscode.TestRun, { item, test }: Entry): void {
  const message = new vscode.TestMessage(test.message || test.verdict);
  const location = test.failure ?? test.definition;
  if (location) message.location = toLocation(location);
  if (test.verdict === "passed") run.passed(item);
  else if (test.verdict === "failed") run.failed(item, message);
  else if (test.verdict === "crashed" || test.verdict === "timeout") run.errored(item, message);
  else run.skipped(item);
}

function isWithin(item: vscode.TestItem | undefined, group: vscode.TestItem): boolean {
  return item !== undefined && (item.id === group.id || isWithin(item.parent, group));
}

class TestingView {
  readonly controller = vscode.tests.createTestController("culprit", "Culprit");
  private readonly folders = new Map<string, { list: TestList; entries: Entry[] }>();
  /** Runs that the user has started here, by folder. */
  private readonly runs = new Map<string, vscode.TestRun>();

  constructor(
    private readonly results: Results,
    private readonly server: Server,
  ) {
    const run = this.run.bind(this);
    this.controller.createRunProfile("Find the culprit", vscode.TestRunProfileKind.Run, run, true);
  }

  update(): void {
    for (const root of this.folders.keys()) {
      if (this.results.tests.get(root)) continue;
      this.folders.delete(root);
      this.controller.items.delete(root);
    }
    for (const list of this.results.tests.all) {
      if (this.folders.get(list.root)?.list === list) continue;
      const entries = this.addItems(list);
      this.folders.set(list.root, { list, entries });
      if (entries.length === 0 || this.runs.has(list.root)) continue;
      const request = new vscode.TestRunRequest(undefined, undefined, undefined, false, true);
      const run = this.controller.createTestRun(request, "Culprit", false);
      for (const entry of entries) report(run, entry);
      run.end();
    }
  }

  /** A folder is an item even before its tests are known, so that there is something to run. */
  private addItems({ root, tests }: TestList): Entry[] {
    const folder = this.controller.createTestItem(root, inert(baseName(root)));
    const entries = tests.map((test) => {
      const [, suite, rest] = /^(\S+?)(?:\.|::)(.+)$/.exec(test.name) ?? [];
      const location = test.definition && toLocation(test.definition);
      // Ids may not hold NUL, which names may.
      const id = JSON.stringify([root, test.name]);
      const item = this.controller.createTestItem(id, inert(rest ?? test.name), location?.uri);
      item.range = location?.range;
      if (test.verdict === "flaky") item.description = "flaky";
      (suite === undefined ? folder : this.suiteItem(folder, suite)).children.add(item);
      return { item, test };
    });
    this.controller.items.add(folder);
    return entries;
  }

  private suiteItem(folder: vscode.TestItem, name: string): vscode.TestItem {
    const id = JSON.stringify(name);
    const suite = folder.children.get(id) ?? this.controller.createTestItem(id, inert(name));
    folder.children.add(suite);
    return suite;
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    const run = this.controller.createTestRun(request, "Find the culprit", false);
    const folders = [...this.controller.items]
      .map(([, folder]) => folder)
      .filter((folder) => request.include?.some((item) => isWithin(item, folder)) ?? true);
    await Promise.all(folders.map((folder) => this.runFolder(folder.id, request, run)));
    run.end();
  }

  private summary(root: string): string {
    const suspects = (this.results.lists.get(root)?.suspects ?? []).map(
      ({ rank, location, percentage, reason }) =>
        `${rank}. ${shortName(location)} (${percentage}): ${reason}`,
    );
    return [this.results.statuses.get(root)?.message, ...suspects, ""].join("\r\n");
  }

  /** All affected tests run, since passing ones are evidence. The chosen ones are explained. */
  private async runFolder(
    root: string,
    { include }: vscode.TestRunRequest,
    run: vscode.TestRun,
  ): Promise<void> {
    const entries = (): Entry[] => this.folders.get(root)?.entries ?? [];
    const chosen = entries().filter(({ item }) => include?.some((group) => isWithin(item, group)));
    const tests = chosen.length < entries().length ? chosen.map(({ test }) => test.name) : [];
    for (const { item } of entries()) run.enqueued(item);
    this.runs.set(root, run);
    let reported = false;
    const reportVerdicts = (): void => {
      if (!reported) for (const entry of entries()) report(run, entry);
      reported = true;
    };
    const watcher = this.results.statuses.onDidChange(() => {
      if (this.results.statuses.get(root)?.state === "experimenting") reportVerdicts();
    });
    try {
      await runTests(this.server, { uri: root, tests }, run.token);
      reportVerdicts();
      run.appendOutput(this.summary(root));
    } catch (error) {
      if (error instanceof vscode.CancellationError) return;
      run.appendOutput(String(error).replaceAll("\n", "\r\n"));
      void complain(error);
    } finally {
      watcher.dispose();
      this.runs.delete(root);
    }
  }
}

export function registerTesting(results: Results, server: Server): vscode.Disposable[] {
  const view = new TestingView(results, server);
  return [view.controller, results.tests.onDidChange(() => view.update())];
}

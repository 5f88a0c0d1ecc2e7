// The latest that the server has said about each workspace folder.
import * as vscode from "vscode";
import type { State, Status, Suspect, SuspectList, TestList } from "./protocol";

export class ByFolder<T extends { root: string }> {
  private readonly entries = new Map<string, T>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  get all(): T[] {
    return [...this.entries.values()];
  }

  get(root: string): T | undefined {
    return this.entries.get(root);
  }

  set(entry: T): void {
    this.entries.set(entry.root, entry);
    this.changed.fire();
  }

  keep(roots: readonly string[]): void {
    for (const root of this.entries.keys()) {
      if (!roots.includes(root)) this.entries.delete(root);
    }
    this.changed.fire();
  }
}

const statesByUrgency: State[] = ["running", "experimenting", "failing", "error", "passing"];

export class Results {
  readonly lists = new ByFolder<SuspectList>();
  readonly tests = new ByFolder<TestList>();
  readonly statuses = new ByFolder<Status>();

  get suspects(): Suspect[] {
    return this.lists.all.flatMap((list) => list.suspects);
  }

  /** Of the workspace as a whole. */
  get state(): State {
    const states = this.statuses.all.map((status) => status.state);
    return statesByUrgency.find((state) => states.includes(state)) ?? "unknown";
  }

  /** Forgets every other folder. */
  keep(roots: readonly string[]): void {
    for (const table of [this.lists, this.tests, this.statuses]) table.keep(roots);
  }
}

// Culprit's additions to LSP, which docs/protocol.md describes.
import { type Location, NotificationType, RequestType } from "vscode-languageclient/node";

export const extensionsVersion = 1;

export type Heat = "high" | "medium" | "low";
export type State = "unknown" | "running" | "experimenting" | "passing" | "failing" | "error";
export type Verdict = "passed" | "failed" | "crashed" | "timeout" | "skipped" | "flaky";

/** The argument of every command. */
export interface Target {
  uri?: string;
  testedLine?: number;
  tests?: string[];
  fix?: string;
}

export interface Step {
  location: Location;
  message: string;
}

export interface Fix {
  id: string;
  summary: string;
  standing: string;
  verified: boolean;
}

export interface Suspect {
  rank: number;
  probability: number;
  percentage: string;
  heat: Heat;
  location: Location;
  testedLine: number;
  function: string;
  source: string;
  reason: string;
  values: string;
  remark: string;
  evidence: string;
  chain: Step[];
  fixes: Fix[];
}

export interface SuspectFunction {
  name: string;
  percentage: string;
  location?: Location;
  ranks: number[];
}

export interface SuspectList {
  root: string;
  suspects: Suspect[];
  functions: SuspectFunction[];
  notes: string[];
}

export interface Test {
  name: string;
  verdict: Verdict;
  message: string;
  definition?: Location;
  failure?: Location;
}

export interface TestList {
  root: string;
  tests: Test[];
}

export interface Status {
  root: string;
  state: State;
  message: string;
  failing: number;
}

export const suspectsNotification = new NotificationType<SuspectList>("culprit/suspects");
export const testsNotification = new NotificationType<TestList>("culprit/tests");
export const statusNotification = new NotificationType<Status>("culprit/status");
export const graphRequest = new RequestType<Target, { svg: string }, void>("culprit/graph");
export const locateRequest = new RequestType<Target, Location | null, void>("culprit/locate");
export const debugCommandRequest = new RequestType<Target, { arguments: string[] }, void>(
  "culprit/debugCommand",
);

export function targetOf(suspect: Suspect): Target {
  return { uri: suspect.location.uri, testedLine: suspect.testedLine };
}

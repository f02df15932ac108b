// What the server adds to the Language Server Protocol. docs/lsp.md is the reference.

import { NotificationType, RequestType } from "vscode-languageclient/node";
import type { Location, Position, Range } from "vscode-languageclient/node";

export interface Place extends Location {
  label: string;
}

/** One anchor of one note, as the server's commands name it. */
export interface Target {
  uri: string;
  note: string;
  anchor: string;
}

export interface Anchor {
  label: string;
  location: Location;
  needsReview: boolean;
  /** Whether its drift fails a check. Lesser drift is only a notice. */
  isWarning: boolean;
  target: Target;
}

export interface Invariant {
  rule: string;
  severity: "blocking" | "warning" | "advisory";
}

export interface Note {
  id: string;
  title: string;
  kind: string;
  status: string;
  summary: string;
  /** Why an inferred link is shown. */
  reason?: string;
  uri: string;
  /** The repository whose code it governs. */
  root: string;
  invariants: Invariant[];
  anchors: Anchor[];
}

export interface Decisions {
  governing: Note[];
  needsReview: Note[];
}

export interface Diff {
  title: string;
  uri: string;
  range: Range;
  before: string;
}

export interface ReviewScope {
  uri: string;
  targets?: string[];
  base?: string;
}

type Severity = "error" | "warning" | "info" | "hint";

export interface ReviewedPlace extends Place {
  role: "note" | Severity | "changed" | "reviewed" | "impacted" | "test";
}

export interface Review {
  markdown: string;
  locations: ReviewedPlace[];
}

export interface TestRun {
  folder: string;
  arguments: [string, ...string[]];
  line: string;
}

export interface WorkspaceStatus {
  root: string;
  indexing: boolean;
  files: number;
  notes: number;
  needsReview: number;
  violations: number;
}

export interface Status {
  version: string;
  workspaces: WorkspaceStatus[];
}

export interface ShowLocations {
  uri: string;
  position: Position;
  title: string;
  query: unknown;
}

export const decisionsRequest = new RequestType<{ uri?: string }, Decisions, void>(
  "precedent/decisions",
);
export const locationsRequest = new RequestType<ShowLocations, Place[], void>(
  "precedent/locations",
);
export const testRunsRequest = new RequestType<ShowLocations, TestRun[], void>(
  "precedent/testRuns",
);
export const diffRequest = new RequestType<Target, Diff, void>("precedent/diffSinceReview");
export const reviewRequest = new RequestType<ReviewScope, Review, void>("precedent/review");
export const statusRequest = new RequestType<object, Status, void>("precedent/status");
export const didChangeNotification = new NotificationType<Status>("precedent/didChange");

/** The commands that this editor has for the server's lenses, code actions and completions. */
export const clientCommands = [
  "precedent.showLocations",
  "precedent.showDiff",
  "precedent.showTests",
  "precedent.confirmWithReason",
  "precedent.newDecision",
  "editor.action.triggerSuggest",
];

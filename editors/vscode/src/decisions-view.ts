// The Decisions view: what governs the current file, then what needs review anywhere.

import * as path from "node:path";
import * as vscode from "vscode";
import { activeFileEditor, count, openCommand } from "./editor";
import { decisionsRequest } from "./protocol";
import type { Anchor, Decisions, Invariant, Note, Target } from "./protocol";
import type { Server } from "./server";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const DRIFT_COLOR = new vscode.ThemeColor("list.warningForeground");
const FOLDER_ICON = new vscode.ThemeIcon("root-folder");
const NOTICES = "Code that these notes name has changed. None of it fails a check.";
/** Notes come best first; past these, they are folded so that a long list can be scanned. */
const NOTES_UNFOLDED = 3;

const KIND_ICONS: Record<string, string> = {
  decision: "law",
  incident: "flame",
  invariant: "shield",
  watchlist: "eye",
};
const SEVERITY_ICONS: Record<Invariant["severity"], string> = {
  blocking: "lock",
  warning: "shield",
  advisory: "info",
};

export interface Row extends vscode.TreeItem {
  children?: Row[];
}

/** A row that has the confirm and diff buttons. */
export interface DriftedRow extends Row {
  target: Target;
}

export class DecisionsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("precedent.decisions", {
    treeDataProvider: this,
  });
  private readonly listeners: vscode.Disposable[];
  private file = activeFileEditor()?.document.uri;
  private rows: Row[] = [];
  private latestRequest = 0;

  constructor(private readonly server: Server) {
    this.listeners = [
      server.onDidChange((health) => {
        const workspaces = health.state === "running" ? health.status.workspaces : [];
        const value = workspaces.reduce((sum, { needsReview }) => sum + needsReview, 0);
        this.view.badge = { value, tooltip: `${count(value, "note")} to review` };
        void this.refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => {
        // A preview or a panel takes the focus without being another file.
        const file = activeFileEditor()?.document.uri;
        if (!file && vscode.window.tabGroups.activeTabGroup.activeTab) return;
        this.file = file;
        void this.refresh();
      }),
      this.view.onDidChangeVisibility(() => this.refresh()),
    ];
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  dispose(): void {
    vscode.Disposable.from(this.view, ...this.listeners).dispose();
  }

  /** VS Code loses a click on a row that is being redrawn, so an answer that changes nothing is dropped. */
  private async refresh(): Promise<void> {
    if (!this.view.visible) return;
    const request = ++this.latestRequest;
    const rows = await this.fetchRows(this.file).catch((error: Error) => {
      this.server.log.warn(error.message);
      return [];
    });
    if (request !== this.latestRequest || JSON.stringify(rows) === JSON.stringify(this.rows))
      return;
    this.rows = rows;
    this.changed.fire();
  }

  private async fetchRows(file?: vscode.Uri): Promise<Row[]> {
    if (!this.server.isRunning) return [];
    const uri = file?.toString();
    return sections(await this.server.client.sendRequest(decisionsRequest, { uri }), file);
  }
}

function sections({ needsReview, governing }: Decisions, file?: vscode.Uri): Row[] {
  const current = governing.map((note, rank) => {
    const children = [
      ...(note.reason ? [reasonRow(note.reason)] : []),
      ...note.invariants.map(invariantRow),
      ...note.anchors.map(anchorRow),
    ];
    return noteRow(note, children, rank < NOTES_UNFOLDED);
  });
  const name = path.basename(file?.fsPath ?? "");
  const folder = isMultiRoot() && governing[0] ? ` in ${folderName(governing[0].root)}` : "";
  const notices = needsReview.filter((note) => !hasWarning(note));
  return [
    group(`Governs ${name}${folder}`, current.length, current),
    driftSection("Needs review", needsReview.filter(hasWarning)),
    { ...driftSection("Notices", notices), collapsibleState: Collapsed, tooltip: NOTICES },
  ].filter((row) => row.children?.length);
}

/** Two repositories may each have an ADR-0001, so with several, notes go under their folder. */
function driftSection(label: string, notes: Note[]): Row {
  const rowsOf = (some: Note[]): Row[] =>
    some.map((note, rank) => noteRow(note, note.anchors.map(anchorRow), rank < NOTES_UNFOLDED));
  const roots = [...new Set(notes.map((note) => note.root))];
  if (!isMultiRoot() && roots.length < 2) return group(label, notes.length, rowsOf(notes));
  const folders = roots.map((root) => {
    const rows = rowsOf(notes.filter((note) => note.root === root));
    return { ...group(folderName(root), rows.length, rows), iconPath: FOLDER_ICON };
  });
  return group(label, notes.length, folders);
}

function group(label: string, notes: number, children: Row[]): Row {
  return { label, description: `${notes}`, children, collapsibleState: Expanded };
}

function isMultiRoot(): boolean {
  return (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
}

/** The name that the window gives a repository, if it is one of its folders. */
function folderName(root: string): string {
  const { fsPath } = vscode.Uri.parse(root);
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.fsPath === fsPath);
  return folder?.name ?? path.basename(fsPath);
}

function hasWarning(note: Note): boolean {
  return note.anchors.some((anchor) => anchor.isWarning);
}

function noteRow(note: Note, children: Row[], isUnfolded: boolean): Row {
  const icon = KIND_ICONS[note.kind] ?? "note";
  const folding = isUnfolded ? Expanded : Collapsed;
  return {
    label: note.title,
    description: note.status === "accepted" ? note.id : `${note.id}, ${note.status}`,
    tooltip: `${note.id}: ${note.title}\n\n${note.summary}`.trim(),
    iconPath: new vscode.ThemeIcon(icon, hasWarning(note) ? DRIFT_COLOR : undefined),
    command: openCommand(note.uri),
    children,
    collapsibleState: children.length ? folding : None,
  };
}

function reasonRow(reason: string): Row {
  const label = reason.replaceAll("`", "");
  return { label, tooltip: `Why here: ${label}`, iconPath: new vscode.ThemeIcon("link") };
}

function invariantRow({ rule, severity }: Invariant): Row {
  return {
    label: rule,
    tooltip: `${rule} (${severity})`,
    iconPath: new vscode.ThemeIcon(SEVERITY_ICONS[severity]),
  };
}

function anchorRow({ label, location, needsReview, isWarning, target }: Anchor): Row | DriftedRow {
  const file = vscode.workspace.asRelativePath(vscode.Uri.parse(location.uri));
  const isFile = vscode.Uri.parse(location.uri).path.endsWith(`/${label}`);
  const row: Row = {
    label,
    description: !isFile && `${path.basename(file)}:${location.range.start.line + 1}`,
    tooltip: file,
    iconPath: new vscode.ThemeIcon(isFile ? "file" : "code"),
    command: openCommand(location.uri, location.range),
  };
  if (!needsReview) return row;
  return {
    ...row,
    tooltip: `${label} changed since the note was last reviewed`,
    iconPath: isWarning
      ? new vscode.ThemeIcon("warning", DRIFT_COLOR)
      : new vscode.ThemeIcon("info"),
    contextValue: "drifted",
    target,
  };
}

// The Last Review view: the notes, findings, symbols and tests of a review, to step through.

import * as vscode from "vscode";
import type { ReviewedPlace } from "./protocol";

const VIEW = "precedent.reviewed";
const ICONS: Record<ReviewedPlace["role"], string> = {
  note: "law",
  error: "error",
  warning: "warning",
  info: "info",
  hint: "lightbulb",
  changed: "edit",
  reviewed: "eye",
  impacted: "call-incoming",
  test: "beaker",
};

export class ReviewList implements vscode.TreeDataProvider<ReviewedPlace>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private places: ReviewedPlace[] = [];

  constructor(onDidChangeVisibility: () => void) {
    this.view.onDidChangeVisibility(onDidChangeVisibility);
  }

  get isVisible(): boolean {
    return this.view.visible;
  }

  async update(places: ReviewedPlace[], notice?: string): Promise<void> {
    this.view.message = notice ?? (places.length ? undefined : "The review lists nothing.");
    // VS Code loses a click on a row that is being redrawn.
    if (JSON.stringify(places) !== JSON.stringify(this.places)) {
      this.places = places;
      this.changed.fire();
    }
    await vscode.commands.executeCommand("setContext", "precedent.hasReview", true);
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  /** The view would keep the place that the last review was scrolled to. */
  async scrollToTop(): Promise<void> {
    const [first] = this.places;
    if (first && this.isVisible) await this.view.reveal(first, { select: false });
  }

  /** VS Code reveals a row only if it can ask this. */
  getParent(): undefined {
    return undefined;
  }

  getChildren(): ReviewedPlace[] {
    return this.places;
  }

  getTreeItem(place: ReviewedPlace): vscode.TreeItem {
    const { label, role, uri, range } = place;
    const where = `${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}:${range.start.line + 1}`;
    return {
      label,
      description: where,
      tooltip: `${label}\n${where}`,
      iconPath: new vscode.ThemeIcon(ICONS[role]),
      command: { title: "Open", command: "precedent.view.open", arguments: [place] },
    };
  }

  dispose(): void {
    this.view.dispose();
  }
}

// Keeps the last review current, and shows it as a report beside the code and as a list of places.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import { startOf } from "./editor";
import { reviewRequest, type Review, type ReviewScope } from "./protocol";
import { ReviewList } from "./review-list";
import { ReviewReport } from "./review-report";
import type { Server } from "./server";

const SCOPE_KEY = "review";
/** A review that is redone faster than this is never marked as old, which would only flicker. */
const PATIENCE_MS = 400;

export class Reviews implements vscode.Disposable {
  private readonly list = new ReviewList(() => this.refreshIfSeen());
  private readonly report = new ReviewReport(
    () => this.refreshIfSeen(),
    (place) => void this.open(place),
  );
  private readonly listener: vscode.Disposable;
  private review?: Review;
  private isOld = true;
  private request?: vscode.CancellationTokenSource;

  /** The scope is kept in `memory`, so that a report is redone after a reload of the window. */
  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    this.listener = server.onDidChange(() => {
      this.isOld = true;
      this.refreshIfSeen();
    });
  }

  /** The folder or file of the report, while that has the focus. */
  get focusedUri(): vscode.Uri | undefined {
    const scope = this.memory.get<ReviewScope>(SCOPE_KEY);
    return scope && this.report.isFocused ? vscode.Uri.parse(scope.uri) : undefined;
  }

  async show(scope: ReviewScope): Promise<void> {
    await this.memory.update(SCOPE_KEY, scope);
    await this.publish(undefined, "Reviewing…");
    const done = this.refresh(scope);
    this.report.reveal();
    await Promise.all([this.list.reveal(), done]);
    await this.list.scrollToTop();
  }

  /** Opens a place where it does not cover the report. */
  async open({ uri, range }: Location): Promise<void> {
    const { all, activeTabGroup } = vscode.window.tabGroups;
    const group = [activeTabGroup, ...all].find((it) => it.viewColumn !== this.report.column);
    const viewColumn = group?.viewColumn ?? vscode.ViewColumn.Beside;
    const options = { selection: startOf(range), viewColumn };
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), options);
  }

  dispose(): void {
    vscode.Disposable.from(this.list, this.report, this.listener).dispose();
  }

  private refreshIfSeen(): void {
    const scope = this.memory.get<ReviewScope>(SCOPE_KEY);
    if (scope && this.isOld && (this.list.isVisible || this.report.isVisible)) {
      void this.refresh(scope);
    }
  }

  private async refresh(scope: ReviewScope): Promise<void> {
    this.request?.cancel();
    const prefix = this.review ? "This review is old. " : "";
    this.isOld = !this.server.isRunning;
    if (this.isOld) return this.publish(this.review, `${prefix}The server is not running.`);
    const { token } = (this.request = new vscode.CancellationTokenSource());
    const publish = async (review?: Review, notice?: string): Promise<void> => {
      if (!token.isCancellationRequested) await this.publish(review, notice);
    };
    const waiting = setTimeout(() => void publish(this.review, `${prefix}Reviewing…`), PATIENCE_MS);
    await this.server.client
      .sendRequest(reviewRequest, scope, token)
      .finally(() => clearTimeout(waiting))
      .then(publish, (error: Error) => publish(undefined, `The review failed: ${error.message}`));
  }

  private async publish(review?: Review, notice?: string): Promise<void> {
    this.review = review;
    this.report.update(review?.markdown ?? "", notice);
    await this.list.update(review?.locations ?? [], notice);
  }
}

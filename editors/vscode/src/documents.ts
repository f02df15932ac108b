// Read-only documents that exist on no disk: files as they were at a review.

import * as vscode from "vscode";

export class Documents implements vscode.TextDocumentContentProvider {
  static readonly scheme = "precedent";
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  /** The path gives a document its name and language; the key tells apart those that share one. */
  publish(path: string, key: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: Documents.scheme, path, query: key });
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return uri;
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }
}

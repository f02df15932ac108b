// Small bridges between the protocol's plain JSON and the editor's objects.

import * as vscode from "vscode";
import type { Location, Position, Range } from "vscode-languageclient/node";

export function toPosition({ line, character }: Position): vscode.Position {
  return new vscode.Position(line, character);
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(toPosition(start), toPosition(end));
}

export function toLocation({ uri, range }: Location): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), toRange(range));
}

/** Where the cursor goes to show a range without selecting it. */
export function startOf({ start }: Range): vscode.Range {
  return toRange({ start, end: start });
}

/** The command that opens a file, at a range if there is one. */
export function openCommand(uri: string, range?: Range): vscode.Command {
  const options = { selection: range && startOf(range) };
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri), options] };
}

/** The active editor, if it shows a file on the disk. */
export function activeFileEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor?.document.uri.scheme === "file" ? editor : undefined;
}

/** The folder of a file; otherwise the only folder, or the one that the user picks. */
export async function currentFolder(
  file = activeFileEditor()?.document.uri,
): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const folder =
    (file && vscode.workspace.getWorkspaceFolder(file)) ??
    (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick());
  return folder?.uri;
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Opens the suggestions at the first letter of a word in a note, where the server has any.
//
// VS Code suggests nothing as one types in Markdown, and ignores a trigger character that ends a word.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { CompletionRequest } from "vscode-languageclient/node";
import type { Server } from "./server";

const NOTES: vscode.DocumentSelector = [
  { scheme: "file", language: "markdown" },
  { scheme: "file", pattern: "**/*.{mdx,rst,adoc,asciidoc}" },
];
/** Lets the edit reach the server first. */
const DELAY_MS = 30;

export function suggestWhileTyping(server: Server): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
    const [change] = contentChanges;
    if (!change || reason || !/^\p{L}$/u.test(change.text)) return;
    const { start } = change.range;
    const before = document.lineAt(start.line).text.slice(0, start.character);
    const settings = vscode.workspace.getConfiguration("editor", document);
    if (
      vscode.languages.match(NOTES, document) &&
      !/[\p{L}\d_]$/u.test(before) &&
      settings.get("suggestOnTriggerCharacters")
    ) {
      suggest(server, document, start).catch((error: Error) => server.log.warn(error.message));
    }
  });
}

async function suggest(
  server: Server,
  document: vscode.TextDocument,
  start: vscode.Position,
): Promise<void> {
  await sleep(DELAY_MS);
  if (!server.isRunning) return;
  const { client } = server;
  const letter = start.translate(0, 1);
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, letter);
  if (!(await client.sendRequest(CompletionRequest.type, place))) return;
  const editor = vscode.window.activeTextEditor;
  const cursor = editor?.document === document ? editor.selection.active : start;
  if (cursor.isAfter(start) && /^\S+$/.test(document.getText(new vscode.Range(start, cursor)))) {
    await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
  }
}

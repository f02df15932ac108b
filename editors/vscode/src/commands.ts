// The commands of the palette, of the views' buttons, and of the server's lenses and code actions.

import * as vscode from "vscode";
import type { DriftedRow } from "./decisions-view";
import type { Documents } from "./documents";
import { activeFileEditor, currentFolder, startOf, toLocation, toPosition } from "./editor";
import { openExplorer } from "./explorer";
import { diffRequest, locationsRequest } from "./protocol";
import type { Place, ShowLocations, Target } from "./protocol";
import type { Reviews } from "./review";
import type { Server } from "./server";
import { showTests } from "./tests";

const { executeCommand } = vscode.commands;
const MESSAGE_MS = 5000;

export function registerCommands(
  server: Server,
  documents: Documents,
  reviews: Reviews,
): vscode.Disposable {
  const handlers: Record<string, (argument: never) => unknown> = {
    showLocations: (lens: ShowLocations) => showLocations(server, lens),
    showDiff: (target: Target) => showDiff(server, documents, target),
    showTests: async (lens: ShowLocations) => (await showTests(server, lens)) || sayNone(lens),
    confirmWithReason,
    newDecision,
    review: () => reviewChanges(reviews),
    reviewBranch: () => reviewBranch(reviews),
    reviewFile: () =>
      reviews.show({ uri: activeFile().toString(), targets: [activeFile().fsPath] }),
    confirmFile: () => confirmWithReason({ uri: activeFile().toString() }),
    explore: () => explore(server),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
    "view.confirm": (row: DriftedRow) => confirm(row.target),
    "view.confirmWithReason": (row: DriftedRow) => confirmWithReason(row.target),
    "view.open": (place: Place) => reviews.open(place),
    "view.diff": (row: DriftedRow) => showDiff(server, documents, row.target),
  };
  const registrations = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`precedent.${name}`, async (argument: never) => {
      try {
        await handler(argument);
      } catch (error) {
        // The server words its errors for the user; VS Code's own report would bury them.
        vscode.window.showErrorMessage((error as Error).message);
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}

function activeFile(): vscode.Uri {
  const editor = activeFileEditor();
  if (!editor) throw new Error("Open a file first.");
  return editor.document.uri;
}

async function showLocations(server: Server, lens: ShowLocations): Promise<void> {
  const places = await server.client.sendRequest(locationsRequest, lens);
  const [first, second] = places;
  if (!first) {
    sayNone(lens);
  } else if (!second) {
    const selection = startOf(first.range);
    await vscode.window.showTextDocument(vscode.Uri.parse(first.uri), { selection });
  } else {
    await executeCommand(
      "editor.action.showReferences",
      vscode.Uri.parse(lens.uri),
      toPosition(lens.position),
      places.map(toLocation),
    );
  }
}

function sayNone(lens: ShowLocations): void {
  vscode.window.setStatusBarMessage(lens.title, MESSAGE_MS);
}

async function showDiff(server: Server, documents: Documents, target: Target): Promise<void> {
  const { title, uri, range, before } = await server.client.sendRequest(diffRequest, target);
  const now = vscode.Uri.parse(uri);
  const reviewed = documents.publish(now.path, `${target.note}#${target.anchor}`, before);
  await executeCommand("vscode.diff", reviewed, now, title, { selection: startOf(range) });
}

async function confirm(target: Partial<Target> & { reason?: string }): Promise<void> {
  const answer = await executeCommand<{ message: string } | undefined>("precedent.confirm", target);
  if (answer) vscode.window.setStatusBarMessage(`$(check) ${answer.message}`, MESSAGE_MS);
}

async function confirmWithReason(target: Partial<Target>): Promise<void> {
  const reason = await ask({
    title: "Confirm That the Note Still Holds",
    prompt:
      "Why does it still hold? The reason is kept in the review record, and may be left empty.",
  });
  if (reason !== undefined) await confirm({ ...target, reason });
}

/** A code action names the symbol; from the palette, the decision is for the code at the cursor. */
async function newDecision(action?: { uri?: string; symbol?: string }): Promise<void> {
  const subject = action?.uri ? action : await atCursor();
  if (!subject) return;
  const title = await ask({
    title: action?.symbol ? `Record a Decision for ${action.symbol}` : "Record a Decision",
    prompt: "What was decided?",
    placeHolder: "Retry a charge under one key",
  });
  if (title) await executeCommand("precedent.createNote", { ...subject, title });
}

async function atCursor(): Promise<object | undefined> {
  const editor = activeFileEditor();
  if (editor) {
    const { line, character } = editor.selection.active;
    return { uri: editor.document.uri.toString(), position: { line, character } };
  }
  const folder = await currentFolder();
  return folder && { uri: folder.toString() };
}

async function reviewChanges(reviews: Reviews, base?: string): Promise<void> {
  const folder = await currentFolder(reviews.focusedUri);
  if (folder) await reviews.show({ uri: folder.toString(), base });
}

async function reviewBranch(reviews: Reviews): Promise<void> {
  const base = await ask({
    title: "Review Changes Against a Branch",
    prompt: "A branch, tag or commit. The review starts where your work left it.",
    value: "main",
  });
  if (base) await reviewChanges(reviews, base);
}

async function explore(server: Server): Promise<void> {
  const folder = await currentFolder();
  if (folder && server.binary) await openExplorer(server.binary, folder);
}

async function ask(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ ...options, ignoreFocusOut: true }))?.trim();
}

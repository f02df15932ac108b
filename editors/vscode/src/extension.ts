// Wires the editor to `precedent lsp`. Every answer comes from the server.

import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { DecisionsView } from "./decisions-view";
import { Documents } from "./documents";
import { registerHover } from "./hover";
import { registerMcpServers } from "./mcp";
import { Reviews } from "./review";
import { Server } from "./server";
import { createStatusBar } from "./status-bar";
import { suggestWhileTyping } from "./suggest";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context.extensionPath);
  const documents = new Documents();
  const reviews = new Reviews(server, context.workspaceState);
  running = server;
  context.subscriptions.push(
    server.log,
    reviews,
    new DecisionsView(server),
    createStatusBar(server),
    registerHover(server),
    registerMcpServers(server),
    registerCommands(server, documents, reviews),
    suggestWhileTyping(server),
    vscode.workspace.registerTextDocumentContentProvider(Documents.scheme, documents),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("precedent.path")) void server.restart();
    }),
  );
  await server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

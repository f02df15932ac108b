// Starts and stops the language server, and tells the rest of the extension how it is doing.

import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { findBinary, type Binary } from "./binary";
import { clientCommands, didChangeNotification, statusRequest, type Status } from "./protocol";

export type Health =
  | { state: "off" | "starting" }
  | { state: "running"; status: Status }
  | { state: "failed"; message: string };

export class Server {
  readonly log = vscode.window.createOutputChannel("Precedent", { log: true });
  private readonly changed = new vscode.EventEmitter<Health>();
  /** Fires when the server starts or stops, and whenever its index has settled. */
  readonly onDidChange = this.changed.event;
  binary?: Binary;
  private current?: LanguageClient;
  private health?: Health;
  private lastTurn = Promise.resolve();

  constructor(private readonly extensionPath: string) {}

  get isRunning(): boolean {
    return this.current?.isRunning() ?? false;
  }

  get client(): LanguageClient {
    if (!this.current?.isRunning()) {
      throw new Error("The Precedent server is not running. Its log says why.");
    }
    return this.current;
  }

  /** Restarts take turns: two live clients would both register the server's commands. */
  restart(): Promise<void> {
    this.lastTurn = this.lastTurn
      .then(() => this.stop())
      .then(() => this.start())
      .catch((error: Error) => this.fail(error));
    return this.lastTurn;
  }

  async stop(): Promise<void> {
    const client = this.current;
    this.current = undefined;
    this.binary = undefined;
    await client?.dispose().catch((error: Error) => this.log.warn(error.message));
    this.publish({ state: "off" });
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.workspaceFolders?.length) return;
    this.binary = await findBinary(this.extensionPath);
    this.log.info(`${this.binary.version} at ${this.binary.path}`);
    const client = new LanguageClient(
      "precedent",
      "Precedent",
      { command: this.binary.path, args: ["lsp"] },
      {
        // A note can govern a file in any language, or in none.
        documentSelector: [{ scheme: "file" }],
        synchronize: { configurationSection: "precedent" },
        initializationOptions: () => ({
          ...vscode.workspace.getConfiguration().get<object>("precedent"),
          clientCommands,
          statusNotifications: true,
        }),
        middleware: { provideHover: () => undefined }, // hover.ts asks in its place
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    this.current = client;
    client.onNotification(didChangeNotification, (status) =>
      this.publish({ state: "running", status }),
    );
    client.onDidChangeState(({ newState }) => {
      if (client === this.current) this.follow(client, newState);
    });
    await client.start();
  }

  /** The client restarts a crashed server by itself, so its state is the one to trust. */
  private follow(client: LanguageClient, state: State): void {
    if (state === State.Starting) {
      this.publish({ state: "starting" });
    } else if (state === State.Running) {
      const before = this.health;
      client.sendRequest(statusRequest, {}).then(
        // A notification may have overtaken the answer.
        (status) => this.health === before && this.publish({ state: "running", status }),
        (error: Error) => this.log.warn(error.message),
      );
    } else {
      this.publish({ state: "failed", message: "The Precedent server stopped." });
    }
  }

  private fail(error: Error): void {
    this.log.error(error.message, error.cause ?? "");
    this.publish({ state: "failed", message: error.message });
    void offerRemedies(error.message);
  }

  private publish(health: Health): void {
    this.health = health;
    for (const state of ["running", "failed"]) {
      vscode.commands.executeCommand("setContext", `precedent.${state}`, health.state === state);
    }
    this.changed.fire(health);
  }
}

async function offerRemedies(message: string): Promise<void> {
  const choice = await vscode.window.showErrorMessage(message, "Open Settings", "Show the Log");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "precedent.path");
  } else if (choice) {
    await vscode.commands.executeCommand("precedent.showLog");
  }
}

// VS Code's workbench, served by code-server with the packaged extension, and driven in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { launchChromium } from "../../support/chromium.mjs";
import { binary, eventually, repository } from "../../support/example.mjs";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "editor.minimap.enabled": false,
  "editor.hover.above": false,
  "editor.occurrencesHighlight": "off",
  "editor.fontFamily": "JetBrains Mono, monospace",
  "files.autoSave": "off",
  "files.refactoring.autoSave": false,
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "always",
  "terminal.integrated.gpuAcceleration": "off", // so that its text is in the page
  // Nothing here needs the network.
  "typescript.disableAutomaticTypeAcquisition": true,
  "npm.fetchOnlinePackageInfo": false,
  "json.schemaDownload.enable": false,
  "extensions.autoCheckUpdates": false,
  "telemetry.telemetryLevel": "off",
};

export class Workbench {
  constructor(example) {
    this.example = example;
    this.extensions = `--extensions-dir=${path.join(example.scratch, "extensions")}`;
    example.env.EXTENSIONS_GALLERY = "{}";
  }

  async start() {
    this.example.write("data/code-server/User/settings.json", JSON.stringify(SETTINGS));
    this.configure({});
    this.example.run("code-server", this.extensions, "--install-extension", this.pack());
    this.address = await this.serve();
    this.browser = await launchChromium();
    const viewport = { width: 1280, height: 640 };
    this.page = await this.browser.newPage({ viewport, deviceScaleFactor: 1.5 });
    this.page.setDefaultTimeout(60_000);
    const isRemote = (url) => url.protocol.startsWith("http") && url.origin !== this.address;
    await this.page.route(isRemote, (route) => route.abort());
    await this.visit("folder", this.example.root, "Yes, I trust");
  }

  /** Opens a folder or a workspace that is new to the window, and answers whether it is trusted. */
  async visit(kind, location, answer) {
    await this.page.goto(`${this.address}/?${kind}=${encodeURIComponent(location)}`);
    await this.page.getByRole("button", { name: answer }).click();
  }

  async stop() {
    await this.browser?.close();
  }

  pack() {
    const vsix = path.join(this.example.scratch, "precedent.vsix");
    const options = { cwd: path.join(repository, "editors/vscode"), stdio: "pipe" };
    execFileSync("npm", ["run", "build"], options);
    execFileSync("node", ["scripts/package.mjs", "--binary", binary, "--out", vsix], options);
    return vsix;
  }

  async serve() {
    const quiet = ["--disable-telemetry", "--disable-update-check"];
    const local = ["--auth=none", "--bind-addr=127.0.0.1:0"];
    const server = this.example.start("code-server", this.extensions, ...local, ...quiet);
    let log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => (log += chunk));
    }
    return eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0] ?? assert.fail(log));
  }

  /** Replaces the workspace's settings. */
  configure(settings) {
    this.example.write("storefront/.vscode/settings.json", JSON.stringify(settings));
  }

  /** Types into the quick input, and takes the row that holds `choice`. */
  async pick(typed, choice) {
    // An editor that is still opening takes the focus, which closes the quick input.
    await eventually(async () => {
      await this.page.evaluate(() => window.focus()); // out of any webview
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, { timeout: 5000 });
      await this.quickRow(choice).click({ timeout: 10_000 });
    });
  }

  quickRow(text) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async open(file) {
    await this.pick(file, path.basename(file));
    await this.activeTab(path.basename(file)).waitFor();
    await this.editor.locator(".view-line").first().waitFor();
  }

  async goTo(line, column) {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    // The editor regains the focus in steps, of which a late one closes any suggestions.
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.page.waitForTimeout(500);
  }

  activeTab(title) {
    return this.page.locator(".editor-group-container.active .tab.active", { hasText: title });
  }

  get editor() {
    return this.page.locator(".editor-group-container.active .monaco-editor").first();
  }

  lens(text) {
    return this.editor.locator(".codelens-decoration a", { hasText: text });
  }

  /** Clicks a lens until `result` shows. A click is lost if the lens is being replaced just then. */
  runLens(text, result) {
    return eventually(async () => {
      if (!(await result.isVisible())) await this.lens(text).click({ timeout: 5000 });
      await result.waitFor({ timeout: 10_000 });
    });
  }

  /** A row of the side bar's views. */
  row(text) {
    return this.page.locator(".sidebar").getByRole("treeitem").filter({ hasText: text });
  }

  /** A row of the Last Review view, which draws only the rows that are in sight. */
  scrollTo(text) {
    return eventually(async () => {
      if (await this.row(text).first().isVisible()) return this.row(text).first();
      await this.page.getByRole("tree", { name: "Last Review" }).hover();
      await this.page.mouse.wheel(0, 100);
      assert.fail(`no row ${text}`);
    });
  }

  /** Takes a code action at the cursor. The menu is asked for again until it has that action. */
  async quickFix(title) {
    const action = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+.");
      await action.waitFor({ timeout: 3000 });
    });
    // The menu ignores the pointer until that has moved.
    await action.hover({ force: true });
    await action.click();
  }

  /** A row of the open list of suggestions. */
  suggestion(text) {
    return this.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: text }).first();
  }

  line(text) {
    return this.editor.locator(".view-line", { hasText: text }).first();
  }

  tabs(title) {
    return this.page.locator(".editor-group-container .tab", { hasText: title });
  }

  /** Presses a button of a row. It shows only under the pointer, and rows move as answers arrive. */
  press(row, button) {
    return eventually(async () => {
      await this.row(row).first().hover();
      await this.row(row).first().getByLabel(button).click({ timeout: 2000 });
    });
  }

  /** A row of the Problems panel, which must be open. */
  problem(text) {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text });
  }

  status(text) {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** The page inside the newest webview. */
  get webview() {
    return this.page.locator("iframe.webview").last().contentFrame().frameLocator("#active-frame");
  }

  /** Discards unsaved edits, and closes every editor. */
  async closeEditors() {
    await this.page.keyboard.press("Escape");
    const tabs = this.page.locator(".editor-group-container .tab");
    for (let open = await tabs.count(); open > 0; open--) {
      await this.command("View: Revert and Close Editor");
      await eventually(async () => assert.ok((await tabs.count()) < open));
    }
  }
}

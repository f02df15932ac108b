// The tab that shows a review's report. There is only ever one, and it comes back after a reload.
//
// Markdown's own preview will not do: it refuses `file:` links, and cannot restore a text that is on
// no disk.

import { randomUUID } from "node:crypto";
import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";

const VIEW_TYPE = "precedent.review";
/** The server escapes users' text, so the only HTML is its own `<details>`. */
const renderer = new MarkdownIt({ html: true });
renderer.validateLink = (link) => link.startsWith("file:");

export class ReviewReport implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private content: { html: string; notice?: string } = { html: "" };
  private readonly restorer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    deserializeWebviewPanel: async (panel) => this.adopt(panel),
  });

  constructor(
    private readonly onDidChangeVisibility: () => void,
    private readonly open: (place: Location) => void,
  ) {}

  get isVisible(): boolean {
    return this.panel?.visible ?? false;
  }

  get isFocused(): boolean {
    return this.panel?.active ?? false;
  }

  get column(): vscode.ViewColumn | undefined {
    return this.panel?.viewColumn;
  }

  update(markdown: string, notice?: string): void {
    this.content = { html: renderer.render(markdown), notice };
    this.draw();
  }

  reveal(): void {
    if (this.panel) return this.panel.reveal(undefined, !this.panel.active);
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Review", beside));
  }

  dispose(): void {
    this.restorer.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    // A tab that was hidden at a reload is restored only when it is first shown.
    this.panel?.dispose();
    this.panel = panel;
    panel.onDidDispose(() => (this.panel = undefined));
    panel.onDidChangeViewState(this.onDidChangeVisibility);
    panel.webview.onDidReceiveMessage(({ link }: { link?: string }) =>
      link ? this.open(toPlace(link)) : this.draw(),
    );
    panel.webview.options = { enableScripts: true, localResourceRoots: [] };
    panel.webview.html = page(randomUUID());
    this.onDidChangeVisibility();
  }

  private draw(): void {
    void this.panel?.webview.postMessage(this.content);
  }
}

function toPlace(link: string): Location {
  const [uri = "", line] = link.split("#L");
  const start = { line: Math.max(Number(line) - 1, 0), character: 0 };
  return { uri, range: { start, end: start } };
}

/** An empty page that asks for the report whenever it is loaded. */
function page(nonce: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<style nonce="${nonce}">
  body { line-height: 1.6; padding-bottom: 1em; overflow-wrap: anywhere; }
  ul { padding-left: 1.4em; }
  a, a code { color: var(--vscode-textLink-foreground); }
  summary { cursor: pointer; margin: 0.5em 0; }
  #notice:not(:empty) {
    position: sticky; top: 0; margin: 0; padding: 0.4em 0.8em;
    background: var(--vscode-inputValidation-warningBackground);
    border: 1px solid var(--vscode-inputValidation-warningBorder);
  }
</style>
<p id="notice" role="status"></p>
<main></main>
<script nonce="${nonce}">
  const editor = acquireVsCodeApi();
  const main = document.querySelector("main");
  let shown;
  addEventListener("message", ({ data }) => {
    document.querySelector("#notice").textContent = data.notice ?? "";
    if (data.html !== shown) main.innerHTML = shown = data.html;
  });
  main.addEventListener("click", (event) => {
    const link = event.target.closest("a")?.getAttribute("href");
    if (link) editor.postMessage({ link });
  });
  editor.postMessage({});
</script>
</html>`;
}

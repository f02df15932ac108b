// Windows on other folders: several at once, and one that is not trusted.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { binary, eventually } from "../../support/example.mjs";
import { code, example, scenario, screenshot } from "./session.mjs";

function clone(name) {
  const folder = path.join(example.scratch, name);
  example.run("git", "clone", "--quiet", "--branch=main", ".", folder);
  return folder;
}

scenario("with several folders, the Decisions view names each", async () => {
  const folders = [{ path: clone("outlet") }, { path: clone("kiosk"), name: "Kiosk app" }];
  let attempts = 0;
  // Now and then code-server opens a workspace with none of its folders. It then needs a new one.
  await eventually(async () => {
    const name = `shops-${++attempts}.code-workspace`;
    await code.visit("workspace", example.write(name, JSON.stringify({ folders })), "Yes, I trust");
    await code.row("Kiosk app").first().waitFor({ timeout: 10_000 });
  }, 180_000);
  await code.status("2 to review").click();
  await code.row(/outlet\s*1/).waitFor();
  await code.row(/Kiosk app\s*1/).waitFor();
  await code.row("chargeCard").last().click();
  await code.row("Governs charge.ts in Kiosk app").waitFor();
});

scenario("in Restricted Mode nothing runs until the folder is trusted", async (page) => {
  const folder = clone("visitor");
  const trace = path.join(example.scratch, "ran");
  const script = `#!/bin/sh\ntouch "${trace}"\nexec "${binary}" "$@"\n`;
  const chosen = example.write("visitor/own-precedent", script, { mode: 0o755 });
  example.write("visitor/.vscode/settings.json", JSON.stringify({ "precedent.path": chosen }));
  await code.visit("folder", folder, "No, I don't trust");
  await code.status("Restricted Mode").waitFor();
  // An extension that may run has started by the time that this one draws a page.
  await code.open("README.md");
  await code.command("Markdown: Open Preview to the Side");
  await code.webview.locator("h1").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".activitybar").getByLabel("Precedent").count(), 0);
  assert.equal(existsSync(trace), false);
  await screenshot("restricted mode");

  await code.status("Restricted Mode").click();
  await page.getByRole("button", { name: /^Trust(,|$)/ }).click();
  await code.status("1 to review").waitFor();
  assert.equal(existsSync(trace), true);
});

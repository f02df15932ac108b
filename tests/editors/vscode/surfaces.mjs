// Each surface of the extension, on the example project as it is.

import assert from "node:assert/strict";
import { eventually } from "../../support/example.mjs";
import { CENTS, code, example, RETRY, scenario } from "./session.mjs";

/** Changes `addTax`, which ADR-0001 governs, and does not save. */
async function editAddTax(page, typed) {
  await code.open("src/money.ts");
  await code.goTo(5, 10);
  await page.keyboard.type(typed);
}

scenario("a hover shows the decision, under TypeScript's signature", async (page) => {
  await code.open("src/payments/charge.ts");
  await code.lens("ADR-0002").waitFor();
  await code.editor.locator(".squiggly-warning").waitFor();
  await eventually(async () => {
    await page.mouse.move(0, 0);
    await code.editor.locator(".view-lines").getByText("chargeCard", { exact: true }).hover();
    const hover = page.locator(".monaco-hover:visible", { hasText: RETRY });
    const text = await hover.innerText({ timeout: 3000 });
    assert.match(text, /function.chargeCard\(gateway.*Every attempt to charge an order/s);
  });
});

scenario("the lens of a note opens it", async () => {
  await code.open("src/payments/charge.ts");
  await code.runLens("ADR-0002", code.activeTab("0002-retry-a-charge-under-one-key.md"));
});

scenario("the lens of the callers opens the peek view", async (page) => {
  await code.open("src/payments/charge.ts");
  const peek = page.locator(".reference-zone-widget");
  await code.runLens(/\d callers/, peek);
  await peek
    .getByRole("treeitem", { name: /in checkout\.ts/ })
    .first()
    .waitFor();
  await peek
    .getByRole("treeitem", { name: /in subscriptions\.ts/ })
    .first()
    .waitFor();
});

scenario("typing raises drift before any save, and undo clears it", async (page) => {
  await editAddTax(page, "1+");
  await code.editor.locator(".squiggly-warning").waitFor();
  await code.status("2 to review").waitFor();
  await page.keyboard.press("Control+Z");
  await code.editor.locator(".squiggly-warning").waitFor({ state: "detached" });
  await code.status("1 to review").waitFor();
});

scenario("a broken rule is an error as it is typed", async (page) => {
  await editAddTax(page, 'parseFloat("0.5")+');
  await code.editor.locator(".squiggly-error").waitFor();
  await code.status("1 violation").waitFor();
  await code.command("Problems: Focus on Problems View");
  await code.problem(/never parsed as floats.*violation/).waitFor();
  await code.command("View: Toggle Panel Visibility");
});

scenario("the diff button shows the code as it was reviewed", async (page) => {
  await editAddTax(page, "1+");
  await code.status("2 to review").waitFor();
  await code.row(CENTS).nth(1).waitFor(); // under both headings
  await code.press("addTax", "Show Changes Since Review");
  await page.locator(".monaco-diff-editor .original", { hasText: /return.net.\+/ }).waitFor();
  await page.locator(".monaco-diff-editor .modified", { hasText: /return.1\+net/ }).waitFor();
});

scenario("go to definition and rename still belong to TypeScript", async (page) => {
  await code.open("src/orders/order.ts");
  await code.row(CENTS).waitFor();
  await code.goTo(18, 12);
  await eventually(async () => {
    await page.keyboard.press("F12");
    await code.activeTab("money.ts").waitFor({ timeout: 3000 });
  });
  // One answer jumps; a second one from Precedent would have opened a list.
  assert.equal(await page.locator(".reference-zone-widget").count(), 0);

  await eventually(async () => {
    await page.keyboard.press("F2");
    await page.locator(".rename-input:visible").fill("withTax", { timeout: 5000 });
  });
  await page.keyboard.press("Enter");
  await code.editor.getByText("withTax").waitFor();
  await code.open("src/orders/order.ts");
  await code.editor.locator(".view-line", { hasText: /return.withTax\(/ }).waitFor();
});

scenario("a review opens its report and lists its places", async () => {
  await code.open("src/payments/charge.ts");
  await code.command("Precedent: Review This File");
  await code.webview.getByText(RETRY).first().waitFor();
  await (await code.scrollTo("postCheckout")).click();
  await code.activeTab("routes.ts").waitFor();
});

scenario("the explorer opens in a tab, and follows the theme", async () => {
  await code.command("Precedent: Open the Explorer");
  await code.webview.getByText("Decision log").waitFor();
  const scheme = () =>
    code.webview.locator("body").evaluate((body) => getComputedStyle(body).colorScheme);
  assert.equal(await scheme(), "dark");
  for (const [theme, expected] of [
    ["Light Modern", "light"],
    ["Default High Contrast", "dark"],
    ["Default High Contrast Light", "light"],
    ["Dark Modern", "dark"],
  ]) {
    code.configure({ "workbench.colorTheme": theme });
    await eventually(async () => assert.equal(await scheme(), expected, theme));
  }
});

scenario("the explorer's links and its back button work in a tab", async () => {
  await code.command("Precedent: Open the Explorer");
  const title = (text) =>
    code.webview.locator("h1", { hasText: text }).waitFor({ timeout: 15_000 });
  await code.webview.locator(".entry h2 a", { hasText: RETRY }).first().click();
  await title(RETRY);
  await code.webview.locator("#panel-governs .row", { hasText: "chargeCard" }).first().click();
  await title("chargeCard");
  await code.webview.getByLabel("Back").click();
  await title(RETRY);
});

scenario("the MCP server is offered to the editor's agents", async () => {
  await code.command("MCP: List Servers");
  await code.quickRow("Precedent").click();
  await code.quickRow("Start Server").click();
  await code.command("MCP: List Servers");
  await code.quickRow(/Precedent.*Running/).waitFor();
});

scenario("a setting turns one kind of lens off", async () => {
  await code.open("src/payments/charge.ts");
  await code.lens(/\d callers/).waitFor();
  code.configure({ "precedent.lenses.callers": false });
  await code.lens(/\d callers/).waitFor({ state: "detached" });
  await code.lens("ADR-0002").waitFor();
});

scenario("a new decision is anchored to the function at the cursor", async (page) => {
  await code.open("src/money.ts");
  await code.goTo(9, 5);
  await code.command("Precedent: Record a Decision");
  await page.getByPlaceholder(RETRY).fill("Show dollars with two digits");
  await page.keyboard.press("Enter");
  await code.activeTab("0004-show-dollars-with-two-digits.md").waitFor();
  await code.editor.locator(".view-line", { hasText: "formatCents" }).first().waitFor();
});

scenario("the confirm button records the review", async () => {
  await code.open("src/payments/charge.ts");
  await code.editor.locator(".squiggly-warning").waitFor();
  await code.row("Governs charge.ts").waitFor();
  await code.press("chargeCard", "Confirm That It Still Holds");
  await code.editor.locator(".squiggly-warning").waitFor({ state: "detached" });
  await code.row("Needs review").waitFor({ state: "detached" });
  assert.match(example.run("git", "status", "--short"), /M \.precedent\/reviewed\/.*0002/);
});

scenario("a missing binary is explained, and the server returns with the setting", async (page) => {
  code.configure({ "precedent.path": "/no/such/precedent" });
  const message = page.locator(".notification-toast", { hasText: "/no/such/precedent" });
  assert.match(await message.innerText(), /was not found.*precedent\.path/s);
  await page.getByText("The Precedent server is not running.").waitFor();
  code.configure({});
  await code.status(/\d (notes|to review)/).waitFor();
});

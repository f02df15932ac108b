// What a day's work does to the editor: branches, renames, reviews, confirmations and tests.

import assert from "node:assert/strict";
import { eventually } from "../../support/example.mjs";
import { branch, CENTS, code, commit, example, RETRY, scenario, screenshot } from "./session.mjs";

const MONEY = "src/money.ts";
const CHARGE = "src/payments/charge.ts";
const RETRY_NOTE = "docs/decisions/0002-retry-a-charge-under-one-key.md";
const CENTS_RECORD = ".precedent/reviewed/docs/decisions/0001-keep-money-in-whole-cents.md.review";

const note = (header, title) => `---\n${header}\n---\n\n# ${title}\n`;
const warning = () => code.editor.locator(".squiggly-warning");

scenario("tabs on deleted files do not bring them back after a restart", async () => {
  const rule =
    "invariants:\n  - rule: No rounding.\n    severity: blocking\n    forbid_text: round";
  branch({
    "docs/decisions/0004-no-rounding.md": note(`applies_to: [${MONEY}]\n${rule}`, "No rounding"),
    "src/tip.ts": 'import { addTax } from "./money";\n\nexport const tip = () => addTax(1, 0);\n',
  });
  for (const file of ["docs/decisions/0004-no-rounding.md", "src/tip.ts", MONEY]) {
    await code.open(file);
  }
  await code.status("1 violation").waitFor();
  await code.lens("2 callers").waitFor();
  example.run("git", "checkout", "--quiet", "main");
  await code.lens("2 callers").waitFor({ state: "detached" });
  await code.command("Precedent: Restart the Server");
  // Only a server that has been told of the tabs can see this edit.
  await code.goTo(5, 10);
  await code.page.keyboard.type("1+");
  await code.status("2 to review").waitFor();
  await code.lens("1 caller").first().waitFor();
  assert.equal(await code.tabs("tip.ts").count(), 1);
  assert.equal(await code.status("violation").count(), 0);
  assert.equal(await code.lens("2 callers").count(), 0);
});

scenario("a review's paths and notes are links, and Last Review opens", async (page) => {
  branch();
  await code.command("View: Show Explorer");
  await code.open(CHARGE);
  await code.command("Precedent: Review This File");
  await page.getByRole("tree", { name: "Last Review" }).waitFor();
  await code.webview.getByRole("link", { name: "ADR-0002", exact: true }).click();
  await code.activeTab("0002-retry").waitFor();
  await code.webview.getByText("Can break").click();
  await code.webview.getByRole("link", { name: "src/orders/checkout.ts:13" }).first().click();
  await code.activeTab("checkout.ts").waitFor();
  await code.status("Ln 13,").waitFor();
  await code.row(`ADR-0002: ${RETRY}`).click();
  await code.activeTab("0002-retry").waitFor();
  assert.equal(await page.locator(".editor-group-container").count(), 2);
});

scenario("a review follows a reload and a switch of branch, in one tab", async (page) => {
  branch({ [MONEY]: example.read(MONEY).replace("net +", "1 + net +") });
  await code.open(MONEY);
  await code.command("Precedent: Review Changes Against a Branch");
  await page.getByText("A branch, tag or commit").waitFor();
  await page.keyboard.press("Enter");
  await code.webview.getByText(CENTS).first().waitFor();

  await Promise.all([page.waitForEvent("load"), code.command("Developer: Reload Window")]);
  await code.webview.getByText(CENTS).first().waitFor();
  await code.row(`ADR-0001: ${CENTS}`).waitFor();

  example.run("git", "checkout", "--quiet", "main");
  await code.webview.getByText("nothing has changed").waitFor();
  await code.row(`ADR-0001: ${CENTS}`).waitFor({ state: "detached" });

  await code.tabs("Review").click();
  await code.command("Precedent: Review Uncommitted Changes");
  await code.webview.getByText("Review of uncommitted").waitFor();
  assert.equal(await code.tabs("Review").count(), 1);

  code.configure({ "precedent.path": "/no/such/precedent" });
  await code.webview.getByText("This review is old").waitFor();
  await screenshot("an old review");
  code.configure({});
  await code.webview.getByText("This review is old").waitFor({ state: "detached" });
  await code.command("Notifications: Clear All Notifications");
});

scenario("after F2, one fix at the function repairs every note", async (page) => {
  const second = "docs/decisions/0004-keys-name-orders.md";
  branch({ [second]: note("symbols: [idempotencyKey]", "Keys name orders") });
  await code.open(CHARGE);
  await code.lens("ADR-0004").waitFor();
  await code.goTo(6, 20);
  await eventually(async () => {
    await page.keyboard.press("F2");
    await page.locator(".rename-input:visible").fill("orderKey", { timeout: 5000 });
  });
  await page.keyboard.press("Enter");
  await code.line(/function.orderKey/).waitFor();
  await code.goTo(6, 20);
  await code.quickFix("Update 3 notes to name orderKey");
  await code.tabs("0004-keys").waitFor();
  await code.command("File: Save All");
  await eventually(() => {
    assert.match(example.read(RETRY_NOTE), /must_call: orderKey/);
    assert.match(example.read(second), /symbols: \[orderKey\]/);
    assert.match(example.read(CHARGE), /function orderKey/);
  });
});

scenario("the Decisions view starts with this file, and folds old notices", async () => {
  const notes = Array.from({ length: 30 }, (_, at) => [
    `docs/decisions/01${10 + at}-old.md`,
    note("symbols: [formatCents]\ndrift: info", `Old rule ${at}`),
  ]);
  branch(Object.fromEntries(notes));
  commit({ [MONEY]: example.read(MONEY).replace("toFixed(2)", "toFixed(3)") });
  await code.open(CHARGE);
  await code.status("32 to review").click();
  await code.row("Governs charge.ts").waitFor();
  assert.match(await code.row(/./).first().innerText(), /Governs charge\.ts/);
  await screenshot("this file first");
  await code.row("Governs charge.ts").click();
  await code.row(/Needs review\s*1/).waitFor();
  assert.equal(await code.row(/Notices\s*31/).getAttribute("aria-expanded"), "false");
  await code.row("Governs charge.ts").click();
});

scenario("frontmatter suggests as one types, and replaces the whole word", async (page) => {
  const draft = "docs/decisions/0004-draft.md";
  branch({ [draft]: note("status: propsed\n", "Draft") });
  await code.open(draft);
  await code.lens("no code").waitFor();
  await code.goTo(3, 1);
  await page.keyboard.type("inv");
  await code.suggestion("invariants").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.insertText("\n  - rule: Once.\n  "); // the editor repeats the indentation
  await page.keyboard.type("sev");
  await code.suggestion("severity").waitFor();
  await page.keyboard.press("Tab");
  await code.suggestion("blocking").waitFor();
  await screenshot("values after a key");
  await code.suggestion("blocking").click();
  await code.line(/severity:.blocking$/).waitFor();

  await code.goTo(2, 12);
  await eventually(async () => {
    await page.keyboard.press("Control+Space");
    await code.suggestion("proposed").click({ timeout: 10_000 });
  });
  await code.line(/^status:.proposed$/).waitFor();
});

scenario("a decision from a doc comment, in archgate's folder, is whole", async (page) => {
  const record = (number) => [
    `.archgate/adrs/BE-00${number}-rule.md`,
    note(`id: BE-00${number}\ntitle: Rule\ndomain: backend\nrules: false`, "Rule"),
  ];
  branch({
    ...Object.fromEntries([1, 2, 3, 4].map(record)),
    "src/tip.ts": "/**\n * Rounds a tip up.\n */\nexport function roundTip() {}\n",
  });
  await code.open("src/tip.ts");
  await code.lens("no callers").waitFor();
  await code.goTo(2, 8);
  await code.command("Precedent: Record a Decision");
  await page.getByPlaceholder(RETRY).fill("Round tips up");
  await page.keyboard.press("Enter");
  await code.activeTab("BE-005-round-tips-up.md").waitFor();
  await code.lens("governs 1 symbol").waitFor();
  const written = example.read(".archgate/adrs/BE-005-round-tips-up.md");
  assert.match(written, /^domain: backend\nrules: false\nsymbols: \[src\/tip\.ts#roundTip\]$/m);
});

scenario("the lens, the diagnostic and the peek view give one count", async (page) => {
  branch({
    "src/tip.ts": `import { addTax } from "./money";
export const twice = () => addTax(addTax(1, 0), 0);
export const all = (nets: number[]) => nets.map(addTax);
`,
  });
  await code.open(MONEY);
  await code.goTo(5, 10);
  await page.keyboard.type("1+");
  await code.command("Problems: Focus on Problems View");
  const filter = page.getByPlaceholder("Filter (e.g. text");
  await filter.fill("callers");
  await code.problem(/`addTax` changed, and it has 2 callers and 1 other user/).waitFor();
  await filter.clear();
  await code.command("View: Toggle Panel Visibility");
  const peek = page.locator(".reference-zone-widget");
  await code.runLens("2 callers", peek);
  await peek.getByText("Locations (2)").waitFor();
});

/** Changes `addTax` without saving, and confirms that from the quick fix. */
async function confirmUnsaved(page, reason) {
  await code.open(MONEY);
  await code.goTo(5, 10);
  await page.keyboard.type("1+");
  await warning().waitFor();
  await code.quickFix("Confirm that ADR-0001 still holds");
  await page.getByText("Why does it still hold?").waitFor();
  await page.locator(".quick-input-box input").fill(reason);
  await page.keyboard.press("Enter");
  await warning().waitFor({ state: "detached" });
}

scenario("the quick fix takes a reason, and discarded text is never recorded", async (page) => {
  branch();
  await confirmUnsaved(page, "a first try");
  await code.command("File: Revert File");
  await code.line(/return.net.\+/).waitFor();
  await code.closeEditors();
  assert.equal(example.run("git", "status", "--short"), "");

  await confirmUnsaved(page, "the extra cent is agreed");
  await code.command("File: Save All");
  await eventually(() => assert.match(example.read(CENTS_RECORD), /the extra cent is agreed/));
});

scenario("the tests lens runs its tests", async (page) => {
  branch({
    "tools/half.mjs": "export function half(cents) {\n  return cents / 2;\n}\n",
    "tools/it's half.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { half } from "./half.mjs";
test("halves", () => assert.equal(half(84), 42));
`,
  });
  await code.open("tools/half.mjs");
  await code.runLens("1 test", code.quickRow("Run the tests"));
  await code.quickRow("halves").waitFor();
  await screenshot("the tests of a lens");
  await code.quickRow("Run the tests").click();
  await page.locator(".terminal-wrapper", { hasText: /pass.1/ }).waitFor();
});

// The decision log, the timeline, a note's page, search and coverage.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "../support/example.mjs";
import { MARKUP, WIDGETS } from "./shop.mjs";
import { Project, go, open, shop, showAll, shows, texts } from "./site.mjs";

const project = shop();
const site = project.explore();
const entry = (page, label) =>
  page.locator(".entry", { has: page.locator(".label", { hasText: label }) });

test("opens on the log, with status, date, kind, drift and violations as separate marks", async (context) => {
  const page = await open(context, site);
  await shows(page, "h1", ["Decision log"]);
  const marks = (label) => entry(page, label).locator(".badge, time, .kind").allTextContents();
  assert.deepEqual(await marks("ADR-0001"), ["10 Jan 2024", "Superseded", "decision"]);
  assert.deepEqual(await marks("ADR-0002"), ["2 Mar 2024", "Accepted", "Needs review", "decision"]);
  assert.deepEqual(await marks("ADR-0003"), ["6 May 2025", "Accepted", "1 violation", "decision"]);
  assert.match((await marks("ADR-0006")).join(), /^added \d+ \w+ \d{4},Proposed/);
});

test("filters the log by status, state, tag and any word of a note's text", async (context) => {
  const page = await open(context, site);
  for (const [name, value, labels] of [
    ["status", "superseded", ["ADR-0001"]],
    ["state", "review", ["ADR-0004", "ADR-0002"]],
    ["state", "violated", ["ADR-0003"]],
    ["tag", "money", ["ADR-0002"]],
  ]) {
    await page.selectOption(`[name=${name}]`, value);
    await shows(page, ".entry .label", labels);
    await page.selectOption(`[name=${name}]`, "");
  }
  await page.fill("[name=q]", "ZEPPELIN");
  await shows(page, ".entry .label", ["ADR-0002"]);
  await shows(page, ".entry mark", ["zeppelin"]);
});

test("the timeline says which note superseded or amended which", async (context) => {
  const page = await open(context, `${site}#at=timeline&sort=oldest`);
  assert.deepEqual((await texts(page, ".month > h2")).slice(0, 2), [
    "January 20241 note",
    "March 20241 note",
  ]);
  await shows(page, ".event .relation", [
    "Superseded by ADR-0002 Fix the tax rate",
    "Amended by ADR-0003 Evaluate nothing",
    "Supersedes ADR-0001 Keep prices as floats",
    "Amends ADR-0002 Fix the tax rate",
  ]);
});

test("a note's whole text is rendered, and its links and mentions lead somewhere", async (context) => {
  const page = await open(context, `${site}#at=note:ADR-0002`);
  await shows(page, ".prose :is(h2, th, td, pre, strong)", [
    "Decision",
    "fixed",
    "Limits",
    "region",
    "limit",
    "north",
    "7",
    "const zeppelin = rate();",
  ]);
  await shows(page, ".fields > *", ["deciders", "finance, platform"]);
  await eventually(async () =>
    assert.equal(await page.$eval(".prose img", (it) => it.naturalWidth), 1),
  );
  assert.equal(await page.getAttribute(".prose .outside", "href"), "https://example.com/tax");
  for (const [words, title] of [
    ["rate()", "rate"],
    ["the first record", "Keep prices as floats"],
    ["ADR-3", "Evaluate nothing"],
    ["manifest", "package.json"],
  ]) {
    await page.locator(".prose").getByRole("link", { name: words }).click();
    await shows(page, "h1", [title]);
    await page.evaluate(() => history.back());
    await shows(page, "h1", ["Fix the tax rate"]);
  }
  await page.getByRole("link", { name: "the table" }).click();
  await shows(page, "h2:focus", ["Limits"]);
});

test("renders reStructuredText and AsciiDoc", async (context) => {
  const page = await open(context, `${site}#at=note:ADR-0007`);
  await shows(page, "div.prose :is(h2, strong, li li, pre)", [
    "Status",
    "Decision",
    "one",
    "inner",
    "new Ledger();",
  ]);
  assert.equal(await page.getAttribute(".prose .outside", "href"), "https://example.com/guide");
  await go(page, { at: "note:docs/decisions/0008-outage.adoc" });
  await shows(page, "div.prose :is(h2, th, td)", ["Cause", "when", "what", "noon", "down"]);
  await page.getByRole("link", { name: "the ledger" }).click();
  await shows(page, "h1", ["Keep one ledger"]);
});

test("beside a note are its code with reasons, its rules, its diff and its findings", async (context) => {
  const page = await open(context, `${site}#at=note:ADR-0002`);
  await shows(page, ".diff :is(del, ins)", ["-  return 1;", "+  return 4242;"]);
  const place = page.locator("#panel-governs .row").first().locator("b, small, .reason, .badge");
  assert.deepEqual(await place.allTextContents(), [
    "rate",
    "src/pay/tax.ts:1",
    "Anchored to src/pay/tax.ts#rate",
    "Needs review",
  ]);
  await shows(page, ".invariant .badge", ["No automatic check"]);
  await go(page, { at: "note:ADR-0003" });
  await shows(page, ".invariant .badge", ["1 violation", "Holds"]);
  await page.getByRole("link", { name: "src/pay/gateway.ts:6" }).click();
  await shows(page, ".line.marked", ['    eval("secretExpression");']);
});

test("a rule that could not read all its code is not said to hold", async (context) => {
  const other = new Project();
  other.write("src/a.ts", "export const a = 1;\n");
  other.write("src/b.elm", "module B exposing (b)\n");
  other.write(
    "docs/decisions/0001-a.md",
    "---\napplies_to: [src]\ninvariants:\n  - rule: No.\n    forbid_pattern: eval($$$)\n---\n# A\n",
  );
  const page = await open(context, `${other.explore()}#at=note:ADR-0001`);
  await shows(page, ".invariant .badge", ["Not fully checked"]);
});

test("a note with no finding has no marks, whatever has drifted in its code for other notes", async (context) => {
  const page = await open(context, `${site}#at=note:ADR-0005`);
  await showAll(page);
  assert.ok((await texts(page, "#panel-governs .row b")).includes("tax.ts"));
  assert.deepEqual(await texts(page, "main .badge:not(.status)"), []);
  await go(page, { at: "note:ADR-0005", view: "governs", path: "pay" });
  assert.equal(await page.locator(".mark.file").count(), 3);
  assert.equal(await page.locator(".mark.drifted, .mark.violated, main .badge").count(), 0);
});

test("a note that is anchored to a file that is no source shows that file", async (context) => {
  const page = await open(context, `${site}#at=note:ADR-0004`);
  await shows(page, "#panel-governs .row b", ["package.json"]);
  await page.click("#panel-governs .row");
  await shows(page, ".reader .line", ['{ "name": "shop", "devDependencies": { "yup": "3" } }']);
});

test("every result of a search can be reached", async (context) => {
  const page = await open(context, site);
  await page.fill("#search", "widget");
  await page.getByRole("option", { name: `Show all ${WIDGETS} results` }).click();
  await shows(page, ".lead", [`${WIDGETS} results`]);
  await showAll(page);
  assert.equal(new Set(await texts(page, "main .row b")).size, WIDGETS);
  await page.fill("#search", "zeppelin");
  await page.press("#search", "Enter");
  await shows(page, "h1", ["Fix the tax rate"]);
});

test("coverage says which parts have notes, and which central or often-changed code has none", async (context) => {
  const page = await open(context, `${site}#at=coverage`);
  await showAll(page);
  const { unnoted, communities } = project.json("map");
  assert.deepEqual(
    await texts(page, "#panel-central-with-no-note .row b"),
    unnoted.map((it) => it.symbol),
  );
  await shows(page, "#panel-often-changed-with-no-note .row :is(b, .aside)", [
    "release.py",
    "3 commits",
  ]);
  assert.equal(await page.locator("div.part").count(), communities.length);
  assert.match(await page.locator("div.part", { hasText: "pay" }).textContent(), /100% of 3 files/);
});

test("filters, switches and the theme survive a reload and a shared address", async (context) => {
  const page = await open(context, site);
  const ground = (of) => of.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await ground(page);
  await page.selectOption("[name=state]", "review");
  await page.fill("[name=q]", "tax");
  await page.click("#theme");
  await page.reload();
  await shows(page, ".entry .label", ["ADR-0002"]);
  assert.equal(await page.inputValue("[name=q]"), "tax");
  assert.notEqual(await ground(page), light);

  await page.getByRole("link", { name: "Map", exact: true }).click();
  await page.getByRole("button", { name: "Tests" }).click();
  await page.fill("[name=path]", "tax");
  await page.locator(".mark").first().click();
  await shows(page, "h1", ["pay"]);
  const shared = await open(context, page.url());
  assert.equal(await shared.inputValue("[name=path]"), "tax");
  assert.equal(
    await shared.getByRole("button", { name: "Tests" }).getAttribute("aria-pressed"),
    "true",
  );
  assert.equal(await shared.locator(".mark").count(), 2);
  assert.notEqual(await ground(shared), light);
});

test("an address of something that is gone says so", async (context) => {
  const page = await open(context, `${site}#at=symbol:src/old.ts%23rate`);
  await shows(page, "h1", ["Not found"]);
  assert.match(await page.textContent(".lead"), /has no src\/old\.ts#rate/);
  assert.ok((await texts(page, "main .row b")).includes("rate"));
  await go(page, { at: "note:ADR-0099" });
  assert.match(await page.textContent(".lead"), /has no ADR-0099/);
});

test("HTML, scripts and javascript: links stay text, and nothing is loaded", async (context) => {
  const page = await open(context, `${site}#at=note:ADR-0006`);
  await shows(page, "h1, .subtitle", [MARKUP, "A second title"]);
  const text = await page.textContent(".prose");
  assert.ok(text.includes("<script>window.ran = 1</script>") && text.includes("<img src=x"));
  const links = await page.locator(".prose a").evaluateAll((all) => all.map((it) => it.href));
  assert.deepEqual(links, ["https://example.com/pixel.png"]);
  assert.equal(await page.locator("main :is(img, script)").count(), 0);
  await go(page, { at: "symbol:src/pay/bill.ts#invoice" });
  assert.ok((await page.textContent(".listing")).includes(MARKUP));
  await go(page, { at: "search", q: MARKUP, status: MARKUP, path: "([" });
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test("with no source, findings stay and diffs go", async (context) => {
  const page = await open(context, `${project.explore("--no-source")}#at=note:ADR-0002`);
  assert.match(await page.textContent("#panel-findings"), /src\/pay\/tax\.ts:1/);
  assert.equal(await page.locator("details, .diff").count(), 0);
  await go(page, { at: "file:src/pay/gateway.ts", view: "source" });
  await shows(page, ".reader", ["This page was written without source code."]);
});

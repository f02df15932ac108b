// Compares the page with the commands, throughout a project.
//
// EXPLORE_PROJECT names a real project in place of the small one. Of that, a sample is compared.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Project, go, open, shop, showAll, texts } from "./site.mjs";

const real = process.env.EXPLORE_PROJECT;
const project = real ? new Project(real) : shop();
const site = project.explore();

/** Of a real project, some from all over. The small one's repeated filler adds nothing. */
function sample(all, count) {
  if (!real) return all.filter(({ path }) => !/^(static|tests|src\/(ui\/w|helpers))/.test(path));
  return all.filter((_, index) => index % Math.ceil(all.length / count) === 0);
}

/** Every symbol of the page, from a search for what all paths have. */
async function symbolsOf(page) {
  await go(page, { at: "search", q: "." });
  await showAll(page);
  const hashes = await page
    .locator("#panel-symbols .row")
    .evaluateAll((all) => all.map((it) => it.hash));
  return hashes.map((hash) => {
    const at = new URLSearchParams(hash.slice(1)).get("at");
    const address = at.slice("symbol:".length);
    return { at, address, path: address.split("#")[0] };
  });
}

const rowsOf = (page, panel) =>
  page
    .locator(`#panel-${panel} .row`)
    .evaluateAll((all) =>
      all.map((it) =>
        [...it.querySelectorAll("b, small, .reason code")]
          .map((part) => part.textContent)
          .join(" "),
      ),
    );

test("the findings are those of check", async (context) => {
  const page = await open(context, `${site}#at=findings`);
  const { findings } = project.json("check");
  const listed = async () => {
    await showAll(page);
    return page
      .locator(".finding")
      .evaluateAll((all) =>
        all.map((it) =>
          [
            it.dataset.code,
            ...[".severity", ".where"].map((part) => it.querySelector(part).textContent),
          ].join(" "),
        ),
      );
  };
  const describe = ({ code, severity, path, line }) => `${code} ${severity} ${path}:${line}`;
  assert.ok(findings.some(({ code }) => code === "needs_review"));
  assert.deepEqual(await listed(), findings.map(describe));

  const notesWith = (code) =>
    new Set(findings.filter((it) => it.code === code).map((it) => it.note));
  await go(page, { at: "log" });
  await showAll(page);
  for (const [code, state, tone] of [
    ["needs_review", "review", "drift"],
    ["violation", "violated", "violation"],
  ]) {
    assert.equal(await page.textContent(`.tile[href*="${state}"] b`), String(notesWith(code).size));
    assert.equal(await page.locator(`.entry .badge.${tone}`).count(), notesWith(code).size);
  }
  for (const { id, path } of project.json("notes").notes) {
    await go(page, { at: `note:${path}` });
    assert.deepEqual(await listed(), findings.filter((it) => it.note === id).map(describe), path);
  }
});

test("each symbol's users are those of callers, with the line of each", async (context) => {
  const page = await open(context, site);
  const seen = { callers: 0, dispatched: 0, references: 0 };
  const symbols = sample(await symbolsOf(page), 80);
  for (const { at, address } of symbols) {
    const answer = project.json("callers", address);
    await go(page, { at });
    await showAll(page);
    for (const [list, panel] of [
      ["callers", "callers"],
      ["dispatched", "called-through-a-base-method"],
      ["references", "other-uses"],
    ]) {
      const expected = answer[list].map((it) =>
        [it.symbol, `${it.path}:${it.line}`, ...(it.through ? [it.through] : [])].join(" "),
      );
      assert.deepEqual(await rowsOf(page, panel), expected, `${list} of ${address}`);
      seen[list] += expected.length;
    }
  }
  context.diagnostic(`${symbols.length} symbols: ${JSON.stringify(seen)}`);
  if (real) return;
  assert.ok(Object.values(seen).every((count) => count > 0));
  for (const name of [
    "bill.ts#total.inner",
    "tax.ts#format",
    "Ledger.java#Ledger.add",
    "gateway.ts#Cash.charge",
  ]) {
    assert.ok(
      symbols.some(({ address }) => address.endsWith(name)),
      name,
    );
  }
});

test("the notes on a symbol or file, and their reasons, are those of why", async (context) => {
  const page = await open(context, site);
  const symbols = sample(await symbolsOf(page), 20);
  const files = [...new Set(symbols.map(({ path }) => path))].map((path) => ({
    at: `file:${path}`,
    address: path,
  }));
  const letters = (text) => text.toLowerCase().replace(/[`*]/g, "");
  let links = 0;
  for (const { at, address } of [...symbols, ...files]) {
    const notes = project.json("why", address).notes.filter((it) => it.strong);
    await go(page, { at });
    await showAll(page);
    const shown = await texts(page, ".governing .row :is(b, .reason)");
    assert.deepEqual(
      shown.map(letters),
      notes.flatMap((it) => [it.title, it.reason]).map(letters),
      address,
    );
    links += notes.length;
  }
  assert.ok(links > 0);
});

test("the blast radius of each symbol and file is that of review", async (context) => {
  const page = await open(context, site);
  let dependents = 0;
  const symbols = sample(await symbolsOf(page), 20);
  const paths = new Set(symbols.map(({ path }) => path));
  const files = [...paths].map((path) => ({ at: `file:${path}`, address: path }));
  for (const { at, address } of [...symbols, ...files]) {
    const { impacted } = project.json("review", address);
    await go(page, { at, view: "blast", rows: 100_000, show: "functions,types,values,examples" });
    const keys = await page
      .locator(".mark:not(.focus)")
      .evaluateAll((all) =>
        all.map((it) => new URLSearchParams(it.getAttribute("href").slice(1)).get("at")),
      );
    const keyOf = ({ path, symbol }) =>
      symbol === "(top level)" ? `file:${path}` : `symbol:${path}#${symbol}`;
    assert.deepEqual(keys.sort(), [...new Set(impacted.map(keyOf))].sort(), address);
    dependents += impacted.length;
  }
  assert.ok(dependents > 0);
});

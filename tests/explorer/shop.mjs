// A small project with all that the explorer must get right: interfaces, overloads, nested functions,
// drift, violations, a file that is no source, and notes in several markups.

export const MARKUP = `</script><img src=x onerror="window.ran=1"> <!-- $& <b>bold</b>`;
export const TESTS_OF_ROUND = 24;
export const WIDGETS = 40;

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const numbers = (count) => Array.from({ length: count }, (_, number) => number);

const CODE = {
  "package.json": `{ "name": "shop", "devDependencies": { "zod": "3" } }\n`,
  "src/helpers/manifest.ts": `export interface PackageJson {\n  devDependencies: string[];\n}\n`,
  "src/pay/gateway.ts": `export interface Gateway {
  charge(cents: number): void;
}
export class Card implements Gateway {
  charge(cents: number) {
    eval("secretExpression");
  }
}
export class Cash implements Gateway {
  charge(cents: number) {}
}
`,
  "src/pay/tax.ts": `export function rate(): number {
  return 1;
}
export function format(value: string): string;
export function format(value: number): string;
export function format(value: unknown): string {
  return String(value);
}
export function round(value: number) {
  return value;
}
`,
  "src/pay/bill.ts": `import { Card, type Gateway } from "./gateway";
import { format, rate } from "./tax";
export function total() {
  function inner() {
    return rate();
  }
  [1].map(() => format(1));
  return inner() + rate();
}
/** ${MARKUP} */
export function invoice(gateway: Gateway) {
  gateway.charge(total());
  format("a");
  return [rate];
}
export class Paper {}
invoice(new Card());
`,
  "src/Ledger.java": `class Ledger {
  void add(int cents) {}
  int size() { return 0; }
  void add(String text) { add(1); }
  void fill() {
    add("a");
    add(2);
  }
}
`,
  "tests/tax.test.ts": `import { round } from "../src/pay/tax";\n${numbers(TESTS_OF_ROUND)
    .map((it) => `test("rounds ${it}", () => { round(${it}); });\n`)
    .join("")}`,
  "static/js/jquery.js": numbers(50)
    .map((it) => `function q${it}() {}\n`)
    .join(""),
};

// Two groups in one folder, in each of which every file uses every other.
for (const family of ["session", "plugin"]) {
  for (const own of numbers(8)) {
    const others = numbers(8).filter((it) => it !== own);
    const uses = others.map((it) => `import { f${it} } from "./${family}-${it}";\nf${it}();\n`);
    CODE[`src/helpers/${family}-${own}.ts`] = `${uses.join("")}export function f${own}() {}\n`;
  }
}
CODE["src/ui/base.ts"] = "export function paint() {}\n";
for (const it of numbers(WIDGETS)) {
  CODE[`src/ui/w${it}.ts`] =
    `import { paint } from "./base";\nexport function widget${it}() { paint(); }\n`;
}

const NOTES = {
  "0001-floats.md": "---\ndate: 2024-01-10\n---\n# Keep prices as floats\n\nFloats are simple.\n",
  "0002-tax.md": `---
date: 2024-03-02
deciders: [finance, platform]
tags: [money]
symbols: [src/pay/tax.ts#rate]
edges: {supersedes: [ADR-1]}
invariants: [The rate is whole.]
---
# Fix the tax rate

## Decision

\`rate()\` is **fixed**, unlike in [the first record](0001-floats.md). See ADR-3, the
[manifest](../../package.json), [the table](#limits) and https://example.com/tax.

## Limits

| region | limit |
| --- | ---: |
| north | 7 |

\`\`\`ts
const zeppelin = rate();
\`\`\`

![The flow](flow.png)
`,
  "0003-no-eval.md": `---
date: 2025-05-06
applies_to: [src/pay, tests]
edges: {amends: [ADR-2]}
invariants:
  - rule: Nothing is evaluated.
    severity: blocking
    forbid_pattern: eval($$$)
  - rule: Nothing is logged.
    forbid_pattern: console.log($$$)
---
# Evaluate nothing
`,
  "0004-dependencies.md":
    "---\ndate: 2025-06-01\napplies_to: [package.json]\ndrift: warning\n---\n# Keep `devDependencies` few\n",
  "0005-everything.md": "---\napplies_to: [src/**]\n---\n# Write strict code\n",
  "0006-markup.md": `---
status: proposed
title: '${MARKUP}'
---
# A second title

<script>window.ran = 1</script>

Inline <img src=x onerror="window.ran=1"> and [a script](javascript:window.ran=1),
[another](JaVaScRiPt:window.ran=1), <javascript:window.ran=1> and [data](data:text/html,x).

![remote](https://example.com/pixel.png)
`,
  "0007-ledger.rst": `Keep one ledger
===============

Status
------

Accepted

Decision
--------

We write to **one** \`\`Ledger\`\`, as the \`guide\`_ says.

* first

  * inner

.. code-block:: java

   new Ledger();

.. _guide: https://example.com/guide
`,
  "0008-outage.adoc":
    "= The outage\n:kind: incident\n\n== Cause\n\nSee xref:0007-ledger.rst[the ledger].\n\n|===\n|when |what\n\n|noon |down\n|===\n",
};

/** Writes and commits the project, then changes the code of two notes. */
export function writeShop(project) {
  for (const version of numbers(4)) {
    project.write("scripts/release.py", `VERSION = ${version}\n`);
    project.commit();
  }
  for (const [file, text] of Object.entries(CODE)) project.write(file, text);
  for (const [file, text] of Object.entries(NOTES)) project.write(`docs/decisions/${file}`, text);
  project.write("docs/decisions/flow.png", Buffer.from(PIXEL, "base64"));
  project.commit();
  project.write("src/pay/tax.ts", CODE["src/pay/tax.ts"].replace("return 1", "return 4242"));
  project.write("package.json", CODE["package.json"].replace("zod", "yup"));
  project.commit();
}

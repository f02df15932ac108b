// The documented configuration in a real Helix, driven and read through tmux.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { Example, repository } from "../support/example.mjs";
import { Terminal } from "../support/terminal.mjs";

const example = new Example();
const terminal = new Terminal(example);

/** Escape alone: followed at once by a letter, a terminal would read it as Alt. */
async function escape() {
  terminal.press("Escape");
  await terminal.shows(/ NOR /);
}

before(() => {
  const languages = readFileSync(path.join(repository, "editors/helix/languages.toml"));
  example.write("config/helix/languages.toml", languages);
  example.write("config/helix/config.toml", '[editor]\nend-of-line-diagnostics = "warning"\n');
  example.installBinary();
  terminal.start("hx", "src/payments/charge.ts:10:24");
});

after(() => {
  terminal.stop();
  return example.remove();
});

test("every language of the configuration finds the server", () => {
  const languages = readFileSync(path.join(repository, "editors/helix/languages.toml"), "utf8");
  const names = [...languages.matchAll(/^name = "(.*)"/gm)].map(([, name]) => name);
  assert.equal(names.length, 34);
  for (const name of names) {
    assert.match(example.run("hx", "--health", name), /✓.* precedent: /, name);
  }
});

test("drift is a diagnostic", () => terminal.shows(/chargeCard.*ADR-0002/));

test("a hover shows the decision", async () => {
  terminal.type(" k");
  await terminal.shows(/Every attempt to charge an order sends the same key/);
  await escape();
  await terminal.hides(/Every attempt/);
});

test("a code action confirms the note", async () => {
  terminal.type(" a");
  await terminal.shows(/Confirm/);
  terminal.type("\r");
  await terminal.hides(/chargeCard.*ADR-0002/);
  assert.match(example.run("git", "status", "--short"), /M \.precedent\/reviewed\/.*0002/);
});

test("a broken rule is an error as it is typed", async () => {
  terminal.type(":open src/money.ts:5:1\r");
  await terminal.shows(/addTax/);
  terminal.type('OparseFloat("0.5");');
  await terminal.shows(/never parsed as floats/);
  await escape();
});

test("a note's anchor leads to its code", async () => {
  terminal.type(":open docs/notes/inc-0001-double-charges.md:5:36\r");
  await terminal.shows(/charged twice/);
  terminal.type("gd");
  await terminal.shows(/NOR .*src\/payments\/charge\.ts.* 6:\d+/);
});

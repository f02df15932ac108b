// What a person at a narrow terminal sees of `check`, `review` and `confirm --interactive`.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Example, binary } from "../support/example.mjs";
import { Terminal } from "../support/terminal.mjs";

const COLUMNS = 72;
const COLOUR = "\u001b[3";

/** A shell in the example, in which a function that a note governs has changed. */
function start(context) {
  const example = new Example();
  example.run(binary, "confirm", "--all");
  const file = path.join(example.root, "src/payments/charge.ts");
  writeFileSync(file, readFileSync(file, "utf8").replace("attempt = 1", "attempt = 41"));
  example.installBinary();
  Object.assign(example.env, { HISTFILE: "", NO_COLOR: "" });
  const terminal = new Terminal(example, COLUMNS);
  terminal.start("bash", "--norc");
  context.after(() => {
    terminal.stop();
    return example.remove();
  });
  return terminal;
}

for (const command of ["check", "review"]) {
  test(`${command} fits the width, and has colour unless NO_COLOR is set`, async (context) => {
    const terminal = start(context);
    const screen = (option) => terminal.tmux("capture-pane", "-p", "-S", "-", option);
    terminal.type(`NO_COLOR=1 precedent ${command}; echo pla''in\r`);
    await terminal.shows(/plain/);
    assert.match(screen("-J"), /needs_review/);
    assert.ok(!screen("-e").includes(COLOUR));
    // -J joins what the terminal itself had to break. A path or a command is left whole.
    const lines = screen("-J").split("\n");
    const long = lines.filter(
      (it) => it.trimEnd().length > COLUMNS && !/^ *\S+ *$|vitest/.test(it),
    );
    assert.deepEqual(long, []);

    terminal.type(`precedent ${command}; echo pain''ted\r`);
    await terminal.shows(/painted/);
    assert.ok(screen("-e").includes(COLOUR));
  });
}

test("drift is confirmed after its diff is shown", async (context) => {
  const terminal = start(context);
  terminal.type("precedent confirm --interactive; precedent check\r");
  await terminal.shows(/\+.*attempt = 41[^]*\[c\] confirm/);
  terminal.type("c\r");
  await terminal.shows(/why it still holds/);
  terminal.type("only the count\r");
  await terminal.shows(/1 decision made, 0 left[^]*no findings/);
});

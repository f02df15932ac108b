// The line that the manual gives for each shell, and then the Tab key in that shell.

import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Example, repository } from "../support/example.mjs";
import { Terminal } from "../support/terminal.mjs";

const SHELLS = { bash: ["--norc"], zsh: ["--no-rcs"], fish: ["--no-config"] };
/** What is typed, and what Tab makes of it: a command, a subcommand, an option and a value. */
const COMPLETIONS = [
  ["disco", "disconnect"],
  ["export gr", "export graph"],
  ["check --str", "check --strict"],
  ["check --format sa", "check --format sarif"],
];

const manual = readFileSync(path.join(repository, "docs/configuration.md"), "utf8");

for (const [shell, options] of Object.entries(SHELLS)) {
  test(`Tab completes in ${shell}`, async (context) => {
    const example = new Example();
    const terminal = new Terminal(example);
    example.installBinary();
    example.env.HISTFILE = ""; // or bash would write it while its home is being removed
    terminal.start(shell, ...options);
    context.after(() => {
      terminal.stop();
      return example.remove();
    });
    const [line] = new RegExp(`^.*precedent completions ${shell}.*?(?= +#)`, "m").exec(manual);
    terminal.type(`${line}; echo load''ed\r`);
    await terminal.shows(/loaded/);
    for (const [typed, completed] of COMPLETIONS) {
      terminal.type(`precedent ${typed}\tend`);
      await terminal.shows(new RegExp(`precedent ${completed} end`));
      terminal.press("C-u");
    }
  });
}

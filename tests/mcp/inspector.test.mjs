// The MCP Inspector lists the tools, and calls every one.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { after, test } from "node:test";
import { Example, binary, repository } from "../support/example.mjs";

/** For each tool, its arguments and what its answer must hold. */
const CALLS = {
  review: [['targets=["addTax"]'], /whole cents/],
  check: [["budget=2000"], /needs_review/],
  symbol: [["symbol=addTax"], /orderTotal/],
  why: [["target=addTax"], /whole cents/],
  context: [["task=round the tax"], /addTax/],
  read: [["target=src/money.ts"], /function addTax/],
  map: [["budget=2000"], /src\//],
  recall: [["query=cents"], /whole cents/],
  rename: [["symbol=addTax", "new=withTax"], /withTax/],
  sql: [["query=select title from notes"], /whole cents/],
  status: [["budget=500"], /notes: 4/],
  confirm: [['notes=["ADR-2"]', "reason=still one key"], /0002/],
  record: [["action=new", "title=Ship on weekdays"], /ship-on-weekdays/],
  checkpoint: [["summary=Tax is done"], /checkpoint/i],
};

const example = new Example();
after(() => example.remove());

function inspect(...args) {
  const build = path.join(
    repository,
    "tests/node_modules/@modelcontextprotocol/inspector-cli/build",
  );
  const command = ["cli.js", "--cli", binary, "mcp", "-C", example.root, ...args];
  const options = { cwd: build, env: example.env, encoding: "utf8", stdio: "pipe" };
  return JSON.parse(execFileSync(process.execPath, command, options));
}

test("every tool is listed", () => {
  const listed = inspect("--method", "tools/list").tools.map((tool) => tool.name);
  assert.deepEqual(listed.sort(), Object.keys(CALLS).sort());
});

for (const [tool, [args, expected]] of Object.entries(CALLS)) {
  test(`${tool} answers`, () => {
    const result = inspect("--method", "tools/call", "--tool-name", tool, "--tool-arg", ...args);
    assert.ok(!result.isError, result.content[0].text);
    assert.match(result.content[0].text, expected);
  });
}

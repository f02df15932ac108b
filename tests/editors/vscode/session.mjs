// The one workbench that the tests share, and how a test begins and ends in it.

import path from "node:path";
import { after, before, test } from "node:test";
import { Example } from "../../support/example.mjs";
import { Workbench } from "./workbench.mjs";

export const RETRY = "Retry a charge under one key";
export const CENTS = "Keep money in whole cents";

export const example = new Example();
export const code = new Workbench(example);

before(async () => {
  await code.start();
  await code.status("1 to review").click();
});

after(async () => {
  await code.stop();
  await example.remove();
});

export async function screenshot(name) {
  const folder = process.env.SCREENSHOTS;
  const file = `${name.replaceAll(/\W+/g, "-")}.png`;
  if (folder) await code.page.screenshot({ path: path.join(folder, file) });
}

/** A test that starts and ends with no editor open. */
export function scenario(name, steps) {
  test(name, async () => {
    try {
      await steps(code.page);
    } finally {
      await screenshot(name);
      await code.closeEditors();
    }
  });
}

/** Throws away all changes, and commits some files on a fresh branch from main. */
export function branch(files = {}) {
  example.run("git", "checkout", "--quiet", "--force", "-B", "work", "main");
  example.run("git", "clean", "--quiet", "--force", "-d");
  commit(files);
}

export function commit(files) {
  for (const [file, text] of Object.entries(files)) example.write(`storefront/${file}`, text);
  example.commit("Work");
}

// Writes a project's page, and opens it in a browser: Chromium, or with EXPLORER_BROWSER=firefox that.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { launchChromium, launchFirefox } from "../support/chromium.mjs";
import { binary, eventually } from "../support/example.mjs";
import { writeShop } from "./shop.mjs";

export const isFirefox = process.env.EXPLORER_BROWSER === "firefox";
export const WIDE = { width: 1440, height: 900 };
export const NARROW = { width: 390, height: 844 };

const scratch = mkdtempSync(path.join(tmpdir(), "precedent-explorer-"));
const browser = await (isFirefox ? launchFirefox() : launchChromium());

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export class Project {
  constructor(root = mkdtempSync(path.join(scratch, "shop-"))) {
    this.root = root;
  }

  write(file, content) {
    const target = path.join(this.root, file);
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, content);
  }

  commit() {
    const git = (...args) => execFileSync("git", args, { cwd: this.root });
    git("-c", "init.defaultBranch=main", "init", "--quiet");
    git("add", "--all");
    git(
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.com",
      "commit",
      "--quiet",
      "--message=Work",
    );
  }

  /** What a command prints. It may have findings, but must not fail. */
  run(...args) {
    const env = { ...process.env, PRECEDENT_CACHE_DIR: path.join(scratch, "cache") };
    const options = { cwd: this.root, env, encoding: "utf8", maxBuffer: Infinity };
    const { status, stdout, stderr } = spawnSync(binary, args, options);
    assert.ok(status === 0 || status === 1, `${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  json(command, ...args) {
    return JSON.parse(this.run(command, "--json", ...args));
  }

  /** Writes the page, and gives its address. */
  explore(...options) {
    const file = path.join(mkdtempSync(path.join(scratch, "page-")), "index.html");
    this.run("explore", "--output", file, ...options);
    return pathToFileURL(file).href;
  }
}

export function shop() {
  const project = new Project();
  writeShop(project);
  return project;
}

/** Opens a page. Any error, or request for anything else, fails the test. */
export async function open(context, address, options = {}) {
  const page = await browser.newPage({ viewport: WIDE, ...options });
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    const isOwn =
      request.url().startsWith(address.split("#")[0]) || request.url().startsWith("data:");
    if (!isOwn) faults.push(request.url());
  });
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  await page.locator('main[aria-busy="false"]').waitFor();
  return page;
}

/** Goes to another view of an open page, and waits until it is drawn. */
export const go = (page, fields) =>
  page.evaluate(
    (hash) =>
      new Promise((resolve) => {
        const main = document.querySelector("main");
        const observer = new MutationObserver(() => {
          observer.disconnect();
          resolve();
        });
        observer.observe(main, { childList: true });
        if (location.hash === hash) resolve();
        location.hash = hash;
      }),
    `#${new URLSearchParams(fields)}`,
  );

export const texts = (page, selector) => page.locator(selector).allTextContents();

/** Waits until the elements have these texts. */
export const shows = (page, selector, expected) =>
  eventually(async () => assert.deepEqual(await texts(page, selector), expected), 10_000);

/** Opens every list to its end. */
export const showAll = (page) =>
  page.evaluate(() => {
    for (let more; (more = document.querySelector(".list + button.more:not([hidden])"));)
      more.click();
  });

/** The names of what the map draws, sorted. */
export const drawn = (page, selector = "") =>
  page.locator(`.mark${selector}`).evaluateAll((all) => all.map((it) => it.dataset.name).sort());

export const draws = (page, expected, selector) =>
  eventually(async () => assert.deepEqual(await drawn(page, selector), expected), 10_000);

// Measures the explorer on some projects: how long it takes to write, its size, and how long each
// kind of page takes to open in Chromium. With --screenshots it also draws each, for reading.
//
//   node bench/explorer.mjs [--screenshots FOLDER] PROJECT...
//
// It runs $PRECEDENT_BIN, and needs the packages that `tests/run explorer` installs.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { launchChromium } from "../tests/support/chromium.mjs";
import { binary } from "../tests/support/example.mjs";

const RUNS = 3;
const SCREENS = { wide: { width: 1440, height: 900 }, narrow: { width: 390, height: 844 } };
const { values, positionals } = parseArgs({
  options: { screenshots: { type: "string" } },
  allowPositionals: true,
});
const scratch = mkdtempSync(path.join(tmpdir(), "precedent-explorer-"));
const browser = await launchChromium();

/** Opens an address in a new tab, and gives the milliseconds from the start of loading until it is painted. */
async function open(address, options = {}) {
  const page = await browser.newPage({ viewport: SCREENS.wide, ...options });
  await page.addInitScript(`window.painted = new Promise((resolve) => {
    const check = () => document.querySelector('main[aria-busy="false"]')
      ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(check);
    requestAnimationFrame(check);
  })`);
  await page.goto(address);
  return { page, time: await page.evaluate("window.painted") };
}

/** The address of one page of each kind: the first note that needs review, and the first central symbol. */
async function viewsOf(site) {
  const firstLink = async (hash, selector) => {
    const { page } = await open(site + hash);
    const links = await page.locator(selector).evaluateAll((all) => all.map((it) => it.hash));
    await page.close();
    return links[0];
  };
  const note =
    (await firstLink("#at=log&state=review", ".entry h2 a")) ??
    (await firstLink("#at=log", ".entry h2 a"));
  const symbol = await firstLink("#at=coverage", "#panel-central-with-no-note .row");
  return { start: "#", note, map: "#at=map", symbol };
}

async function medianTime(address) {
  const times = [];
  while (times.length < RUNS) {
    const { page, time } = await open(address);
    times.push(time);
    await page.close();
  }
  return Math.round(times.sort((a, b) => a - b)[RUNS >> 1]);
}

async function drawAll(site, views, name) {
  for (const [screen, viewport] of Object.entries(SCREENS)) {
    for (const [view, hash] of Object.entries(views).filter(([, hash]) => hash)) {
      const { page } = await open(site + hash, { viewport });
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({
          path: path.join(values.screenshots, `${name}-${view}-${screen}-${colorScheme}.png`),
        });
      }
      await page.close();
    }
  }
}

console.log(
  "| project | write, s | MB | start, ms | a note | the map | a symbol |\n|" + " --- |".repeat(7),
);
for (const project of positionals) {
  const [name, file] = [path.basename(path.resolve(project)), path.join(scratch, "index.html")];
  execFileSync(binary, ["-C", project, "index"]);
  const started = performance.now();
  execFileSync(binary, ["-C", project, "explore", "--output", file]);
  const cells = [
    name,
    ((performance.now() - started) / 1000).toFixed(1),
    (statSync(file).size / 1e6).toFixed(1),
  ];
  const site = pathToFileURL(file).href;
  const views = await viewsOf(site);
  for (const hash of Object.values(views)) cells.push(hash ? await medianTime(site + hash) : "");
  console.log(`| ${cells.join(" | ")} |`);
  const others = { timeline: "#at=timeline", findings: "#at=findings", coverage: "#at=coverage" };
  if (values.screenshots) await drawAll(site, { ...views, ...others }, name);
}
await browser.close();
rmSync(scratch, { recursive: true });

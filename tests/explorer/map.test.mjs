// The map: its names, captions, filters, and its use on a phone and by keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { eventually } from "../support/example.mjs";
import { TESTS_OF_ROUND, WIDGETS } from "./shop.mjs";
import { NARROW, Project, WIDE, drawn, draws, go, isFirefox, open, shop, shows } from "./site.mjs";

const project = shop();
const site = project.explore();

/** One of each kind of page. */
const VIEWS = [
  { at: "log" },
  { at: "timeline" },
  { at: "findings" },
  { at: "coverage" },
  { at: "note:ADR-0002" },
  { at: "note:ADR-0003" },
  { at: "search", q: "rate" },
  { at: "gone" },
  { at: "map" },
  { at: "file:src/pay/gateway.ts", view: "source", line: 6 },
  { at: "symbol:src/pay/tax.ts#rate" },
];

const camera = (page) =>
  page.$eval("#scene", (scene) => {
    const { a: zoom, e: x, f: y } = scene.getCTM();
    return { zoom, x, y };
  });

test("drills from parts to a file and a symbol, and goes back and forward", async (context) => {
  const page = await open(context, `${site}#at=map`);
  for (const name of ["pay", "bill.ts", "total"]) {
    await page.locator(`.mark[data-name="${name}"]`).click();
    await shows(page, "h1", [name]);
  }
  assert.deepEqual(await drawn(page), ["format", "invoice", "rate", "total"]);
  assert.deepEqual(await drawn(page, ".drifted"), ["rate"]);
  assert.match(await page.textContent(".listing"), /return inner\(\)/);
  await page.evaluate(() => history.back());
  await shows(page, "h1", ["bill.ts"]);
  await page.evaluate(() => history.forward());
  await shows(page, "h1", ["total"]);
});

test("parts have distinct names, those of precedent map, and no label covers another", async (context) => {
  const page = await open(context, `${site}#at=map`);
  const names = ["helpers/plugin", "helpers/session", "pay", "ui"];
  assert.deepEqual(await drawn(page), names);
  assert.deepEqual(
    project
      .json("map")
      .communities.map((it) => it.name.split(":")[0])
      .sort(),
    names,
  );
  for (const at of ["map", "part:ui"]) {
    await go(page, { at });
    const boxes = await page
      .locator("#scene text")
      .evaluateAll((all) =>
        all
          .filter((it) => it.textContent && getComputedStyle(it).visibility === "visible")
          .map((it) => ({ text: it.textContent, ...it.getBoundingClientRect().toJSON() })),
      );
    // A line's box is higher than its letters, and has the width of their halo too.
    const overlap = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 7;
    assert.ok(boxes.some(({ text }) => text.includes("◆")));
    assert.deepEqual(
      boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b))),
      [],
    );
  }
});

test("captions count what the filters hide", async (context) => {
  const page = await open(context, `${site}#at=symbol:src/pay/tax.ts%23round`);
  await shows(page, "#caption", [
    `Used by ${TESTS_OF_ROUND} · uses 0 · ${TESTS_OF_ROUND} hidden by the filters`,
  ]);
  await page.click("#caption a");
  await shows(page, "#caption", [`Used by ${TESTS_OF_ROUND} · uses 0`]);
  await go(page, { at: "note:ADR-0003", view: "governs" });
  await shows(page, "#caption", ["Governs 4 places · 1 hidden by the filters"]);
  await shows(page, "#panel-governs h2 span", ["4"]);
});

test("filters by kind, by path and by glob", async (context) => {
  const page = await open(context, `${site}#at=file:src/pay/bill.ts`);
  await page.getByRole("button", { name: "Functions" }).click();
  await draws(page, ["Paper"], ".symbol");
  await go(page, { at: "part:pay" });
  for (const [pattern, files] of [
    ["pay/", ["bill.ts", "gateway.ts", "tax.ts"]],
    ["**/t*.ts", ["tax.ts"]],
    ["([", []],
  ]) {
    await page.fill("[name=path]", pattern);
    await draws(page, files);
  }
});

test("a long column starts short, and can be drawn to its end", async (context) => {
  const page = await open(context, `${site}#at=symbol:src/ui/base.ts%23paint&view=blast`);
  assert.equal((await drawn(page)).length, 12);
  await page.locator("text.more").click();
  await eventually(async () => assert.equal((await drawn(page)).length, WIDGETS + 1), 10_000);
});

test("a project with no notes opens on its map, and one with no code on its log", async (context) => {
  for (const [file, text, title] of [
    ["a.py", "def a(): pass\n", /^Map of/],
    ["docs/decisions/0001-a.md", "# A\n", /^Decision log$/],
  ]) {
    const other = new Project();
    other.write(file, text);
    const page = await open(context, other.explore());
    assert.match(await page.textContent("h1"), title);
    for (const at of ["timeline", "findings", "coverage", "map"]) await go(page, { at });
  }
});

test("at 390 px every page fits, text can be read, and buttons zoom", async (context) => {
  const page = await open(context, site, { viewport: NARROW });
  for (const view of VIEWS) {
    await go(page, view);
    const { width, smallest } = await page.evaluate(() => {
      const worded = [...document.querySelectorAll("main :not(title)")].filter((it) =>
        [...it.childNodes].some((node) => node instanceof Text && node.data.trim()),
      );
      const sizeOf = (it) =>
        parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM?.().a ?? 1);
      return {
        width: document.documentElement.scrollWidth,
        smallest: Math.min(...worded.map(sizeOf)),
      };
    });
    assert.ok(
      width <= NARROW.width && smallest >= 10,
      `${view.at}: ${width} px wide, text of ${smallest} px`,
    );
  }
  const { zoom } = await camera(page);
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await camera(page)).zoom > zoom * 1.2);
  await page.fill("#search", "widget");
  await page.locator("#results .all").waitFor();
  const { x, width } = await page.locator("#results").boundingBox();
  assert.ok(x >= 0 && x + width <= NARROW.width);
});

test(
  "two fingers zoom",
  { skip: isFirefox && "only Chromium's protocol can send touches" },
  async (context) => {
    const page = await open(context, `${site}#at=map`, {
      viewport: NARROW,
      hasTouch: true,
      isMobile: true,
    });
    const [{ zoom }, box] = [await camera(page), await page.locator("#canvas").boundingBox()];
    const session = await page.context().newCDPSession(page);
    const touch = (type, spread) => {
      const touchPoints = spread
        ? [-1, 1].map((side, id) => ({ id, x: 195 + side * spread, y: box.y + 30 }))
        : [];
      return session.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
    await touch("touchStart", 30);
    for (const spread of [50, 70, 90]) await touch("touchMove", spread);
    await touch("touchEnd");
    await eventually(
      async () => assert.ok(Math.abs((await camera(page)).zoom / zoom - 3) < 0.1),
      10_000,
    );
  },
);

test("by keyboard, a link skips the map, arrows pan, and the view follows the focus", async (context) => {
  const page = await open(context, `${site}#at=symbol:src/ui/base.ts%23paint&rows=100`);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement.id), "inspector");

  await page.focus("#canvas");
  const before = await camera(page);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowDown");
  const moved = await camera(page);
  assert.ok(moved.x < before.x && moved.y < before.y);
  await page.keyboard.press("+");
  assert.ok((await camera(page)).zoom > before.zoom);

  for (let presses = 0; presses <= WIDGETS; presses += 1) {
    await page.keyboard.press("Tab");
    const isInView = await page.evaluate(() => {
      const [mark, view] = [".mark:focus", "#canvas"].map((it) =>
        document.querySelector(it).getBoundingClientRect(),
      );
      return (
        mark.top >= view.top &&
        mark.bottom <= view.bottom &&
        mark.left >= view.left &&
        mark.right <= view.right
      );
    });
    assert.ok(isInView, `after ${presses} presses`);
  }
});

test("axe finds nothing on any page: light and wide, dark and narrow", async (context) => {
  for (const [theme, viewport] of [
    ["light", WIDE],
    ["dark", NARROW],
  ]) {
    const page = await open(context, site, { viewport });
    await page.evaluate(axe.source);
    const faults = () =>
      page.evaluate(async () =>
        (await window.axe.run()).violations.flatMap(({ id, nodes }) =>
          nodes.map((it) => `${id}: ${it.target}`),
        ),
      );
    for (const view of VIEWS) {
      await go(page, { ...view, theme });
      assert.deepEqual(await faults(), [], `${view.at}, ${theme}`);
    }
    await page.fill("#search", "rate");
    await page.locator("#results .all").waitFor();
    assert.deepEqual(await faults(), [], `results, ${theme}`);
  }
});

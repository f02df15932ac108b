// Draws a scene as SVG, and lets the reader pan, zoom and trace links.

import { byId, clipEnd, clipStart, html, svg } from "./dom.js";
import { notesOn, tally } from "./model.js";
import { CARD } from "./scenes.js";
import { address, filters, passes } from "./state.js";

/** @import { Item } from "./model.js" */
/** @import { Heading, Link, Mark, Scene } from "./scenes.js" */

const canvas = byId("canvas");
const stage = byId("scene");
const camera = { x: 0, y: 0, zoom: 1 };
const PILLS_PER_MARK = 2;
const LETTER_WIDTH = 6.2;

/** @type {{mark: Mark, element: SVGElement}[]} */
let drawnMarks = [];
/** @type {{link: Link, element: SVGElement}[]} */
let drawnLinks = [];
/** @type {Heading[]} */
let drawnHeadings = [];

/** @type {(item: Item, ...more: (string | false | undefined)[]) => string} */
export const classesOf = (item, ...more) =>
  [item.type, item.test && "test", item.drifted && "drifted", ...more].filter(Boolean).join(" ");

/** One letter for what an item is. @param {Item} item */
export const glyphOf = (item) =>
  ({ root: "", community: "●", file: "≡", note: "◆", symbol: item.kind[0].toUpperCase() })[
    item.type
  ];

/** A row of note labels that ends at, or is centred on, the origin. @type {(notes: [Item, boolean][], centred: boolean) => SVGElement} */
function drawPills(notes, centred) {
  const shown = notes
    .sort((a, b) => Number(b[1]) - Number(a[1]))
    .slice(0, centred ? 1 : PILLS_PER_MARK);
  let x = 0;
  const pills = shown.map(([note, drifted], index) => {
    const rest =
      index === shown.length - 1 && notes.length > shown.length
        ? ` +${notes.length - shown.length}`
        : "";
    const text = `${drifted ? "▲" : "◆"} ${clipEnd(note.name, 12)}${rest}`;
    const width = text.length * 5.6 + 14;
    const pill = svg("a", { href: address(note), class: drifted ? "pill drifted" : "pill" }, [
      svg("title", {}, [drifted ? `${note.detail} (needs review)` : note.detail]),
      svg("rect", { x, y: -8, width, height: 16, rx: 8 }),
      svg("text", { x: x + width / 2, y: 3.5 }, [text]),
    ]);
    x += width + 3;
    return pill;
  });
  return svg("g", { transform: `translate(${centred ? -x / 2 : -x} 0)` }, pills);
}

/** @param {Mark} mark */
function drawCard({ item }) {
  const [left, top] = [-CARD.width / 2, -CARD.height / 2];
  const clip = item.type === "note" ? clipEnd : clipStart;
  return [
    svg("rect", { class: "body", x: left, y: top, ...CARD, rx: 9 }),
    svg("rect", { class: "tile", x: left + 9, y: -11, width: 22, height: 22, rx: 6 }),
    svg("text", { class: "glyph", x: left + 20, y: 4 }, [glyphOf(item)]),
    svg("text", { class: "name", x: left + 39, y: item.detail ? -2 : 4 }, [
      clipEnd(
        item.type === "symbol" && item.name.length > 27
          ? item.name.replace(/^.*\./, "…")
          : item.name,
        27,
      ),
    ]),
    svg("text", { class: "detail", x: left + 39, y: 12 }, [clip(item.detail, 34)]),
  ];
}

/** A disc; a community's holds a miniature of its files. @param {Mark} mark */
function drawBubble({ item, r }) {
  const parts =
    item.type === "community" ? item.children.filter((file) => !file.aside && passes(file)) : [];
  const circles = parts.map((file) => file.data.circle);
  const reach = circles.reduce((most, { x, y, r }) => Math.max(most, Math.hypot(x, y) + r), 120);
  const dots = parts.map(({ data: { circle }, drifted }) =>
    svg("circle", {
      cx: circle.x,
      cy: circle.y,
      r: circle.r * 1.25,
      class: drifted ? "dot drifted" : "dot",
    }),
  );
  return [
    svg("circle", { class: "body", r }),
    svg("g", { transform: `scale(${(0.84 * r) / reach})` }, dots),
  ];
}

/** A community's name has a folder, then its main files. @param {Item} item */
const labelLines = (item) =>
  item.name
    .split(": ")
    .map((line) => clipEnd(line.length > 24 ? line.replace(/, [^,]*$/, "") : line, 30));

/** @type {(mark: Mark, everywhere: Set<Item>) => SVGElement[]} */
function drawMark(mark, everywhere) {
  const { item, x, y, r, card } = mark;
  const notes = [...notesOn(item)].filter(
    ([note, drifted]) => passes(note) && (drifted || !everywhere.has(note)),
  );
  const attributes = {
    class: classesOf(item, "mark", card ? "card" : "bubble", mark.focus && "focus"),
    style: `--hue:${mark.hue}`,
    transform: `translate(${x} ${y})`,
  };
  const title = svg("title", {}, [`${item.name}\n${item.detail}`]);
  const body = svg("a", { href: address(item), "aria-label": item.name }, [
    title,
    ...(card ? drawCard(mark) : drawBubble(mark)),
  ]);
  /** @type {(dx: number, dy: number, child: SVGElement) => SVGElement} */
  const pinned = (dx, dy, child) =>
    svg("g", { transform: `translate(${dx} ${dy})` }, [
      svg("g", { class: card ? "" : "upright" }, [child]),
    ]);
  const lines = labelLines(item).map((line, row) =>
    svg("tspan", { x: 0, y: 14 + row * 14 }, [line]),
  );
  const above = card
    ? [pinned(CARD.width / 2 - 6, -CARD.height / 2, drawPills(notes, false))]
    : [pinned(0, r, svg("text", { class: "label" }, lines)), pinned(0, -r, drawPills(notes, true))];
  return [svg("g", attributes, [body]), svg("g", attributes, above)];
}

/** @type {(from: Mark, to: Mark) => string} */
function route(from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  if (from.card) {
    const side = Math.sign(dx);
    const [start, end] = [from.x + (side * CARD.width) / 2, to.x - (side * CARD.width) / 2];
    const middle = (start + end) / 2;
    const head = `m${-6 * side} -3.5l${6 * side} 3.5l${-6 * side} 3.5`;
    return `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}${head}`;
  }
  return `M${from.x} ${from.y}q${dx / 2 - dy / 7} ${dy / 2 + dx / 7} ${dx} ${dy}`;
}

/** Notes on most of the marks are named once, above the scene. @param {Mark[]} marks */
function notesEverywhere(marks) {
  const all = filters.kinds.has("notes")
    ? marks.flatMap(({ item }) => [...notesOn(item).keys()])
    : [];
  const most = Math.max(3, marks.length / 2);
  return new Set([...tally(all)].filter(([, count]) => count > most).map(([note]) => note));
}

/** @type {(scene: Scene, longerAddress: string) => void} */
export function draw({ marks, links, headings }, longerAddress) {
  const everywhere = notesEverywhere(marks);
  const chips = [...everywhere].map((note) =>
    html("a", { href: address(note), title: note.detail }, [`◆ ${note.name}`]),
  );
  byId("everywhere").replaceChildren(...(chips.length ? ["Over most of this view", ...chips] : []));

  const heaviest = links.reduce((most, { weight }) => Math.max(most, weight), 4);
  // An item can stand in two columns.
  const byItem = Map.groupBy(marks, (mark) => mark.item);
  const marksOf = (/** @type {Item} */ item) => byItem.get(item) ?? [];
  drawnLinks = links.map((link) => {
    const [from, to] = [marksOf(link.from)[0], marksOf(link.to).at(-1) ?? marks[0]];
    const style = `--hue:${from.hue};--weight:${Math.sqrt(link.weight / heaviest)}`;
    return {
      link,
      element: svg("path", { class: from.card ? "link wire" : "link", d: route(from, to), style }),
    };
  });
  const layers = marks.map((mark) => drawMark(mark, everywhere));
  drawnMarks = marks.flatMap((mark, index) => layers[index].map((element) => ({ mark, element })));
  for (const { mark, element } of drawnMarks) {
    for (const type of ["pointerenter", "focusin"])
      element.addEventListener(type, () => trace(mark.item));
    for (const type of ["pointerleave", "focusout"])
      element.addEventListener(type, () => trace(undefined));
  }
  drawnHeadings = headings;
  const titles = headings.map(({ text, x, y, more }) => {
    const element = svg("text", { class: more ? "more" : "heading", x, y }, [text]);
    return more ? svg("a", { href: longerAddress }, [element]) : element;
  });
  stage.replaceChildren(
    svg(
      "g",
      {},
      drawnLinks.map(({ element }) => element),
    ),
    svg(
      "g",
      {},
      layers.map(([body]) => body),
    ),
    svg(
      "g",
      {},
      layers.map(([, above]) => above),
    ),
    svg("g", {}, titles),
  );
  trace(undefined);
  fit();
}

/** Lights an item's links and neighbours, and dims the rest. @param {Item | undefined} item */
function trace(item) {
  const near = new Set([item]);
  for (const { link, element } of drawnLinks) {
    const lit = element.classList.toggle("lit", link.from === item || link.to === item);
    if (lit) near.add(link.from).add(link.to);
  }
  for (const { mark, element } of drawnMarks) element.classList.toggle("lit", near.has(mark.item));
  stage.classList.toggle("tracing", item !== undefined);
}

/** Shortens, or else hides, each label that would cover a more central one. */
function thinLabels() {
  /** @type {{x: number, y: number, half: number, height: number}[]} */
  const placed = [];
  /** @type {(mark: Mark, lines: string[]) => boolean} */
  const place = (mark, lines) => {
    const [x, y] = [mark.x * camera.zoom, (mark.y + mark.r) * camera.zoom];
    const half = (Math.max(...lines.map((line) => line.length)) * LETTER_WIDTH) / 2;
    const height = lines.length * 14;
    const free = placed.every(
      (other) =>
        Math.abs(other.x - x) > other.half + half ||
        y > other.y + other.height ||
        other.y > y + height,
    );
    if (free) placed.push({ x, y, half, height });
    return free;
  };
  for (const { mark, element } of drawnMarks) {
    if (!element.querySelector(".label")) continue;
    const lines = labelLines(mark.item);
    const short = element.classList.toggle("short", !place(mark, lines));
    element.classList.toggle("crowded", short && !place(mark, lines.slice(0, 1)));
  }
}

function moveCamera() {
  stage.setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.zoom})`);
}

let settling = 0;

/** Labels are resized once a zoom pauses, which keeps the zoom itself cheap. */
function settleLabels() {
  stage.style.setProperty("--upright", String(1 / camera.zoom));
  thinLabels();
}

export function fit() {
  const { width, height } = canvas.getBoundingClientRect();
  const cards = drawnMarks.some(({ mark }) => mark.card);
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y, r } of [
    ...drawnMarks.map(({ mark }) => mark),
    ...drawnHeadings.map((h) => ({ ...h, r: 0 })),
  ]) {
    const [across, down] = cards ? [CARD.width / 2, CARD.height / 2] : [r, r];
    box.left = Math.min(box.left, x - across);
    box.right = Math.max(box.right, x + across);
    box.top = Math.min(box.top, y - down);
    box.bottom = Math.max(box.bottom, y + down);
  }
  if (drawnMarks.length === 0) return;
  const [marginX, marginY] = cards ? [24, 8] : [80, 40];
  const [wide, tall] = [
    (width - 2 * marginX) / (box.right - box.left),
    (height - 2 * marginY) / (box.bottom - box.top),
  ];
  // A long column stays legible and starts at its top.
  camera.zoom = cards ? Math.min(1.15, wide, Math.max(tall, 0.8)) : Math.min(2.2, wide, tall);
  camera.x = width / 2 - ((box.left + box.right) / 2) * camera.zoom;
  camera.y = Math.max(
    height / 2 - ((box.top + box.bottom) / 2) * camera.zoom,
    marginY - box.top * camera.zoom,
  );
  moveCamera();
  settleLabels();
}

/** @param {WheelEvent} event */
function zoomAt(event) {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  const [x, y] = [event.clientX - left, event.clientY - top];
  const zoom = Math.min(
    8,
    Math.max(0.05, camera.zoom * Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500))),
  );
  const factor = zoom / camera.zoom;
  Object.assign(camera, { zoom, x: x - (x - camera.x) * factor, y: y - (y - camera.y) * factor });
  moveCamera();
  clearTimeout(settling);
  settling = window.setTimeout(settleLabels, 120);
}

/** @param {PointerEvent} down */
function startPan(down) {
  const origin = { ...camera };
  const done = new AbortController();
  /** @param {PointerEvent} move */
  const pan = (move) => {
    const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
    // Capturing only after a real drag leaves clicks to the links.
    if (Math.hypot(dx, dy) > 4) canvas.setPointerCapture(down.pointerId);
    Object.assign(camera, { x: origin.x + dx, y: origin.y + dy });
    moveCamera();
  };
  window.addEventListener("pointermove", pan, { signal: done.signal });
  for (const type of ["pointerup", "pointercancel"])
    window.addEventListener(type, () => done.abort(), { signal: done.signal });
}

canvas.addEventListener("wheel", zoomAt, { passive: false });
canvas.addEventListener("pointerdown", startPan);
canvas.addEventListener("dragstart", (event) => event.preventDefault());
window.addEventListener("resize", fit);

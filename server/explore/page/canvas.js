// Draws a scene as SVG, keeps its labels apart, and traces an item's links.

import { camera, canvas, frame, stage } from "./camera.js";
import { reasonsFor } from "./code.js";
import { clipEnd, clipStart, counted, svg } from "./dom.js";
import { fileOf, findingsOf, isDrift, isViolation, notes, notesOnFiles } from "./model.js";
import { ownFindingsAt } from "./note.js";
import { CARD, ROWS } from "./scenes.js";
import { KINDS, address, amended, chosen, mapFilter } from "./state.js";
import { glyphOf } from "./widgets.js";

/** @import { Finding } from "./data.js" */
/** @import { Item } from "./model.js" */
/** @import { Heading, Link, Mark, Scene } from "./scenes.js" */

const MORE_ROWS = 100;
const LINE_HEIGHT = 15;
/** Below this, the text of a card is too small to read. */
const READABLE_ZOOM = 0.92;
/** Below this, bubbles lie too close for their names; below the next, for their second lines too. */
const BUBBLE_ZOOM = { least: 0.36, detailed: 0.62 };

/** @type {{mark: Mark, body: SVGElement, label?: SVGElement, widths?: number[]}[]} */
let drawnMarks = [];
/** @type {{link: Link, element: SVGElement}[]} */
let drawnLinks = [];
/** @type {Heading[]} */
let drawnHeadings = [];

/** @type {(findings: Finding[]) => string} */
const toneOf = (findings) =>
  findings.some(isViolation) ? "violated" : findings.some(isDrift) ? "drifted" : "";

/** How many notes govern an item. @param {Item} item */
function noteCount(item) {
  if (item.type === "community")
    return notesOnFiles(item.children.filter((file) => !file.aside)).length;
  if (item.type === "file") return fileOf(item).record.notes.length;
  return item.type === "symbol" ? reasonsFor(item).filter((it) => !it.indirect).length : 0;
}

/** @type {(item: Item, count: string) => SVGElement[]} */
function drawCard(item, count) {
  const [left, top] = [-CARD.width / 2, -CARD.height / 2];
  const room = 27 - (count ? count.length + 1 : 0);
  const name =
    item.type === "symbol" && item.name.length > room ? item.name.replace(/^.*\./, "…") : item.name;
  const clip = item.path && item.type !== "note" ? clipStart : clipEnd;
  return [
    svg("rect", { class: "body", x: left, y: top, ...CARD, rx: 9 }),
    svg("rect", { class: "tile", x: left + 9, y: -11, width: 22, height: 22, rx: 6 }),
    svg("text", { class: "glyph", x: left + 20, y: 4 }, [glyphOf(item)]),
    svg("text", { class: "name", x: left + 39, y: item.detail ? -3 : 4 }, [clipEnd(name, room)]),
    svg("text", { class: "detail", x: left + 39, y: 13 }, [clip(item.detail, 32)]),
    svg("text", { class: "count", x: -left - 9, y: -3 }, [count]),
  ];
}

/** A disc; a part's holds a miniature of its files. @type {(mark: Mark) => SVGElement[]} */
function drawBubble({ item, r }) {
  const inner =
    item.type === "community"
      ? item.children.filter((file) => !file.aside).filter(mapFilter())
      : [];
  const circles = inner.flatMap((file) => (file.circle ? [{ ...file.circle, file }] : []));
  const reach = circles.reduce((most, { x, y, r }) => Math.max(most, Math.hypot(x, y) + r), 120);
  const dots = circles.map(({ x, y, r, file }) =>
    svg("circle", { cx: x, cy: y, r: r * 1.25, class: `dot ${toneOf(findingsOf(file))}` }),
  );
  return [
    svg("circle", { class: "body", r }),
    svg("g", { transform: `scale(${(0.84 * r) / reach})` }, dots),
  ];
}

/** The number of notes is a part of the label, so it can cover no name. @type {(mark: Mark, count: string) => SVGElement} */
function drawLabel({ item, x, y, r }, count) {
  const detail = item.type === "community" ? item.detail.split(", ", 2).join(", ") : "";
  return svg(
    "g",
    { class: `caption ${item.type}`, transform: `translate(${x} ${y + r})`, "aria-hidden": "true" },
    [
      svg("text", { class: "first", y: LINE_HEIGHT }, [
        clipStart(item.name, 30),
        svg("tspan", { class: "count" }, [count && ` ${count}`]),
      ]),
      svg("text", { class: "second", y: 2 * LINE_HEIGHT - 1 }, [clipEnd(detail, 26)]),
    ],
  );
}

/** Around a note, code is marked by that note's findings alone. @type {(mark: Mark, subject: Item) => typeof drawnMarks[number]} */
function drawMark(mark, subject) {
  const { item, x, y, card } = mark;
  const isOfNote = subject.type === "note" && item.type !== "note";
  const symbol = item.type === "symbol" ? item.name : undefined;
  const tone = toneOf(
    isOfNote ? ownFindingsAt(notes[subject.index], item.path, symbol) : findingsOf(item),
  );
  const governing = isOfNote ? 0 : noteCount(item);
  const count = governing > 0 ? `◆${governing}` : "";
  const remarks = [
    governing > 0 && counted(governing, "note"),
    tone && (tone === "drifted" ? "needs review" : "has violations"),
  ];
  const attributes = {
    href: address(item.key),
    "data-name": item.name,
    class: [
      item.type,
      "mark",
      card ? "card" : "bubble",
      item.test && "test",
      mark.focus && "focus",
      tone,
    ]
      .filter(Boolean)
      .join(" "),
    style: `--hue:${mark.hue}`,
    transform: `translate(${x} ${y})`,
  };
  const title = svg("title", {}, [[item.name, item.detail, ...remarks].filter(Boolean).join("\n")]);
  const body = svg("a", attributes, [title, ...(card ? drawCard(item, count) : drawBubble(mark))]);
  return { mark, body, label: card ? undefined : drawLabel(mark, count) };
}

/** @type {(from: Mark, to: Mark) => string} */
function route(from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  if (!from.card) return `M${from.x} ${from.y}q${dx / 2 - dy / 7} ${dy / 2 + dx / 7} ${dx} ${dy}`;
  const [start, end] = [from.x + CARD.width / 2, to.x - CARD.width / 2];
  const middle = (start + end) / 2;
  return `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}m-6 -3.5l6 3.5l-6 3.5`;
}

/** The present view with no filter. */
export const unfilteredAddress = () => amended({ show: KINDS.join(","), path: "" });

/** @param {Heading} heading */
function drawHeading({ text, x, y, role }) {
  const element = svg("text", { class: role ? "more" : "heading", x, y }, [text]);
  const rows = (Number(chosen("rows")) || ROWS) + MORE_ROWS;
  return role
    ? svg("a", { href: role === "more" ? amended({ rows }) : unfilteredAddress() }, [element])
    : element;
}

/** @type {(scene: Scene, subject: Item) => void} */
export function draw({ marks, links, headings }, subject) {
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
  drawnMarks = marks.map((mark) => drawMark(mark, subject));
  drawnHeadings = headings;
  for (const { mark, body } of drawnMarks) {
    for (const type of ["pointerenter", "focus"])
      body.addEventListener(type, () => trace(mark.item));
    for (const type of ["pointerleave", "blur"])
      body.addEventListener(type, () => trace(undefined));
  }
  const layers = [
    drawnLinks.map(({ element }) => element),
    drawnMarks.map(({ body }) => body),
    drawnMarks.map(({ label }) => label),
    headings.map(drawHeading),
  ];
  stage.replaceChildren(...layers.map((layer) => svg("g", {}, layer)));
  trace(undefined);
}

/** Lights an item's links and neighbours, and dims the rest. @param {Item | undefined} item */
function trace(item) {
  const near = new Set([item]);
  for (const { link, element } of drawnLinks) {
    const lit = element.classList.toggle("lit", link.from === item || link.to === item);
    if (lit) near.add(link.from).add(link.to);
  }
  for (const { mark, body, label } of drawnMarks) {
    for (const element of [body, label]) element?.classList.toggle("lit", near.has(mark.item));
    label?.classList.toggle("pointed", mark.item === item);
  }
  stage.classList.toggle("tracing", item !== undefined);
}

/** Gives room to as many names as fit, the most central first, and then to their second lines. */
function thinLabels() {
  /** @type {{x: number, y: number, half: number}[]} */
  const placed = [];
  // Files lie closer than parts do, so from afar their names keep further apart.
  const gap = drawnMarks[0]?.mark.item.type === "file" && camera.zoom < 1 ? 16 : 0;
  const labelled = drawnMarks.filter(({ label }) => label);
  for (const drawn of labelled) {
    drawn.widths ??= [...(drawn.label?.querySelectorAll("text") ?? [])].map((it) =>
      it.getComputedTextLength(),
    );
  }
  /** @type {(drawn: typeof drawnMarks[number], row: number) => boolean} */
  const place = ({ mark, widths = [] }, row) => {
    const line = {
      x: mark.x * camera.zoom,
      y: (mark.y + mark.r) * camera.zoom + row * (LINE_HEIGHT + 1),
      half: widths[row] / 2 + 3,
    };
    const isFree = placed.every(
      ({ x, y, half }) =>
        Math.abs(x - line.x) > half + line.half + gap || Math.abs(y - line.y) > LINE_HEIGHT + gap,
    );
    if (isFree) placed.push(line);
    return isFree;
  };
  const named = labelled.filter(
    (drawn) => !drawn.label?.classList.toggle("crowded", !place(drawn, 0)),
  );
  for (const drawn of named)
    drawn.label?.classList.toggle(
      "short",
      camera.zoom < BUBBLE_ZOOM.detailed || !drawn.widths?.[1] || !place(drawn, 1),
    );
}

/** Shows the scene: all of it, or as much as can be read. @param {"whole" | "readable"} extent */
export function fit(extent) {
  if (drawnMarks.length + drawnHeadings.length === 0) return;
  const marks = drawnMarks.map(({ mark }) => mark);
  const areCards = marks.every((mark) => mark.card);
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y, r } of [...marks, ...drawnHeadings.map((it) => ({ ...it, r: 0 }))]) {
    const [across, down] = areCards ? [CARD.width / 2, CARD.height / 2] : [r + 30, r];
    Object.assign(box, {
      left: Math.min(box.left, x - across),
      right: Math.max(box.right, x + across),
      top: Math.min(box.top, y - down),
      bottom: Math.max(box.bottom, y + down),
    });
  }
  const least = extent === "whole" ? undefined : areCards ? READABLE_ZOOM : BUBBLE_ZOOM.least;
  const centre = marks.find((mark) => mark.focus) ?? {
    x: (box.left + box.right) / 2,
    y: areCards ? box.top : 0,
  };
  frame(box, { margin: areCards ? 16 : 38, least, most: areCards ? 1.1 : 2.2, centre });
}

canvas.addEventListener("zoomed", thinLabels);

// The map's frame, which the reader moves by mouse, touch, buttons and keys.

import { svg } from "./dom.js";

/** @typedef {{left: number, right: number, top: number, bottom: number}} Box */

const ZOOM = { least: 0.05, most: 8, step: 1.4 };
const KEY_STEP = 80;
/** How far from the edge a mark is put when the focus brings it into view. */
const EDGE = 28;
/** A press that moves less than this is a click. */
const DRAG_DISTANCE = 4;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": 1, "=": 1, "-": -1 };

export const stage = svg("g", { id: "scene" });
export const canvas = svg(
  "svg",
  {
    id: "canvas",
    tabindex: 0,
    role: "group",
    "aria-label": "Map. The arrow keys pan it, and plus and minus zoom.",
  },
  [stage],
);
export const camera = { x: 0, y: 0, zoom: 1 };

let settling = 0;

/** @type {(dx: number, dy: number) => void} */
function pan(dx, dy) {
  Object.assign(camera, { x: camera.x + dx, y: camera.y + dy });
  stage.setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.zoom})`);
}

/** Labels keep their size. They are set again once a zoom pauses, which keeps the zoom itself cheap. */
function settle() {
  stage.style.setProperty("--upright", String(1 / camera.zoom));
  canvas.dispatchEvent(new Event("zoomed"));
}

/** Zooms about a point of the window. @type {(factor: number, clientX: number, clientY: number) => void} */
function zoomAbout(factor, clientX, clientY) {
  const { left, top } = canvas.getBoundingClientRect();
  const zoom = Math.min(ZOOM.most, Math.max(ZOOM.least, camera.zoom * factor));
  const growth = zoom / camera.zoom - 1;
  camera.zoom = zoom;
  pan((camera.x - (clientX - left)) * growth, (camera.y - (clientY - top)) * growth);
  clearTimeout(settling);
  settling = window.setTimeout(settle, 100);
}

/** @param {number} steps In if positive. */
export function zoomBy(steps) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  zoomAbout(ZOOM.step ** steps, left + width / 2, top + height / 2);
}

/**
 * Shows a box of the scene. If the least zoom lets only a part of it show, that is the part around `centre`.
 * @type {(box: Box, options: {margin: number, least?: number, most: number, centre?: {x: number, y: number}}) => void}
 */
export function frame(box, { margin, least = ZOOM.least, most, centre }) {
  const { width, height } = canvas.getBoundingClientRect();
  const whole = Math.min(
    (width - 2 * margin) / (box.right - box.left),
    (height - 2 * margin) / (box.bottom - box.top),
  );
  const zoom = Math.max(least, Math.min(most, whole));
  /** @type {(size: number, start: number, end: number, wanted?: number) => number} */
  const offset = (size, start, end, wanted = start) =>
    (end - start) * zoom <= size - margin
      ? (size - (start + end) * zoom) / 2
      : Math.min(
          margin - start * zoom,
          Math.max(size - margin - end * zoom, size / 2 - wanted * zoom),
        );
  Object.assign(camera, {
    zoom,
    x: offset(width, box.left, box.right, centre?.x),
    y: offset(height, box.top, box.bottom, centre?.y),
  });
  pan(0, 0);
  settle();
}

/** @param {FocusEvent} event */
function followFocus({ target }) {
  if (target === canvas || !(target instanceof Element) || !target.matches(":focus-visible"))
    return;
  const [view, mark] = [canvas.getBoundingClientRect(), target.getBoundingClientRect()];
  /** @type {(start: "left" | "top", end: "right" | "bottom") => number} */
  const shift = (start, end) =>
    Math.max(view[start] + EDGE - mark[start], Math.min(0, view[end] - EDGE - mark[end]));
  pan(shift("left", "right"), shift("top", "bottom"));
  canvas.scrollIntoView({ block: "nearest" });
}

/** @param {KeyboardEvent} event */
function steer(event) {
  const [arrow, steps] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
  if (event.altKey || event.ctrlKey || event.metaKey || !(arrow || steps)) return;
  event.preventDefault();
  if (arrow) pan(arrow[0] * KEY_STEP, arrow[1] * KEY_STEP);
  else zoomBy(steps);
}

/** Where each finger or button went down, and where it is now. @type {Map<number, {down: PointerEvent, last: PointerEvent}>} */
const pointers = new Map();

/** @type {(a: PointerEvent, b: PointerEvent) => number} */
const distanceBetween = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** One pointer drags, and two pinch. @param {PointerEvent} move */
function drag(move) {
  const pointer = pointers.get(move.pointerId);
  if (!pointer) return;
  const { down, last } = pointer;
  pointer.last = move;
  // Capturing only after a real drag leaves clicks to the links.
  if (distanceBetween(move, down) > DRAG_DISTANCE) canvas.setPointerCapture(move.pointerId);
  const other = [...pointers.values()].find((it) => it !== pointer)?.last;
  pan((move.clientX - last.clientX) / pointers.size, (move.clientY - last.clientY) / pointers.size);
  if (!other) return;
  const factor = distanceBetween(move, other) / Math.max(1, distanceBetween(last, other));
  zoomAbout(factor, (move.clientX + other.clientX) / 2, (move.clientY + other.clientY) / 2);
}

/** @param {WheelEvent} event */
function zoomByWheel(event) {
  event.preventDefault();
  zoomAbout(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), event.clientX, event.clientY);
}

canvas.addEventListener("wheel", zoomByWheel, { passive: false });
canvas.addEventListener("keydown", steer);
canvas.addEventListener("dragstart", (event) => event.preventDefault());
canvas.addEventListener(
  "pointerdown",
  (down) => down.button === 0 && pointers.set(down.pointerId, { down, last: down }),
);
window.addEventListener("pointermove", drag);
window.addEventListener("pointerup", (up) => pointers.delete(up.pointerId));
window.addEventListener("pointercancel", (up) => pointers.delete(up.pointerId));
// A browser makes any SVG element with a focus listener a stop of Tab, so this one is on the document.
document.addEventListener(
  "focusin",
  (event) => event.target instanceof SVGElement && followFocus(event),
);

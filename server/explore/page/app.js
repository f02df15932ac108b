// Wires the controls to the state, and redraws when it changes.

import { draw, fit } from "./canvas.js";
import { byId, counted, html } from "./dom.js";
import { inspect, row } from "./inspector.js";
import { files, lineage, root, search } from "./model.js";
import { VIEWS } from "./scenes.js";
import { KINDS, address, current, filterPaths, filters } from "./state.js";

const RESULTS = 10;
const MORE_ROWS = 100;
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const filterBox = /** @type {HTMLInputElement} */ (byId("filter"));
const results = byId("results");

function showScene() {
  const { item, view, rows } = current();
  const views = VIEWS[item.type];
  const chosen = views.find(({ id }) => id === view) ?? views[0];
  const tabs = views.map(({ id, label }) =>
    html("a", { href: address(item, { view: id }), "aria-current": String(id === chosen.id) }, [
      label,
    ]),
  );
  byId("views").replaceChildren(...(tabs.length > 1 ? tabs : []));
  const scene = chosen.draw(item, rows);
  byId("caption").textContent = scene.marks.length
    ? scene.caption
    : "Nothing to draw here with these filters";
  draw(scene, address(item, { view: chosen.id, rows: String(rows + MORE_ROWS) }));
}

function showPage() {
  const { item } = current();
  const trail = item.type === "note" ? [root, item] : lineage(item).reverse();
  document.title = `${item.name} · Precedent`;
  byId("trail").replaceChildren(
    ...trail.map((step) => html("a", { href: address(step) }, [step.name])),
  );
  byId("inspector").replaceChildren(inspect(item));
  byId("inspector").scrollTop = 0;
  showScene();
}

function showResults() {
  const found = search(searchBox.value);
  const rows = found.slice(0, RESULTS).map((item) => row(item, item.kind));
  rows[0]?.classList.add("chosen");
  results.replaceChildren(...rows, html("p", {}, [counted(found.length, "match", "matches")]));
  results.hidden = searchBox.value.trim() === "";
}

function closeSearch() {
  searchBox.value = "";
  searchBox.blur();
  results.hidden = true;
}

/** @param {KeyboardEvent} event */
function steerResults(event) {
  const rows = [...results.querySelectorAll("a")];
  const at = rows.findIndex((element) => element.classList.contains("chosen"));
  const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
  if (event.key === "Escape") closeSearch();
  if (event.key === "Enter") rows[at]?.click();
  if (step === 0) return;
  event.preventDefault();
  const next = (at + step + rows.length) % rows.length;
  rows.forEach((element, index) => element.classList.toggle("chosen", index === next));
}

/** @param {string} kind */
function kindSwitch(kind) {
  const button = html(
    "button",
    {
      "aria-pressed": String(filters.kinds.has(kind)),
      title: kind === "examples" ? "Examples and vendored code" : "",
    },
    [kind],
  );
  button.addEventListener("click", () => {
    if (!filters.kinds.delete(kind)) filters.kinds.add(kind);
    button.setAttribute("aria-pressed", String(filters.kinds.has(kind)));
    showScene();
  });
  return button;
}

/** Follows a link by hand, since a VS Code tab would take the click and go nowhere. @param {MouseEvent} event */
function followClick(event) {
  const target = /** @type {Element} */ (event.target);
  const href = target.closest("a")?.getAttribute("href");
  if (target !== searchBox && !results.hidden) closeSearch();
  if (!href || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  location.hash = href;
}

function switchTheme() {
  const page = document.documentElement;
  const scheme = getComputedStyle(page).colorScheme;
  const followsSystem = scheme === "light dark";
  const dark = followsSystem
    ? matchMedia("(prefers-color-scheme: dark)").matches
    : scheme === "dark";
  page.style.colorScheme = dark ? "light" : "dark";
}

const hasExamples = files.some((file) => file.aside && !file.test);
// A project of nothing but tests or examples would open empty.
if (files.every((file) => file.aside)) filters.kinds = new Set(KINDS);
byId("kinds").append(...KINDS.filter((kind) => kind !== "examples" || hasExamples).map(kindSwitch));
byId("back").addEventListener("click", () => history.back());
byId("forward").addEventListener("click", () => history.forward());
byId("theme").addEventListener("click", switchTheme);
byId("fit").addEventListener("click", fit);
searchBox.addEventListener("input", showResults);
searchBox.addEventListener("keydown", steerResults);
filterBox.addEventListener("input", () => {
  filterPaths(filterBox.value.trim());
  showScene();
});
document.addEventListener("click", followClick, { capture: true });
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  searchBox.focus();
});
window.addEventListener("hashchange", showPage);
showPage();

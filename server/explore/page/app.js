// Shows the page that the address names, and wires the top bar.

import { itemAt } from "./code.js";
import { coveragePage } from "./coverage.js";
import { byId, html, moveTo } from "./dom.js";
import { findingsPage } from "./findings.js";
import { logPage } from "./log.js";
import { mapPage } from "./map.js";
import { notes, site } from "./model.js";
import { notePage } from "./note.js";
import { closeSearch, missingPage, searchPage } from "./results.js";
import { address, choose, chosen } from "./state.js";
import { pageHead } from "./widgets.js";

/** @import { Page } from "./state.js" */

const hasNotes = notes.length > 0;
/** The links of the top bar; the first is the start. */
const SECTIONS = [
  hasNotes && ["log", "Decisions"],
  hasNotes && ["timeline", "Timeline"],
  (hasNotes || site.findings.length > 0) && ["findings", "Findings"],
  ["coverage", "Coverage"],
  ["map", "Map"],
].filter((section) => section !== false);

/** @returns {Promise<Page>} */
async function askedPage() {
  const key = chosen("at") || (hasNotes ? "log" : "map");
  if (key === "log" || key === "timeline") return logPage(key);
  if (key === "findings") return findingsPage();
  if (key === "coverage") return coveragePage();
  if (key === "search") return searchPage(chosen("q"));
  const item = await itemAt(key);
  if (!item) return missingPage(key);
  return item.type === "note" && !chosen("view") ? notePage(notes[item.index]) : mapPage(item);
}

/** @type {(error: unknown) => Page} */
function failedPage(error) {
  reportError(error);
  const head = pageHead("This view could not be shown", String(error));
  return { title: "Error", section: "", element: html("div", { class: "sheet" }, [head]) };
}

/** The reader's own choice, which outlasts a step back to an address from before it. */
let pickedTheme = "";

function applyTheme() {
  if (pickedTheme && pickedTheme !== chosen("theme")) choose({ theme: pickedTheme });
  const theme = chosen("theme");
  document.documentElement.style.colorScheme = theme === "light" || theme === "dark" ? theme : "";
}

function switchTheme() {
  const scheme = getComputedStyle(document.documentElement).colorScheme;
  const isDark =
    scheme === "light dark"
      ? matchMedia("(prefers-color-scheme: dark)").matches
      : scheme === "dark";
  pickedTheme = isDark ? "light" : "dark";
  applyTheme();
}

/** @param {string} current */
function showSections(current) {
  const failing = site.findings.filter(
    ({ severity }) => severity === "error" || severity === "warning",
  ).length;
  const links = SECTIONS.map(([key, label]) =>
    html("a", { href: address(key), "aria-current": key === current ? "page" : "false" }, [
      label,
      key === "findings" &&
        failing > 0 &&
        html("span", { title: "Errors and warnings" }, [String(failing)]),
    ]),
  );
  byId("sections").replaceChildren(...links);
  byId("home").setAttribute("href", address(""));
}

let latestTurn = 0;

async function showPage() {
  const [turn, main] = [(latestTurn += 1), byId("main")];
  applyTheme();
  main.setAttribute("aria-busy", "true");
  const page = await askedPage().catch(failedPage);
  if (turn !== latestTurn) return;
  document.title = `${page.title} · ${site.name}`;
  showSections(page.section);
  main.replaceChildren(page.element);
  const isMap = page.element.classList.contains("atlas");
  byId("skip").textContent = isMap ? "Skip to the details" : "Skip to the content";
  byId("skip").dataset.jump = isMap ? "inspector" : "main";
  // A screen reader then says the new title. On the first page, Tab starts at the top as usual.
  const title = main.querySelector("h1");
  if (title && turn > 1) moveTo(title);
  scrollTo(0, history.state?.scroll ?? 0);
  page.shown?.();
  main.setAttribute("aria-busy", "false");
}

/** Follows a link by hand, since a VS Code tab would take the click and go nowhere. @param {MouseEvent} event */
function followClick(event) {
  const target = /** @type {Element} */ (event.target);
  const link = target.closest("a");
  const href = link?.getAttribute("href");
  if (target.id !== "search") closeSearch();
  if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  if (link?.dataset.jump) return moveTo(byId(link.dataset.jump));
  history.replaceState({ scroll: scrollY }, "");
  // A link to a heading may be followed twice.
  if (href === location.hash) return showPage();
  location.hash = href;
}

history.scrollRestoration = "manual";
byId("project").textContent = site.name;
byId("back").addEventListener("click", () => history.back());
byId("forward").addEventListener("click", () => history.forward());
byId("theme").addEventListener("click", switchTheme);
document.addEventListener("click", followClick, { capture: true });
window.addEventListener("hashchange", showPage);
await showPage();

// The search box with its first few results, and the page of all of them.

import { byId, counted, html } from "./dom.js";
import { notes } from "./model.js";
import { search } from "./search.js";
import { address } from "./state.js";
import { hint, listPanel, pageHead, row, unusualStatus } from "./widgets.js";

/** @import { Page } from "./state.js" */

const QUICK_RESULTS = 7;
const GROUPS = { note: "Notes", symbol: "Symbols", file: "Files", community: "Parts" };
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const quickResults = byId("results");

/** @param {Awaited<ReturnType<typeof search>>[number]} match */
function resultRow({ item, passage }) {
  const words = passage?.();
  return row(item, {
    aside: [item.type === "note" ? unusualStatus(notes[item.index].record) : item.kind],
    below: [words && html("span", { class: "passage" }, words)],
  });
}

/** @param {string} query */
async function resultPanels(query) {
  const found = await search(query);
  const panels = Object.entries(GROUPS).map(([type, title]) =>
    listPanel(
      title,
      found.filter(({ item }) => item.type === type),
      resultRow,
      12,
    ),
  );
  return { count: found.length, panels };
}

/** @type {(query: string) => Promise<Page>} */
export async function searchPage(query) {
  const { count, panels } = await resultPanels(query);
  const head = pageHead(`Search for “${query}”`, counted(count, "result"));
  return {
    title: query,
    section: "",
    element: html("div", { class: "sheet narrow" }, [head, ...panels]),
  };
}

/** For an address that names nothing here. @type {(key: string) => Promise<Page>} */
export async function missingPage(key) {
  const name = key.replace(/^\w+:/, "");
  const { count, panels } = await resultPanels(name.split(/[#/]/).at(-1) ?? "");
  const element = html("div", { class: "sheet narrow" }, [
    pageHead("Not found", `This page has no ${name}. It may have been renamed, moved or removed.`),
    hint(
      count > 0 ? "These have a similar name. Or go to the " : "Go to the ",
      html("a", { href: address("") }, ["start"]),
      ".",
    ),
    ...panels,
  ]);
  return { title: "Not found", section: "", element };
}

/** @param {number} index */
function pickResult(index) {
  [...quickResults.children].forEach((it, at) =>
    it.setAttribute("aria-selected", String(at === index)),
  );
  searchBox.setAttribute("aria-activedescendant", `result-${index}`);
  quickResults.children[index].scrollIntoView({ block: "nearest" });
}

async function showQuickResults() {
  const query = searchBox.value;
  const found = await search(query);
  if (query !== searchBox.value) return;
  const all = html("a", { class: "all", href: address("search", { q: query.trim() }) }, [
    found.length > 0 ? `Show all ${counted(found.length, "result")}` : "No results",
  ]);
  const options = [...found.slice(0, QUICK_RESULTS).map(resultRow), all];
  options.forEach((option, index) =>
    Object.assign(option, { id: `result-${index}`, role: "option", tabIndex: -1 }),
  );
  quickResults.replaceChildren(...options);
  quickResults.hidden = query.trim() === "";
  searchBox.setAttribute("aria-expanded", String(!quickResults.hidden));
  pickResult(0);
}

export function closeSearch() {
  searchBox.value = "";
  searchBox.setAttribute("aria-expanded", "false");
  searchBox.removeAttribute("aria-activedescendant");
  quickResults.hidden = true;
}

/** Enter waits for the results of what was typed before it. */
let pendingResults = Promise.resolve();

/** @param {KeyboardEvent} event */
async function steerResults(event) {
  const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
  if (step !== 0) event.preventDefault();
  if (event.key === "Escape" || event.key === "Tab") closeSearch();
  await pendingResults;
  if (quickResults.hidden) return;
  const options = [...quickResults.querySelectorAll("a")];
  const at = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "Enter") options[at].click();
  if (step !== 0) pickResult((at + step + options.length) % options.length);
}

searchBox.addEventListener("input", () => (pendingResults = showQuickResults()));
searchBox.addEventListener("keydown", steerResults);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  searchBox.focus();
});

// Which parts of the code have notes, and which code most wants one.

import { counted, html } from "./dom.js";
import { fileOf, findingsOf, items, notesOnFiles, parts, root, site } from "./model.js";
import { address } from "./state.js";
import {
  findingBadges,
  hint,
  legendKey,
  list,
  noteLink,
  pageHead,
  panel,
  row,
  tiles,
} from "./widgets.js";

/** @import { Site } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Item, Note } from "./model.js" */
/** @import { Page } from "./state.js" */

const NOTES_PER_PART = 2;

/** How many of some parts' files, outside tests and examples, have which kind of note. @param {Item[]} some */
export function coverageOf(some) {
  const own = some
    .flatMap((part) => part.children)
    .filter((file) => !file.aside)
    .map(fileOf);
  const named = own.filter(({ record }) => record.named).length;
  const governed = own.filter(({ record }) => record.notes.length > 0).length;
  return { own, named, broad: governed - named, none: own.length - governed };
}

/** Never 0% for some, nor 100% for less than all. @type {(count: number, total: number) => string} */
export function percentage(count, total) {
  const rounded = Math.round((100 * count) / Math.max(1, total));
  return `${count === 0 || count === total ? rounded : Math.min(99, Math.max(1, rounded))}%`;
}

/** @param {Item} part */
function partRow(part) {
  const { own, named, broad, none } = coverageOf([part]);
  // A note on all the code says little of this part.
  const weight = (/** @type {{note: Note, count: number}} */ { note, count }) =>
    count ** 2 / note.record.places;
  const linked = notesOnFiles(own).sort((a, b) => weight(b) - weight(a));
  const label = `${named} with a note of their own, ${broad} under a broad note, ${none} with none`;
  const rest = linked.length - NOTES_PER_PART;
  return html("div", { class: "part" }, [
    row(part),
    html("div", { class: "meter", role: "img", "aria-label": label, title: label }, [
      html("span", { class: "named", style: `flex:${named}` }),
      html("span", { class: "broad", style: `flex:${broad}` }),
      html("span", { style: `flex:${none}` }),
    ]),
    html("p", { class: "share" }, [
      html("b", {}, [percentage(named + broad, own.length)]),
      ` of ${counted(own.length, "file")}`,
    ]),
    html("p", { class: "linked" }, [
      ...linked.slice(0, NOTES_PER_PART).map(({ note }) => noteLink(note)),
      rest > 0 &&
        html(
          "a",
          {
            href: address(part.key),
            "aria-label": `${counted(rest, "more note")} on ${part.name}`,
          },
          [`+${rest}`],
        ),
      linked.length === 0 && "No notes",
    ]),
    html("p", { class: "marks" }, findingBadges(findingsOf(part))),
  ]);
}

/** @param {Site} site */
export const siteRow = ({ path, line, symbol }) =>
  row({
    type: "symbol",
    kind: "",
    key: `symbol:${path}#${symbol}`,
    name: symbol,
    detail: `${path}:${line}`,
    hue: (items.get(`file:${path}`) ?? root).hue,
  });

/** @type {<T>(title: string, lead: string, entries: T[], render: (entry: T) => Child) => HTMLElement} */
const gapCard = (title, lead, entries, render) =>
  html("div", { class: "card" }, [
    panel(title, entries.length, [
      hint(lead),
      entries.length > 0 ? list(entries, render) : hint("None."),
    ]),
  ]);

function oftenChangedCard() {
  const { often_changed_without_notes: changed, commits_read, history_problem } = site.coverage;
  const title = "Often changed, with no note";
  if (history_problem) {
    return html("div", { class: "card" }, [
      panel(title, undefined, [hint(`Not known, as ${history_problem}.`)]),
    ]);
  }
  const lead = `Among the files changed most in the last ${counted(commits_read, "commit")}.`;
  return gapCard(title, lead, changed, ({ path, commits }) =>
    row(items.get(`file:${path}`) ?? root, { aside: [counted(commits, "commit")] }),
  );
}

/** @returns {Page} */
export function coveragePage() {
  const { own, named, broad, none } = coverageOf(parts);
  const { unnoted, untested, unread } = site.coverage;
  const shown = parts.filter((part) => part.children.some((file) => !file.aside));
  const element = html("div", { class: "sheet" }, [
    pageHead(
      "Coverage",
      `Which of the ${counted(own.length, "source file")}, outside tests and examples, have a note.`,
    ),
    tiles([
      { value: percentage(named, own.length), label: "have a note of their own" },
      { value: percentage(broad, own.length), label: "have only a broad note" },
      { value: percentage(none, own.length), label: "have no note" },
    ]),
    html("div", { class: "gaps" }, [
      gapCard(
        "Central, with no note",
        "Much code depends on these, and no note is about them.",
        unnoted,
        siteRow,
      ),
      oftenChangedCard(),
    ]),
    html("div", { class: "card" }, [
      panel("By part", shown.length, [
        html("p", { class: "legend" }, [
          legendKey("named", "A note of its own"),
          legendKey("broad", "A broad note, on a folder or a package"),
          legendKey("", "No note"),
        ]),
        list(shown, partRow, 100),
      ]),
    ]),
    html("div", { class: "gaps" }, [
      gapCard(
        "Central, with no test found",
        "Much code depends on these, and no test is known to reach them.",
        untested,
        siteRow,
      ),
      gapCard("Not read", "No answer on this site takes this code into account.", unread, (text) =>
        html("p", { class: "where" }, [text]),
      ),
    ]),
  ]);
  return { title: "Coverage", section: "coverage", element };
}

// The decision log, as a list and as a timeline. Both have the same filters.

import { counted, html, tally } from "./dom.js";
import { isDrift, isProblem, isViolation, notes, site } from "./model.js";
import { searchNotes } from "./search.js";
import { address, chosen } from "./state.js";
import {
  changesStanding,
  dateMark,
  dateOf,
  findingBadges,
  hint,
  inline,
  list,
  menuFilter,
  optionsFor,
  pageHead,
  relationLine,
  statusBadge,
  textFilter,
  tiles,
} from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Note } from "./model.js" */
/** @import { Page } from "./state.js" */

/** @typedef {{item: Note, passage?: () => Child[] | undefined}} Entry */

const FIRST_ENTRIES = 500;
const MONTH = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** @type {Record<string, {label: string, has: (note: Note) => boolean}>} */
const STATES = {
  review: { label: "Needs review", has: (note) => note.findings.some(isDrift) },
  violated: { label: "Has violations", has: (note) => note.findings.some(isViolation) },
  problems: { label: "Has other problems", has: (note) => note.findings.some(isProblem) },
  rules: {
    label: "Has rules",
    has: ({ record }) => record.invariants.some((it) => it.rules.length),
  },
  idle: { label: "Governs no code", has: ({ record }) => !record.retired && record.places === 0 },
};

/** @type {Record<string, {label: string, compare: (a: Note, b: Note) => number}>} */
const ORDERS = {
  "": { label: "Newest first", compare: (a, b) => ORDERS.oldest.compare(b, a) },
  oldest: {
    label: "Oldest first",
    compare: (a, b) => naturally(dateOf(a.record), dateOf(b.record)) || naturally(a.name, b.name),
  },
  number: { label: "By number", compare: (a, b) => naturally(a.name, b.name) },
};

/** The notes that the address asks for, in its order. @returns {Promise<Entry[]>} */
async function filteredEntries() {
  const [query, status, kind, tag, state, sort] = [
    "q",
    "status",
    "kind",
    "tag",
    "state",
    "sort",
  ].map(chosen);
  const entries = query ? await searchNotes(query) : notes.map((item) => ({ item }));
  const { compare } = Object.hasOwn(ORDERS, sort) ? ORDERS[sort] : ORDERS[""];
  return entries
    .filter(
      ({ item }) =>
        (!status || item.record.status === status) &&
        (!kind || item.kind === kind) &&
        (!tag || item.record.tags.includes(tag)) &&
        (!state || (Object.hasOwn(STATES, state) && STATES[state].has(item))),
    )
    .sort((a, b) => compare(a.item, b.item));
}

/** @type {(entry: Entry) => HTMLElement} */
function logEntry({ item: note, passage }) {
  const { record } = note;
  const rules = record.invariants.filter((it) => it.rules.length > 0).length;
  return html("article", { class: record.retired ? "entry retired" : "entry" }, [
    html("div", { class: "stamp" }, [
      html("span", { class: "label" }, [note.name]),
      dateMark(record),
    ]),
    html("div", { class: "gist" }, [
      html("h2", {}, [html("a", { href: address(note.key) }, inline(record.title))]),
      html("p", { class: "summary" }, passage?.() ?? inline(record.summary)),
      ...record.relations.filter(changesStanding).map(relationLine),
    ]),
    html("div", { class: "marks" }, [
      html("div", {}, [statusBadge(record), ...findingBadges(note.findings)]),
      html("p", { class: "facts" }, [
        html("span", { class: "kind" }, [record.kind]),
        record.recurrence !== null && html("span", {}, [record.recurrence]),
        record.places > 0 && html("span", {}, [`governs ${counted(record.places, "place")}`]),
        rules > 0 && html("span", {}, [counted(rules, "rule")]),
      ]),
    ]),
  ]);
}

/** @type {(entries: Entry[]) => HTMLElement} */
const logView = (entries) =>
  html("div", { class: "card log" }, [list(entries, logEntry, FIRST_ENTRIES)]);

/** @type {(entry: Entry) => HTMLElement} */
const timelineEntry = ({ item: note }) =>
  html("article", { class: `event ${note.record.status}` }, [
    html("p", { class: "stamp" }, [
      html("span", { class: "label" }, [note.name]),
      dateMark(note.record),
    ]),
    html("div", { class: "headline" }, [
      html("h3", {}, [html("a", { href: address(note.key) }, inline(note.detail))]),
      statusBadge(note.record),
      ...findingBadges(note.findings),
    ]),
    ...note.record.relations.filter(changesStanding).map(relationLine),
  ]);

/** @type {(entries: Entry[]) => HTMLElement} */
function timelineView(entries) {
  const months = Map.groupBy(entries, ({ item }) => dateOf(item.record).slice(0, 7));
  const month = (/** @type {[string, Entry[]]} */ [key, events]) =>
    html("section", { class: "month" }, [
      html("h2", {}, [
        Number.isNaN(Date.parse(key)) ? "No date" : MONTH.format(new Date(key)),
        html("small", {}, [counted(events.length, "note")]),
      ]),
      list(events, timelineEntry, FIRST_ENTRIES),
    ]);
  return html("div", { class: "timeline" }, [...months].map(month));
}

function logTiles() {
  const count = (/** @type {(note: Note) => boolean} */ has) => notes.filter(has).length;
  const statuses = tally(notes.map((note) => note.record.status));
  const shown = ["accepted", "proposed", "superseded"].map((status) => ({
    value: statuses.get(status) ?? 0,
    label: status,
    href: address("log", { status }),
  }));
  return tiles([
    ...shown,
    {
      value: count(STATES.review.has),
      label: "to review",
      tone: "drift",
      href: address("log", { state: "review" }),
    },
    {
      value: count(STATES.violated.has),
      label: "with violations",
      tone: "violation",
      href: address("log", { state: "violated" }),
    },
  ]);
}

/** @param {() => void} changed */
function logFilters(changed) {
  const counts = (/** @type {(note: Note) => string[]} */ of) => tally(notes.flatMap(of));
  const kinds = counts((it) => [it.kind]);
  const states = Object.entries(STATES).map(
    ([value, { label, has }]) =>
      /** @type {[string, string]} */ ([value, `${label} (${notes.filter(has).length})`]),
  );
  return [
    textFilter("q", "Filter by any words in a note", changed),
    menuFilter(
      "status",
      "Status",
      optionsFor(
        "Any status",
        counts((it) => [it.record.status]),
      ),
      changed,
    ),
    kinds.size > 1 && menuFilter("kind", "Kind", optionsFor("Any kind", kinds), changed),
    menuFilter(
      "tag",
      "Tag",
      optionsFor(
        "Any tag",
        counts((it) => it.record.tags),
      ),
      changed,
    ),
    menuFilter("state", "State", [["", "Any state"], ...states], changed),
    menuFilter(
      "sort",
      "Order",
      Object.entries(ORDERS).map(([value, { label }]) => [value, label]),
      changed,
    ),
  ];
}

/** @type {(section: "log" | "timeline") => Promise<Page>} */
export async function logPage(section) {
  const [tallied, body] = [html("p", { class: "tally", role: "status" }), html("div")];
  let turn = 0;
  const fill = async () => {
    const own = (turn += 1);
    const entries = await filteredEntries();
    if (own !== turn) return;
    const all = counted(notes.length, "note");
    tallied.replaceChildren(entries.length < notes.length ? `${entries.length} of ${all} · ` : all);
    if (entries.length < notes.length)
      tallied.append(html("a", { href: address(section) }, ["Show all"]));
    const view = section === "log" ? logView : timelineView;
    body.replaceChildren(
      entries.length > 0 ? view(entries) : hint("No note passes these filters."),
    );
  };
  await fill();
  const at = site.commit ? `, as of commit ${site.commit}` : "";
  const [title, lead] =
    section === "log"
      ? [
          "Decision log",
          `What was decided in ${site.name}, and whether the code still keeps to it${at}.`,
        ]
      : ["Timeline", "When each note was written, and which it superseded or amended."];
  const element = html("div", { class: "sheet" }, [
    pageHead(title, lead),
    section === "log" && logTiles(),
    html("div", { class: "filters" }, logFilters(fill)),
    tallied,
    body,
  ]);
  return { title, section, element };
}

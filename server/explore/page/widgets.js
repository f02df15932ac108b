// The small parts that several pages share: marks, rows, lists and filters.

import { button, capitalised, counted, html } from "./dom.js";
import { findingsOf, isDrift, isProblem, isViolation, notes, site } from "./model.js";
import { address, choose, chosen } from "./state.js";

/** @import { Finding, NoteRecord, Relation } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Item, Note } from "./model.js" */

/** How many more entries a list shows at each click. */
const MORE_ENTRIES = 200;
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** One line of Markdown, as summaries and messages are written. @type {(text: string) => Child[]} */
export const inline = (text) =>
  text.split(/(``.+?``|`[^`]+`|\*\*.+?\*\*|\B\*[^*\s][^*]*\*\B)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece.startsWith("`")) return html("code", {}, [piece.replace(/^`+ ?| ?`+$/g, "")]);
    return piece.startsWith("**")
      ? html("strong", {}, inline(piece.slice(2, -2)))
      : html("em", {}, [piece.slice(1, -1)]);
  });

/** @type {(tone: string, text: string) => HTMLElement} */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, [text]);

/** @param {NoteRecord} record */
export const statusBadge = ({ status }) => badge(`status ${status}`, capitalised(status));

/** In a narrow row, only a status other than the usual one is worth its room. @param {NoteRecord} record */
export const unusualStatus = (record) => record.status !== "accepted" && statusBadge(record);

/** A mark each for drift, violations and other failing findings. @type {(findings: Finding[]) => HTMLElement[]} */
export function findingBadges(findings) {
  const [violations, problems] = [isViolation, isProblem].map((it) => findings.filter(it).length);
  return [
    violations > 0 && badge("violation", counted(violations, "violation")),
    findings.some(isDrift) && badge("drift", "Needs review"),
    problems > 0 && badge("problem", counted(problems, "problem")),
  ].filter((mark) => mark !== false);
}

/** @param {NoteRecord} record */
export const dateOf = (record) => record.date ?? record.added ?? "";

/** @param {NoteRecord} record */
export function dateMark(record) {
  const date = dateOf(record);
  if (!date) return undefined;
  const written = Number.isNaN(Date.parse(date)) ? date : DAY.format(new Date(date));
  const title = record.date
    ? ""
    : "The note gives no date. Its file was first committed on this day.";
  return html("time", { datetime: date, title }, [record.date ? written : `added ${written}`]);
}

/** Words that, put before the other note, say how this one stands to it. @param {Relation} relation */
export function relationWords({ name, inverse, proposed }) {
  const words = name.replaceAll("_", " ");
  if (proposed) return name === "supersedes" ? "Proposed to supersede" : "Would be superseded by";
  return inverse ? `Note that ${words.replace(/^\w+ by$/, "is $&")} this one:` : capitalised(words);
}

/** @type {(relation: Relation) => boolean} */
export const changesStanding = ({ name }) => /^(supersede|amend)/.test(name);

/** @type {(note: Note) => HTMLElement} */
export const noteLink = (note) =>
  html("a", { href: address(note.key), title: note.detail }, [note.name]);

/** "Supersedes ADR-2 and its title". @param {Relation} relation */
export function relationLine(relation) {
  const other = notes[relation.note];
  return html("p", { class: "relation" }, [
    html("b", {}, [relationWords(relation)]),
    " ",
    noteLink(other),
    " ",
    html("span", {}, inline(other.detail)),
  ]);
}

/** One letter for what an item is. @param {Pick<Item, "type" | "kind">} item */
export const glyphOf = ({ type, kind }) =>
  ({ root: "", community: "●", file: "≡", note: "◆", symbol: kind.charAt(0).toUpperCase() || "#" })[
    type
  ];

/**
 * A link to an item.
 * @param {Pick<Item, "type" | "kind" | "key" | "name" | "detail" | "hue">} item
 * @param {{aside?: Child[], below?: Child[], line?: number}} extras
 */
export function row(item, { aside = [], below = [], line } = {}) {
  const isNote = item.type === "note";
  return html(
    "a",
    { href: address(item.key, { line }), class: "row", style: `--hue:${item.hue}` },
    [
      html("i", { "aria-hidden": "true" }, [glyphOf(item)]),
      html("span", { class: "words" }, [
        html("b", {}, isNote ? inline(item.detail) : [item.name]),
        html("small", { class: isNote || item.type === "community" ? "" : "where" }, [
          isNote ? item.name : item.detail,
        ]),
        ...below,
      ]),
      html("span", { class: "aside" }, aside),
    ],
  );
}

/** A row with the marks of the item's own findings. @param {Item} item */
export const markedRow = (item) => row(item, { aside: findingBadges(findingsOf(item)) });

/**
 * A list that starts short, and grows to its end.
 * @template T
 * @param {T[]} entries
 * @param {(entry: T) => Child} render
 */
export function list(entries, render, first = 6) {
  const element = html("ul", { class: "list" });
  const more = button({ class: "more" }, "", () => {
    const next = element.childElementCount;
    grow(MORE_ENTRIES);
    element.children[next].querySelector("a")?.focus({ preventScroll: true });
  });
  /** @param {number} count */
  const grow = (count) => {
    const next = entries.slice(element.childElementCount).slice(0, count);
    element.append(...next.map((entry) => html("li", {}, [render(entry)])));
    const rest = entries.length - element.childElementCount;
    more.textContent =
      rest > MORE_ENTRIES
        ? `Show ${MORE_ENTRIES} more of ${counted(rest, "other")}`
        : `Show ${rest} more`;
    more.hidden = rest === 0;
  };
  // A button for one more entry would take that entry's room.
  grow(entries.length === first + 1 ? first + 1 : first);
  return html("div", {}, [element, more]);
}

/** @type {(title: string, count: number | undefined, children: Child[]) => HTMLElement} */
export const panel = (title, count, children) =>
  html("section", { class: "panel", id: `panel-${title.toLowerCase().replace(/\W+/g, "-")}` }, [
    html("h2", {}, [title, count !== undefined && html("span", {}, [count.toLocaleString("en")])]),
    ...children,
  ]);

/**
 * A titled list; nothing when it is empty.
 * @template T
 * @param {string} title
 * @param {T[]} entries
 * @param {(entry: T) => Child} render
 */
export const listPanel = (title, entries, render, first = 6) =>
  entries.length > 0 && panel(title, entries.length, [list(entries, render, first)]);

/** @type {(tone: string, text: string) => HTMLElement} */
export const legendKey = (tone, text) => html("span", {}, [html("i", { class: tone }), text]);

/** @type {(...children: Child[]) => HTMLElement} */
export const hint = (...children) => html("p", { class: "hint" }, children);

/** @type {(figures: {value: number | string, label: string, href?: string, tone?: string}[]) => HTMLElement} */
export const tiles = (figures) =>
  html(
    "div",
    { class: "tiles" },
    figures.map(({ value, label, href, tone = "" }) =>
      html(href ? "a" : "div", { class: `tile ${value ? tone : ""}`, ...(href && { href }) }, [
        html("b", {}, [value.toLocaleString("en")]),
        " ",
        html("span", {}, [label]),
      ]),
    ),
  );

/** The top of a section's page, with whatever limits all its answers. @type {(title: string, lead: string) => HTMLElement} */
export const pageHead = (title, lead) =>
  html("div", { class: "head" }, [
    html("h1", {}, [title]),
    html("p", { class: "lead" }, [lead]),
    ...site.caveats.map((text) => html("p", { class: "callout drift" }, inline(capitalised(text)))),
  ]);

/** A text box whose value is kept in the address. @type {(name: string, label: string, changed: () => void) => HTMLElement} */
export function textFilter(name, label, changed) {
  const attributes = { type: "search", name, placeholder: label, "aria-label": label };
  const input = /** @type {HTMLInputElement} */ (
    html("input", { ...attributes, value: chosen(name) })
  );
  input.addEventListener("input", () => {
    choose({ [name]: input.value.trim() });
    changed();
  });
  return input;
}

/**
 * A menu whose value is kept in the address; nothing if it would offer no choice.
 * @type {(name: string, label: string, options: [string, string][], changed: () => void) => Child}
 */
export function menuFilter(name, label, options, changed) {
  const value = chosen(name);
  // A shared address may name a value that is gone. It still filters, so it must show.
  const all = options.some(([it]) => it === value) ? options : [...options, [value, value]];
  if (all.length < 2) return undefined;
  const entries = all.map(([it, text]) =>
    html("option", { value: it, ...(it === value && { selected: "" }) }, [text]),
  );
  const select = /** @type {HTMLSelectElement} */ (
    html("select", { name, "aria-label": label }, entries)
  );
  select.addEventListener("change", () => {
    choose({ [name]: select.value });
    changed();
  });
  return select;
}

/** The options of a menu for some values, the commonest first. @type {(any: string, counts: Map<string, number>) => [string, string][]} */
export const optionsFor = (any, counts) => [
  ["", any],
  ...[...counts]
    .sort((a, b) => b[1] - a[1])
    .map(
      ([value, count]) =>
        /** @type {[string, string]} */ ([
          value,
          `${capitalised(value.replaceAll("_", " "))} (${count})`,
        ]),
    ),
];

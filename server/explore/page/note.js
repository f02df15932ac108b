// A note's page: its text, and beside it the code that it governs and how that code stands.

import { block } from "./data.js";
import { capitalised, counted, html, jump } from "./dom.js";
import { findingView } from "./findings.js";
import { files, findingsAt, isDrift, isViolation, notes } from "./model.js";
import { proseOf, revealSection } from "./prose.js";
import { address, chosen } from "./state.js";
import {
  badge,
  changesStanding,
  dateMark,
  findingBadges,
  hint,
  inline,
  list,
  listPanel,
  panel,
  relationLine,
  relationWords,
  row,
  statusBadge,
  unusualStatus,
} from "./widgets.js";

/** @import { Finding, Invariant, NoteText, Place } from "./data.js" */
/** @import { Note } from "./model.js" */
/** @import { Page } from "./state.js" */

/** So many places with one reason are listed under it, and fewer each with its own. */
const GROUP_SIZE = 4;

/** Frontmatter that tells a site generator where to put the page. */
const LAYOUT_FIELD =
  /^(nav_|sidebar|has_)|^(grand_?parent|layout|parent|permalink|slug|toc|weight)$/i;

/** The tone and the words for each state of an invariant. @type {Record<Invariant["state"], [string, string]>} */
const RULE_STATES = {
  holds: ["holds", "Holds"],
  violated: ["violation", "Violated"],
  uncertain: ["drift", "Not fully checked"],
  on_change: ["", "Checked on each change"],
  prose: ["", "No automatic check"],
  retired: ["", "Not in force"],
};

/** @type {(note: Note, index: number) => HTMLElement} */
export function invariantView(note, index) {
  const { text, severity, rules, state } = note.record.invariants[index];
  const violations = note.findings.filter((it) => isViolation(it) && it.invariant_index === index);
  const [tone, words] = RULE_STATES[state];
  return html("div", { class: "invariant" }, [
    html("p", { class: "about" }, [
      badge(tone, state === "violated" ? counted(violations.length, "violation") : words),
      html("span", { class: "severity" }, [severity]),
    ]),
    html("p", {}, inline(text)),
    ...rules.map(([key, values]) =>
      html("p", { class: "where" }, [`${key}: ${values.join(", ")}`]),
    ),
  ]);
}

/** The note's own findings at a place; those of other notes there are none of its business. @type {(note: Note, path: string, symbol?: string) => Finding[]} */
export const ownFindingsAt = (note, path, symbol) =>
  findingsAt(path, symbol).filter(
    (it) => it.note_index === note.index && (!isDrift(it) || it.symbol === (symbol ?? null)),
  );

/** @type {(note: Note, place: Place, hasReason: boolean) => HTMLElement} */
function placeRow(note, { file: index, symbol, reason }, hasReason) {
  const file = files[index];
  const item = symbol
    ? {
        ...file,
        type: /** @type {const} */ ("symbol"),
        kind: "",
        key: `symbol:${file.path}#${symbol[0]}`,
        name: symbol[0],
        detail: `${file.path}:${symbol[1]}`,
      }
    : file;
  return row(item, {
    aside: findingBadges(ownFindingsAt(note, file.path, symbol?.[0])),
    below: [hasReason && html("span", { class: "reason" }, inline(capitalised(reason)))],
  });
}

/** @type {(note: Note, places: Place[]) => HTMLElement} */
function governedPanel(note, places) {
  const { retired, status } = note.record;
  if (places.length === 0) {
    return panel("Governs", undefined, [
      hint(
        retired
          ? `A ${status} note governs no code.`
          : "No code is known to be governed by this note.",
      ),
    ]);
  }
  const findingCount = (/** @type {Place} */ { file, symbol }) =>
    ownFindingsAt(note, files[file].path, symbol?.[0]).length;
  const sections = [true, false].flatMap((declared) => {
    const own = places.filter((place) => place.declared === declared);
    own.sort((a, b) => Number(files[a.file].aside) - Number(files[b.file].aside));
    own.sort((a, b) => Math.sign(findingCount(b)) - Math.sign(findingCount(a)));
    const groups = [...Map.groupBy(own, (place) => place.reason).values()].filter(
      (it) => it.length >= GROUP_SIZE,
    );
    const grouped = new Set(groups.flat());
    const singles = own.filter((place) => !grouped.has(place));
    const groupView = (/** @type {Place[]} */ group) =>
      html("div", { class: "group" }, [
        html("p", { class: "reason" }, [
          ...inline(capitalised(group[0].reason)),
          ` · ${counted(group.length, "place")}`,
        ]),
        list(group, (place) => placeRow(note, place, false), 3),
      ]);
    if (own.length === 0) return [];
    return [
      html("h3", {}, [declared ? "Declared" : "Inferred"]),
      singles.length > 0 && list(singles, (place) => placeRow(note, place, true)),
      groups.length > 0 && list(groups, groupView, 4),
    ];
  });
  const onMap = html("a", { class: "more", href: address(note.key, { view: "governs" }) }, [
    "See it on the map",
  ]);
  return panel("Governs", places.length, [...sections, onMap]);
}

/** @param {Note} note */
function relatedPanel({ record }) {
  const isMention = (/** @type {{name: string}} */ { name }) => Number(name.startsWith("mention"));
  const groups = Map.groupBy(
    record.relations.toSorted((a, b) => isMention(a) - isMention(b)),
    relationWords,
  );
  const sections = [...groups].flatMap(([words, relations]) => [
    html("h3", {}, [words]),
    list(
      relations,
      ({ note }) => row(notes[note], { aside: [unusualStatus(notes[note].record)] }),
      4,
    ),
  ]);
  return groups.size > 0 && panel("Related notes", record.relations.length, sections);
}

/** @type {(value: unknown) => string} */
const fieldText = (value) =>
  Array.isArray(value)
    ? value.map(fieldText).join(", ")
    : typeof value === "object" && value
      ? JSON.stringify(value)
      : String(value ?? "");

/** @type {(note: Note, text: NoteText) => HTMLElement} */
function noteHead(note, { fields }) {
  const { record } = note;
  const tags = record.tags.map((tag) =>
    html("a", { class: "tag", href: address("log", { tag }) }, [tag]),
  );
  const filled = fields.filter(([key, value]) => !LAYOUT_FIELD.test(key) && fieldText(value));
  const standing = record.relations.filter(changesStanding);
  return html("div", { class: "head" }, [
    html("nav", { class: "trail", "aria-label": "Breadcrumb" }, [
      html("a", { href: address("log") }, ["Decision log"]),
      html("span", { class: "label" }, [note.name]),
    ]),
    html("h1", {}, inline(record.title)),
    html("div", { class: "byline" }, [
      statusBadge(record),
      ...findingBadges(note.findings).map((mark) => jump({}, "panel-findings", [mark])),
      html("p", { class: "facts" }, [
        html("span", { class: "kind" }, [record.kind]),
        dateMark(record),
        record.recurrence !== null && html("span", {}, [record.recurrence]),
        record.places > 0 &&
          html("span", {}, [
            jump({}, "panel-governs", [`governs ${counted(record.places, "place")}`]),
          ]),
      ]),
      ...tags,
    ]),
    standing.length > 0 &&
      html(
        "div",
        { class: record.retired ? "callout retired" : "callout" },
        standing.map(relationLine),
      ),
    filled.length > 0 &&
      html(
        "dl",
        { class: "fields" },
        filled.flatMap(([key, value]) => [
          html("dt", {}, [key.replaceAll("_", " ")]),
          html("dd", {}, [fieldText(value)]),
        ]),
      ),
  ]);
}

/** @type {(note: Note) => Promise<Page>} */
export async function notePage(note) {
  const [texts, governed] = await Promise.all([block("texts"), block("governed")]);
  const [text, { record, findings }] = [texts[note.index], note];
  const prose = proseOf(text.pieces, record.title);
  if (!prose.textContent?.trim()) prose.append(html("p", {}, inline(record.summary)));
  const firstDrift = findings.find(isDrift);
  const element = html("div", { class: "sheet note" }, [
    html("article", {}, [
      noteHead(note, text),
      prose,
      text.written !== null &&
        html("details", { class: "prose" }, [
          html("summary", {}, ["The text as written"]),
          html("pre", { tabindex: 0 }, [text.written]),
        ]),
      html("p", { class: "where origin" }, [record.path]),
    ]),
    html("div", { id: "inspector", role: "region", "aria-label": "The code of this note" }, [
      listPanel(
        "Findings",
        findings,
        (it) => findingView(it, { namesNote: false, showsDiff: it === firstDrift }),
        4,
      ),
      listPanel("Rules", [...record.invariants.keys()], (index) => invariantView(note, index), 12),
      governedPanel(note, governed[note.index]),
      relatedPanel(note),
    ]),
  ]);
  const shown = () => chosen("section") && revealSection(prose, chosen("section"));
  return { title: `${note.name}: ${record.title}`, section: "log", element, shown };
}

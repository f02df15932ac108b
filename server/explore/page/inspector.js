// The panel beside the map: everything known about one item. No filter hides anything here.

import { governedBy, reasonsFor, usersOf } from "./code.js";
import { coverageOf, percentage, siteRow } from "./coverage.js";
import { capitalised, counted, html } from "./dom.js";
import { findingView } from "./findings.js";
import {
  centralFirst,
  findingsAt,
  findingsOf,
  isDrift,
  isWithin,
  notes,
  notesOnFiles,
  parts,
  site,
} from "./model.js";
import { invariantView, ownFindingsAt } from "./note.js";
import { crossings, mainSymbols } from "./scenes.js";
import { listing } from "./source.js";
import { address, chosen } from "./state.js";
import {
  badge,
  findingBadges,
  hint,
  inline,
  listPanel,
  markedRow,
  panel,
  row,
  tiles,
  unusualStatus,
} from "./widgets.js";

/** @import { CodeSymbol, Use } from "./code.js" */
/** @import { Reason } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Item } from "./model.js" */

const CENTRAL_SYMBOLS = 30;

/** The lists of `callers`, and the subtypes. @type {[string, Use["via"][]][]} */
const USER_LISTS = [
  ["Callers", ["call"]],
  ["Called through a base method", ["dispatch"]],
  ["Other uses", ["reference", "type"]],
  ["Subtypes", ["inheritance"]],
];

/** @type {(item: Item, reason: Reason) => HTMLElement} */
function governingNote(item, { note: index, reason, sentence, indirect, invariants }) {
  const note = notes[index];
  const bearsOnItem = (/** @type {string | null} */ symbol) =>
    item.type === "file" ||
    symbol === null ||
    isWithin(symbol, item.name) ||
    isWithin(item.name, symbol);
  const drift = findingsAt(item.path).filter(
    (it) => !indirect && it.note_index === index && isDrift(it) && bearsOnItem(it.symbol),
  );
  return html("div", { class: "governing" }, [
    row(note, {
      aside: [unusualStatus(note.record), ...findingBadges(drift)],
      below: [html("span", { class: "reason" }, inline(capitalised(reason)))],
    }),
    sentence !== null && html("blockquote", {}, inline(sentence)),
    ...invariants.map((at) => invariantView(note, at)),
  ]);
}

/** @type {(item: Item) => Child[]} */
const governancePanels = (item) => [
  listPanel("Notes", reasonsFor(item), (reason) => governingNote(item, reason), 4) ||
    (notes.length > 0 &&
      panel("Notes", undefined, [hint("No note is known to bear on this code.")])),
  listPanel("Findings", findingsOf(item), (finding) => findingView(finding), 3),
];

/** A symbol of the file at hand, whose path needs no repeating. @param {Item} symbol */
function memberRow(symbol) {
  const { type, kind, key, hue, name, line } = /** @type {CodeSymbol} */ (symbol);
  return row(
    { type, kind, key, hue, name, detail: "" },
    { aside: [...findingBadges(findingsOf(symbol)), `line ${line}`] },
  );
}

/** @param {Use} use */
function userRow({ from, line, likely, through }) {
  const { type, kind, key, hue, path, test } = from;
  const name = type === "file" ? "(top level)" : from.name;
  return row(
    { type, kind, key, hue, name, detail: `${path}:${line}` },
    {
      line,
      aside: [test && badge("", "test"), likely && badge("", "likely")],
      below: [
        through &&
          html("span", { class: "reason" }, ["through ", html("code", {}, [through.name])]),
      ],
    },
  );
}

/** @param {Item} symbol */
function userPanels(symbol) {
  const [users, { unread }] = [usersOf(symbol), site.coverage];
  return [
    ...USER_LISTS.map(([title, vias]) =>
      listPanel(
        title,
        users.filter(({ via }) => vias.includes(via)),
        userRow,
      ),
    ),
    users.length === 0 &&
      panel("Callers", undefined, [hint("None was found, which does not prove it unused.")]),
    unread.length > 0 &&
      hint(
        "There may be more users in the ",
        html("a", { href: address("coverage") }, [
          `${counted(unread.length, "place")} that could not be read`,
        ]),
        ".",
      ),
  ];
}

/** @type {Record<Item["type"], (item: Item) => Child[] | Promise<Child[]>>} */
const PANELS = {
  root() {
    const { own, none } = coverageOf(parts);
    const sizeOf = (/** @type {Item} */ part) => counted(coverageOf([part]).own.length, "file");
    return [
      ...site.caveats.map((text) =>
        html("p", { class: "callout drift" }, inline(capitalised(text))),
      ),
      tiles([
        { value: own.length, label: "source files" },
        { value: notes.length, label: notes.length === 1 ? "note" : "notes" },
        {
          value: percentage(own.length - none, own.length),
          label: "have a note",
          href: address("coverage"),
        },
      ]),
      hint("A part is a group of files that use each other. Tests and examples are not counted."),
      listPanel("Parts", parts, (part) => row(part, { aside: [sizeOf(part)] }), 12),
      listPanel("Central, with no note", site.coverage.unnoted, siteRow),
    ];
  },
  community(part) {
    const { own } = coverageOf([part]);
    const central = own.flatMap(mainSymbols).sort(centralFirst).slice(0, CENTRAL_SYMBOLS);
    return [
      tiles([
        { value: own.length, label: "source files" },
        { value: part.children.length - own.length, label: "tests, examples" },
        { value: percentage(site.parts[part.index].cohesion, 1), label: "of links inside" },
      ]),
      listPanel("Notes", notesOnFiles(own), ({ note, count }) =>
        row(note, { aside: [counted(count, "file")] }),
      ),
      listPanel("Central symbols", central, markedRow),
      listPanel("Files", part.children.toSorted(centralFirst), markedRow),
    ];
  },
  file: (file) => [
    ...governancePanels(file),
    listPanel("Symbols", mainSymbols(file), memberRow, 12),
  ],
  async symbol(symbol) {
    const { extent } = /** @type {CodeSymbol} */ (symbol);
    const hasExcerpt = chosen("view") !== "source" && site.disclosure !== "no_source";
    const members = (symbol.parent?.children ?? []).filter(
      (it) => it !== symbol && isWithin(it.name, symbol.name),
    );
    const used = [...new Set(crossings(symbol).outgoing.map(({ to }) => to))];
    return [
      ...governancePanels(symbol),
      hasExcerpt &&
        panel("Source", undefined, [
          await listing(symbol, { extent, line: Number(chosen("line")) }),
        ]),
      ...userPanels(symbol),
      listPanel("Uses", used.sort(centralFirst), markedRow),
      listPanel("Defines", members, memberRow),
    ];
  },
  note(item) {
    const note = notes[item.index];
    const placeRow = (/** @type {Item} */ place) =>
      row(place, {
        aside: findingBadges(
          ownFindingsAt(note, place.path, place.type === "symbol" ? place.name : undefined),
        ),
      });
    return [
      html("p", { class: "summary" }, inline(note.record.summary)),
      html("a", { class: "more", href: address(note.key) }, ["Read the note"]),
      listPanel("Governs", governedBy(note), placeRow, 12),
    ];
  },
};

/** @param {Item} item */
export const inspect = async (item) =>
  html(
    "div",
    { id: "inspector", role: "region", "aria-label": "Details", tabindex: 0 },
    await PANELS[item.type](item),
  );

// The project's notes, parts and files as linked items, each with the findings that are about it.

import { block } from "./data.js";
import { tally } from "./dom.js";

/** @import { Circle, FileRecord, Finding, NoteRecord } from "./data.js" */

/**
 * @typedef {object} Item The project, a part of it, a file, a symbol or a note.
 * @property {"root" | "community" | "file" | "symbol" | "note"} type
 * @property {string} key Names the item in the address.
 * @property {number} index Its number among those of its type.
 * @property {string} name
 * @property {string} detail
 * @property {string} kind
 * @property {string} path
 * @property {number} hue
 * @property {number} rank
 * @property {boolean} test
 * @property {boolean} aside A test, an example or someone else's code.
 * @property {Item | undefined} parent
 * @property {Item[]} children
 * @property {Circle} [circle]
 *
 * @typedef {Item & {record: NoteRecord, findings: Finding[]}} Note
 * @typedef {Item & {record: FileRecord}} File
 */

export const site = await block("site");

/** Every item but the symbols, by its key. @type {Map<string, Item>} */
export const items = new Map();

const NOTE_HUE = 295;
const GOLDEN_RATIO = 0.618;

/** @type {<Fields extends Partial<Item> & Pick<Item, "type" | "key" | "name">>(fields: Fields) => Item & Fields} */
function addItem(fields) {
  const item = {
    index: 0,
    detail: "",
    kind: fields.type,
    path: "",
    hue: fields.parent?.hue ?? NOTE_HUE,
    rank: 0,
    test: false,
    aside: false,
    parent: undefined,
    children: [],
    ...fields,
  };
  items.set(item.key, item);
  fields.parent?.children.push(item);
  return item;
}

export const root = addItem({ type: "root", key: "map", name: site.name });

export const parts = site.parts.map(({ name, size, circle }, index) => {
  const [head, ...rest] = name.split(": ");
  return addItem({
    type: "community",
    key: `part:${head}`,
    kind: "part",
    index,
    name: head,
    detail: rest.join(": "),
    rank: size,
    circle,
    parent: root,
    // Amber and red, from 0 to 110, are kept for findings.
    hue: 115 + ((0.62 + index * GOLDEN_RATIO) % 1) * 235,
  });
});

/** @type {(file: FileRecord) => string} */
const nameInPart = ({ part, aside, path }) => `${part}/${aside}/${path.split("/").at(-1)}`;
const namesakes = tally(site.files.map(nameInPart));

/** @type {File[]} */
export const files = site.files.map((record, index) => {
  const { path, part, circle, rank = 0, test = false, aside = false } = record;
  // `index.ts`, or one of five `base.py`, says nothing without its folder.
  const isVague =
    /\/(__init__|index|mod)\.\w+$/.test(path) || Number(namesakes.get(nameInPart(record))) > 1;
  const name = path
    .split("/")
    .slice(isVague ? -2 : -1)
    .join("/");
  return addItem({
    type: "file",
    key: `file:${path}`,
    detail: path.slice(0, -name.length),
    parent: part === undefined ? undefined : parts[part],
    ...{ index, name, path, rank, test, aside, circle, record },
  });
});

const findingsByNote = Map.groupBy(site.findings, (finding) => finding.note_index);
const findingsByPath = Map.groupBy(site.findings, (finding) => finding.path);

/** @type {Note[]} */
export const notes = site.notes.map((record, index) => {
  const note = addItem({
    type: "note",
    key: record.address,
    index,
    name: record.label,
    detail: record.title,
    kind: record.kind,
    path: record.path,
    record,
    findings: findingsByNote.get(index) ?? [],
  });
  items.set(`note:${record.key}`, note);
  return note;
});

/** The item and everything that holds it, innermost first. @type {(item?: Item) => Item[]} */
export const lineage = (item) => (item ? [item, ...lineage(item.parent)] : []);

/** @type {(item: Item) => File} */
export const fileOf = (item) =>
  files[(item.type === "symbol" && item.parent ? item.parent : item).index];

/** @type {(a: Item, b: Item) => number} */
export const centralFirst = (a, b) => Number(a.aside) - Number(b.aside) || b.rank - a.rank;

/** Whether a qualified name is another, or that of a member of it. @type {(name: string | null, outer: string) => boolean} */
export const isWithin = (name, outer) => name === outer || Boolean(name?.startsWith(`${outer}.`));

/** The findings in a file, or in one symbol of it. @type {(path: string, symbol?: string) => Finding[]} */
export const findingsAt = (path, symbol) =>
  (findingsByPath.get(path) ?? []).filter((it) => !symbol || isWithin(it.symbol, symbol));

/** A note's findings, or those in some code. @type {(item: Item) => Finding[]} */
export function findingsOf(item) {
  if (item.type === "note") return notes[item.index].findings;
  if (item.type === "root" || item.type === "community") return item.children.flatMap(findingsOf);
  return findingsAt(item.path, item.type === "symbol" ? item.name : undefined);
}

/** @type {(finding: Finding) => boolean} */
export const isDrift = (finding) => finding.code === "needs_review";

/** @type {(finding: Finding) => boolean} */
export const isViolation = (finding) => finding.code === "violation";

/** Any other finding that fails `check`. @type {(finding: Finding) => boolean} */
export const isProblem = (finding) =>
  !isDrift(finding) && !isViolation(finding) && ["error", "warning"].includes(finding.severity);

/** The notes on some files, each with the number of files that it is on, the most first. @param {Item[]} some */
export const notesOnFiles = (some) =>
  [...tally(some.flatMap((file) => fileOf(file).record.notes))]
    .sort((a, b) => b[1] - a[1])
    .map(([index, count]) => ({ note: notes[index], count }));

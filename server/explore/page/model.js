// Turns the embedded JSON into linked items, and answers questions about them.

import { byId } from "./dom.js";

/**
 * @typedef {{x: number, y: number, r: number}} Circle
 * @typedef {{from: Item, to: Item, kind: string}} Edge
 * @typedef {{code: string, severity: string, message: string}} Finding
 *
 * @typedef {object} Item The repository, a community, a file, a symbol or a note.
 * @property {"root" | "community" | "file" | "symbol" | "note"} type
 * @property {string} key Names the item in the address.
 * @property {string} name
 * @property {string} detail
 * @property {string} kind
 * @property {string} path
 * @property {number} hue
 * @property {number} rank
 * @property {boolean} test
 * @property {boolean} aside A test, an example or someone else's code.
 * @property {boolean} drifted
 * @property {Item | undefined} parent
 * @property {Item[]} children
 * @property {Edge[]} incoming
 * @property {Edge[]} outgoing
 * @property {Map<Item, boolean>} notes What governs it or its parts, and whether that has drifted.
 * @property {Map<Item, boolean>} anchored The same, for the item as a whole alone.
 * @property {any} data Its record in the embedded JSON.
 */

export const atlas = JSON.parse(byId("atlas").textContent ?? "");

/** @type {Map<string, Item>} */
export const items = new Map();

const NOTE_HUE = 295;
const GOLDEN_RATIO = 0.618;

/** @type {(type: Item["type"], key: string, data: any, fields: Partial<Item>) => Item} */
function addItem(type, key, data, fields) {
  const { parent } = fields;
  /** @type {Item} */
  const item = {
    type,
    key: `${type}:${key}`,
    name: data.name,
    detail: "",
    kind: data.kind ?? type,
    path: data.path ?? parent?.path ?? "",
    hue: parent?.hue ?? NOTE_HUE,
    rank: data.rank ?? 0,
    test: data.test ?? false,
    aside: data.aside ?? false,
    drifted: false,
    parent,
    children: [],
    incoming: [],
    outgoing: [],
    notes: new Map(),
    anchored: new Map(),
    data,
    ...fields,
  };
  // Overloads share a name.
  while (items.has(item.key)) item.key += "'";
  items.set(item.key, item);
  parent?.children.push(item);
  return item;
}

/** @type {(records: any[], make: (record: any, index: number) => Item) => Item[]} */
const addAll = (records, make) => records.map(make);

export const root = addItem("root", "", atlas, {});

export const communities = addAll(atlas.communities, (community, index) =>
  addItem("community", community.name, community, {
    parent: root,
    // Amber, from 45 to 100, is kept for drift.
    hue: 100 + ((0.5 + index * GOLDEN_RATIO) % 1) * 305,
  }),
);

/** How often each entry occurs. @type {<T>(list: T[]) => Map<T, number>} */
export const tally = (list) =>
  list.reduce((counts, entry) => counts.set(entry, (counts.get(entry) ?? 0) + 1), new Map());

/** @type {(file: {community: number, aside: boolean, path: string}) => string} */
const nameInCommunity = ({ community, aside, path }) =>
  `${community}/${aside}/${path.split("/").at(-1)}`;
const namesakes = tally(atlas.files.map(nameInCommunity));

export const files = addAll(atlas.files, (file, index) => {
  // `index.ts`, or one of five `base.py`, says nothing without its folder.
  const vague =
    /\/(__init__|index|mod)\.\w+$/.test(file.path) ||
    Number(namesakes.get(nameInCommunity(file))) > 1;
  const name = file.path
    .split("/")
    .slice(vague ? -2 : -1)
    .join("/");
  return addItem("file", file.path, Object.assign(file, { index }), {
    name,
    detail: file.path.slice(0, -name.length),
    parent: communities[file.community],
  });
});

export const symbols = addAll(atlas.symbols, (symbol) => {
  const parent = files[symbol.file];
  return addItem("symbol", `${parent.path}#${symbol.name}`, symbol, {
    parent,
    detail: `${parent.path}:${symbol.line}`,
  });
});

/** Edges and notes refer to code by its place in this list. */
export const code = files.concat(symbols);

export const notes = addAll(atlas.notes, (note) =>
  addItem("note", `${note.path}#${note.id}`, note, {
    name: note.id,
    detail: note.title,
    drifted: note.drifted.length > 0,
  }),
);

/** @type {(from: Item, to: Item, kind: string) => Edge} */
function addEdge(from, to, kind) {
  const edge = { from, to, kind };
  from.outgoing.push(edge);
  to.incoming.push(edge);
  return edge;
}

/** @type {Edge[]} */
export const edges = atlas.edges.map((/** @type {[number, number, string]} */ [from, to, kind]) =>
  addEdge(code[from], code[to], kind),
);

// A call to a method may run any override of it.
for (const [base, override] of atlas.overrides) addEdge(code[base], code[override], "dispatches");

/** The item and everything that holds it, innermost first. @type {(item?: Item) => Item[]} */
export const lineage = (item) => (item ? [item, ...lineage(item.parent)] : []);

for (const [from, to, kind] of atlas.links) addEdge(notes[from], notes[to], kind);

for (const note of notes) {
  const drifted = new Set(note.data.drifted);
  for (const index of note.data.governs) {
    code[index].anchored.set(note, drifted.has(index));
    for (const item of lineage(code[index])) {
      item.notes.set(note, drifted.has(index) || item.notes.get(note) === true);
      item.drifted ||= drifted.has(index);
    }
  }
}

/** What governs an item: for a symbol, through its type and its file too. @param {Item} item */
export function notesOn(item) {
  if (item.type !== "symbol" || !item.parent) return item.notes;
  const owner = items.get(item.key.replace(/\.[^.#]+$/, ""));
  const inherited = [owner, item.parent].flatMap((holder) => [...(holder?.anchored ?? [])]);
  return new Map([...item.notes, ...inherited.filter(([note]) => !item.notes.has(note))]);
}

/** @type {(note: Item) => Item[]} */
export const governed = (note) =>
  note.data.governs.map((/** @type {number} */ index) => code[index]);

/** The item and all the code in it, or for a note in what it governs. @type {(item: Item) => Item[]} */
export function contents(item) {
  if (item.type === "note") return governed(item).flatMap(contents);
  if (item.type !== "symbol") return [item, ...item.children.flatMap(contents)];
  const { line, end } = item.data;
  const members = (item.parent?.children ?? []).filter(
    (other) =>
      other.name.startsWith(`${item.name}.`) && other.data.line >= line && other.data.end <= end,
  );
  return [item, ...members];
}

/** @type {(item: Item) => Item} */
export const fileOf = (item) => (item.type === "symbol" && item.parent) || item;

/** @type {(a: Item, b: Item) => number} */
export const centralFirst = (a, b) => Number(a.aside) - Number(b.aside) || b.rank - a.rank;

/** @type {string[] | undefined} */
let sources;

/** The text of an item's file; parsed on first use, since it is most of the page. @param {Item} item */
export function sourceOf(item) {
  sources ??= /** @type {string[]} */ (JSON.parse(byId("sources").textContent ?? ""));
  return sources.at(fileOf(item).data.index);
}

/** Items whose name or path holds every word, closest names first. @param {string} query */
export function search(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const phrase = words.join(" ");
  /** @type {{item: Item, closeness: number}[]} */
  const found = [];
  for (const item of phrase ? items.values() : []) {
    const name = (item.type === "note" ? `${item.name} ${item.detail}` : item.name).toLowerCase();
    const all = `${name} ${item.path.toLowerCase()}`;
    if (item === root || !words.every((word) => all.includes(word))) continue;
    const exact = name === phrase || name.endsWith(`.${phrase}`);
    const closeness =
      2 * Number(exact) + 2 * Number(name.includes(phrase)) + Number(item.type === "note");
    found.push({ item, closeness });
  }
  return found
    .sort((a, b) => b.closeness - a.closeness || centralFirst(a.item, b.item))
    .map(({ item }) => item);
}

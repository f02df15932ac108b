// Chooses what each view of the map draws, and where. Bubbles arrive laid out; the rest are columns of cards.
//
// Headings and captions count everything, whatever the filters hide.

import { contents, dependentsOf, governedBy, symbols, usersOf, usesOf } from "./code.js";
import { block } from "./data.js";
import { counted, tally } from "./dom.js";
import { centralFirst, fileOf, files, notes, root } from "./model.js";
import { chosen, mapFilter } from "./state.js";

/** @import { Circle } from "./data.js" */
/** @import { Item } from "./model.js" */

/**
 * @typedef {Circle & {item: Item, hue: number, card: boolean, focus?: boolean}} Mark
 * @typedef {{from: Item, to: Item, weight?: number}} Pair
 * @typedef {Required<Pair>} Link
 * @typedef {{text: string, x: number, y: number, role?: "more" | "hidden"}} Heading
 * @typedef {{marks: Mark[], links: Link[], headings: Heading[], caption: string, hidden: number}} Scene
 * @typedef {{title: string, members: Item[], unfiltered?: boolean, order?: (a: Item, b: Item) => number}} Column
 * @typedef {(item: Item) => Scene | Promise<Scene>} View
 */

export const CARD = { width: 244, height: 44 };
/** How many items a column shows at first. */
export const ROWS = 11;
const COLUMN_STEP = CARD.width + 72;
const ROW_STEP = CARD.height + 10;
/** What is farther away than this shares one column. */
const BLAST_COLUMNS = 3;
const LINKS_PER_BUBBLE = 2;
const FOLDER_HUES = [0, 24, -24, 48, -48];

/**
 * Adds pairs up between whatever stands for their ends.
 * @type {(pairs: Pair[], standIn: (item: Item) => Item | undefined) => Link[]}
 */
function bundle(pairs, standIn) {
  /** @type {Map<Item, Map<Item, Link>>} */
  const bundles = new Map();
  for (const pair of pairs) {
    const [from, to] = [standIn(pair.from), standIn(pair.to)];
    if (!from || !to || from === to) continue;
    const targets = bundles.get(from) ?? new Map();
    const link = targets.get(to) ?? { from, to, weight: 0 };
    link.weight += pair.weight ?? 1;
    bundles.set(from, targets.set(to, link));
  }
  return [...bundles.values()].flatMap((targets) => [...targets.values()]);
}

/** Every pair of files of which one uses the other. @returns {Promise<Pair[]>} */
const fileLinks = async () =>
  (await block("map")).flatMap((used, from) =>
    used.map(([to, weight]) => ({ from: files[from], to: files[to], weight })),
  );

/** @param {Item} item */
const folderOf = (item) => item.path.replace(/[^/]*$/, "");

/** The children of the root or of a part, each with its strongest links. @type {(item: Item) => Promise<Scene>} */
async function bubbles(item) {
  const passes = mapFilter();
  const shown = item.children.filter(passes).sort(centralFirst);
  const standIns = new Map(
    shown.flatMap((child) =>
      (item === root ? child.children.filter(passes) : [child]).map((file) => [file, child]),
    ),
  );
  const all = bundle(await fileLinks(), (file) => standIns.get(file)).sort(
    (a, b) => b.weight - a.weight,
  );
  const links = [...Map.groupBy(all, (link) => link.from).values()].flatMap((own) =>
    own.slice(0, LINKS_PER_BUBBLE),
  );
  // Within a part, a shade tells the folders apart.
  const folders = [...new Set(item.children.map(folderOf))];
  const hueOf = (/** @type {Item} */ child) =>
    child.hue + FOLDER_HUES[folders.indexOf(folderOf(child)) % FOLDER_HUES.length];
  const cut = links.length < all.length ? `the strongest ${links.length} of ` : "";
  return {
    marks: shown.map((child) => ({
      x: 0,
      y: 0,
      r: 0,
      ...child.circle,
      item: child,
      card: false,
      hue: hueOf(child),
    })),
    links,
    headings: [],
    caption: `${counted(item.children.length, item === root ? "part" : "file")} · ${cut}${counted(all.length, "link")} here`,
    hidden: item.children.length - shown.length,
  };
}

/**
 * Sets columns side by side, each cut to its first rows, and links neighbouring ones.
 * @type {(list: Column[], pairs: Pair[], focus: Item, caption: string) => Scene}
 */
function columns(list, pairs, focus, caption) {
  const [passes, rows] = [mapFilter(), Math.max(ROWS, Number(chosen("rows")) || 0)];
  /** @type {Scene} */
  const scene = { marks: [], links: [], headings: [], caption, hidden: 0 };
  const filled = list.filter(({ members }) => members.length > 0);
  filled.forEach(({ title, members, order, unfiltered }, index) => {
    const passing = members.filter((item) => unfiltered || !title || passes(item));
    const shown = passing.slice(0, rows).sort(order ?? (() => 0));
    const x = index * COLUMN_STEP;
    const top = rows > ROWS ? 0 : ((1 - Math.max(1, shown.length)) * ROW_STEP) / 2;
    shown.forEach((item, row) => {
      scene.marks.push({
        item,
        x,
        y: top + row * ROW_STEP,
        r: 0,
        hue: item.hue,
        card: true,
        focus: !title && item === focus,
      });
    });
    if (title)
      scene.headings.push({ text: `${title} · ${members.length}`, x, y: top - CARD.height + 8 });
    const [cut, hidden] = [passing.length - shown.length, members.length - passing.length];
    const y = top + shown.length * ROW_STEP - 8;
    if (cut) scene.headings.push({ text: `Show ${cut} more`, x, y, role: "more" });
    if (hidden)
      scene.headings.push({
        text: `Show ${hidden} hidden by the filters`,
        x,
        y: y + (cut ? 26 : 0),
        role: "hidden",
      });
    scene.hidden += hidden;
  });
  // An item can stand on both sides: it uses from the left, and is used on the right.
  const rightmost = new Map(scene.marks.map(({ item, x }) => [item, x]));
  const leftmost = new Map(scene.marks.toReversed().map(({ item, x }) => [item, x]));
  scene.links = bundle(pairs, (item) => (leftmost.has(item) ? item : undefined)).filter(
    ({ from, to }) => Number(leftmost.get(from)) < Number(rightmost.get(to)),
  );
  return scene;
}

/** The distinct items, most often listed first. @param {Item[]} list */
function commonest(list) {
  const counts = tally(list);
  const count = (/** @type {Item} */ item) => counts.get(item) ?? 0;
  return [...counts.keys()].sort(
    (a, b) => Number(a.aside) - Number(b.aside) || count(b) - count(a) || b.rank - a.rank,
  );
}

/** The uses that enter and leave a file or a symbol. @type {(item: Item) => {incoming: Pair[], outgoing: Pair[]}} */
export function crossings(item) {
  const inside = new Set(contents(item));
  const outgoing = [...inside].flatMap((from) => usesOf(from).map((to) => ({ from, to })));
  return {
    incoming:
      item.type === "symbol"
        ? usersOf(item)
        : item.children.flatMap(usersOf).filter(({ from }) => !inside.has(from)),
    outgoing: outgoing.filter(({ to }) => !inside.has(to)),
  };
}

/** A file's symbols but its fields and locals. @param {Item} file */
export const mainSymbols = (file) =>
  file.children.filter((it) => !symbols[it.index].has("isPart")).sort(centralFirst);

/** A file's symbols, between the files that use them and the files they use. @type {View} */
function outline(file) {
  const { incoming, outgoing } = crossings(file);
  const users = incoming.map(({ from, to }) => ({ from: fileOf(from), to }));
  const used = outgoing.map(({ from, to }) => ({ from, to: fileOf(to) }));
  const own = mainSymbols(file);
  // Files linked to the symbols that are drawn come first.
  const drawn = new Set(own.slice(0, ROWS));
  /** @type {(pairs: Pair[], far: "from" | "to", near: "from" | "to") => Item[]} */
  const side = (pairs, far, near) => [
    ...new Set(
      [pairs.filter((pair) => drawn.has(pair[near])), pairs].flatMap((some) =>
        commonest(some.map((pair) => pair[far])),
      ),
    ),
  ];
  const [left, right] = [side(users, "from", "to"), side(used, "to", "from")];
  /** @type {Column[]} */
  const list = [
    { title: "Used by", members: left },
    { title: "Defines", members: own, unfiltered: file.aside, order: (a, b) => a.index - b.index },
    { title: "Uses", members: right },
  ];
  return columns(
    list,
    [...users, ...used],
    file,
    `${counted(own.length, "symbol")}, used by ${counted(left.length, "file")}`,
  );
}

/** @type {(left: Item[], item: Item, right: Item[]) => Pair[]} */
const pairsAround = (left, item, right) => [
  ...left.map((from) => ({ from, to: item })),
  ...right.map((to) => ({ from: item, to })),
];

/** What uses an item and what it uses, at its own level. @type {(item: Item) => Promise<Scene>} */
async function oneHop(item) {
  const between =
    item.type === "community"
      ? bundle(await fileLinks(), (file) => file.parent).sort((a, b) => b.weight - a.weight)
      : undefined;
  const { incoming, outgoing } = between
    ? {
        incoming: between.filter(({ to }) => to === item),
        outgoing: between.filter(({ from }) => from === item),
      }
    : crossings(item);
  const level = (/** @type {Item} */ other) => (item.type === "file" ? fileOf(other) : other);
  const left = commonest(incoming.map(({ from }) => level(from)));
  const right = commonest(outgoing.map(({ to }) => level(to)));
  const list = [
    { title: "Used by", members: left },
    { title: "", members: [item] },
    { title: "Uses", members: right },
  ];
  const users = left.length
    ? `used by ${left.length}`
    : "no users found, which does not prove it unused";
  return columns(list, pairsAround(left, item, right), item, `${users} · uses ${right.length}`);
}

/** What depends on an item, the farthest on the left. @type {(item: Item) => Promise<Scene>} */
async function blast(item) {
  const { levels, completeTo } = await dependentsOf(item);
  const near = levels.slice(0, BLAST_COLUMNS).map((pairs, index) => ({
    title: `${counted(index + 1, "step")} away`,
    members: pairs.map(({ from }) => from),
  }));
  near[0]?.members.sort(centralFirst);
  const far = levels.slice(BLAST_COLUMNS).flatMap((pairs) => pairs.map(({ from }) => from));
  const list = [
    { title: "Farther", members: far },
    ...near.reverse(),
    { title: "", members: [item] },
  ];
  const pairs = levels.flat();
  const found = `${counted(pairs.length, "dependent")} outside tests`;
  const caption =
    completeTo === null
      ? found
      : `${found}; beyond ${counted(completeTo, "step")} there may be more, which review --all lists`;
  return columns(list, pairs, item, pairs.length ? caption : "no dependents found outside tests");
}

/** A note between related notes and the code that it governs. @type {View} */
function governance(note) {
  const related = commonest(notes[note.index].record.relations.map((it) => notes[it.note]));
  const members = governedBy(note);
  const list = [
    { title: "Related", members: related },
    { title: "", members: [note] },
    { title: "Governs", members },
  ];
  return columns(
    list,
    pairsAround(related, note, members),
    note,
    `governs ${counted(members.length, "place")}`,
  );
}

const HOP = { id: "hop", label: "One hop", draw: oneHop };
const BLAST = { id: "blast", label: "Blast radius", draw: blast };
/** It is a listing, and no scene. */
const SOURCE = { id: "source", label: "Source" };

/** The views of an item; the first is its default. @type {(item: Item) => {id: string, label: string, draw?: View}[]} */
export const viewsOf = (item) =>
  ({
    root: [{ id: "map", label: "Parts", draw: bubbles }],
    community: [{ id: "map", label: "Files", draw: bubbles }, HOP],
    file:
      item.children.length > 0
        ? [{ id: "outline", label: "Symbols", draw: outline }, HOP, BLAST, SOURCE]
        : item.parent
          ? [SOURCE, HOP]
          : [SOURCE],
    symbol: [HOP, BLAST, SOURCE],
    note: [{ id: "governs", label: "Governs", draw: governance }, BLAST],
  })[item.type];

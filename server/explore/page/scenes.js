// Chooses what each view draws, and where. Maps of bubbles arrive laid out; the rest are columns of cards.

import { counted } from "./dom.js";
import { centralFirst, contents, edges, fileOf, governed, notes, root, tally } from "./model.js";
import { ROWS, passes } from "./state.js";

/** @import { Circle, Edge, Item } from "./model.js" */

/**
 * @typedef {Circle & {item: Item, hue: number, card: boolean, focus?: boolean}} Mark
 * @typedef {{from: Item, to: Item, weight: number}} Link
 * @typedef {{text: string, x: number, y: number, more?: boolean}} Heading
 * @typedef {{marks: Mark[], links: Link[], headings: Heading[], caption: string}} Scene
 * @typedef {{title: string, members: Item[], order?: (a: Item, b: Item) => number}} Column
 */

export const CARD = { width: 236, height: 42 };
const COLUMN_STEP = CARD.width + 92;
const ROW_STEP = CARD.height + 14;
const BLAST_DEPTH = 3;
const LINKS_PER_BUBBLE = 3;
const FOLDER_HUES = [0, 32, -32, 64, -64, 96, -96];

/**
 * Adds edges up between whatever stands for their ends.
 * @param {Iterable<Pick<Edge, "from" | "to">>} list
 * @param {(item: Item) => Item | undefined} standIn
 */
function bundle(list, standIn) {
  /** @type {Map<Item, Map<Item, Link>>} */
  const bundles = new Map();
  for (const edge of list) {
    const [from, to] = [standIn(edge.from), standIn(edge.to)];
    if (!from || !to || from === to) continue;
    const targets = bundles.get(from) ?? new Map();
    const link = targets.get(to) ?? { from, to, weight: 0 };
    link.weight += 1;
    bundles.set(from, targets.set(to, link));
  }
  return [...bundles.values()].flatMap((targets) => [...targets.values()]);
}

/** @param {Item} item */
const folderOf = (item) => item.path.replace(/[^/]*$/, "");

/** The children of the root or of a community, each with its strongest links. @type {(item: Item) => Scene} */
function bubbles(item) {
  const shown = item.children.filter(
    (child) => passes(child) && (child.children.length > 0 || child.notes.size > 0),
  );
  const standIns = new Map(
    shown.flatMap((child) =>
      contents(child)
        .filter(passes)
        .map((part) => [part, child]),
    ),
  );
  const uses = edges.filter(({ kind }) => kind !== "imports");
  const all = bundle(uses, (part) => standIns.get(part)).sort((a, b) => b.weight - a.weight);
  /** @type {Map<Item, number>} */
  const drawn = new Map();
  const links = all.filter(({ from }) => {
    const count = drawn.get(from) ?? 0;
    drawn.set(from, count + 1);
    return count < LINKS_PER_BUBBLE;
  });
  // Within a community, a shade tells the folders apart.
  const folders = [...new Set(item.children.map(folderOf))];
  const hueOf = (/** @type {Item} */ child) =>
    child.hue + FOLDER_HUES[folders.indexOf(folderOf(child)) % FOLDER_HUES.length];
  const what =
    item === root
      ? counted(shown.length, "community", "communities")
      : counted(shown.length, "file");
  const cut = links.length < all.length ? `the strongest ${links.length} of ` : "";
  return {
    marks: shown
      .sort(centralFirst)
      .map((child) => ({ ...child.data.circle, item: child, card: false, hue: hueOf(child) })),
    links,
    headings: [],
    caption: `${what} · ${cut}${counted(all.length, "link")}`,
  };
}

/**
 * Sets columns side by side, each cut to its first rows, and links neighbouring ones.
 * @type {(list: Column[], pairs: Pick<Edge, "from" | "to">[], focus: Item, rows: number) => Scene}
 */
function columns(list, pairs, focus, rows) {
  /** @type {Scene} */
  const scene = { marks: [], links: [], headings: [], caption: "" };
  const filled = list.filter(({ members }) => members.length > 0);
  filled.forEach(({ title, members, order }, index) => {
    const shown = members.slice(0, rows).sort(order ?? (() => 0));
    const x = index * COLUMN_STEP;
    const top = rows > ROWS ? 0 : ((1 - shown.length) * ROW_STEP) / 2;
    shown.forEach((item, row) => {
      scene.marks.push({
        item,
        x,
        y: top + row * ROW_STEP,
        r: 0,
        hue: item.hue,
        card: true,
        focus: item === focus,
      });
    });
    if (title)
      scene.headings.push({ text: `${title} · ${members.length}`, x, y: top - CARD.height });
    if (shown.length < members.length) {
      const y = top + shown.length * ROW_STEP - 8;
      scene.headings.push({ text: `${members.length - shown.length} more…`, x, y, more: true });
    }
  });
  // An item can stand on both sides: it uses from the left, and is used on the right.
  const rightmost = new Map(scene.marks.map(({ item, x }) => [item, x]));
  const leftmost = new Map(scene.marks.toReversed().map(({ item, x }) => [item, x]));
  scene.links = bundle(pairs, (item) => (leftmost.has(item) ? item : undefined)).filter(
    ({ from, to }) =>
      to.type === "note"
        ? leftmost.get(from) !== leftmost.get(to)
        : Number(leftmost.get(from)) < Number(rightmost.get(to)),
  );
  return scene;
}

/** The distinct items that pass the filters, most often listed first. @param {Item[]} list */
function commonest(list) {
  const counts = tally(list);
  const count = (/** @type {Item} */ item) => counts.get(item) ?? 0;
  return [...counts.keys()]
    .filter(passes)
    .sort((a, b) => Number(a.aside) - Number(b.aside) || count(b) - count(a) || b.rank - a.rank);
}

/** The edges that enter and leave an item. To import a symbol is not yet to use it. @param {Item} item */
export function crossings(item) {
  const inside = new Set(contents(item));
  /** @type {(edge: Edge) => boolean} */
  const crosses = ({ from, to, kind }) =>
    inside.has(from) !== inside.has(to) && (item.type !== "symbol" || kind !== "imports");
  return {
    incoming: [...inside].flatMap((part) => part.incoming).filter(crosses),
    outgoing: [...inside].flatMap((part) => part.outgoing).filter(crosses),
  };
}

/** A file's symbols, between the files that use them and the files they use. @type {View} */
function outline(file, rows) {
  const { incoming, outgoing } = crossings(file);
  const users = incoming.map(({ from, to }) => ({ from: fileOf(from), to }));
  const used = outgoing.map(({ from, to }) => ({ from, to: fileOf(to) }));
  const own = file.children.filter((symbol) => file.aside || passes(symbol)).sort(centralFirst);
  // Files linked to the symbols that are drawn come first.
  const drawn = new Set(own.slice(0, rows));
  /** @type {(pairs: typeof users, far: "from" | "to", near: "from" | "to") => Item[]} */
  const side = (pairs, far, near) => [
    ...new Set(
      [pairs.filter((pair) => drawn.has(pair[near])), pairs].flatMap((some) =>
        commonest(some.map((pair) => pair[far])),
      ),
    ),
  ];
  const [left, right] = [side(users, "from", "to"), side(used, "to", "from")];
  const list = [
    { title: "Used by", members: left },
    {
      title: "Defines",
      members: own,
      order: (/** @type {Item} */ a, /** @type {Item} */ b) => a.data.line - b.data.line,
    },
    { title: "Uses", members: right },
  ];
  const caption = `${counted(own.length, "symbol")}, used by ${counted(left.length, "file")}`;
  return { ...columns(list, [...users, ...used], file, rows), caption };
}

/** @typedef {(item: Item, rows: number) => Scene} View */

/** What uses an item and what it uses, at its own level. @type {View} */
function oneHop(item, rows) {
  const { incoming, outgoing } = crossings(item);
  /** @type {(other: Item) => Item} */
  const level = (other) =>
    item.type === "symbol"
      ? other
      : (item.type === "community" && fileOf(other).parent) || fileOf(other);
  const left = commonest(
    incoming
      .map(({ from }) => from)
      .filter(passes)
      .map(level),
  );
  const right = commonest(
    outgoing
      .map(({ to }) => to)
      .filter(passes)
      .map(level),
  );
  const pairs = [
    ...left.map((from) => ({ from, to: item })),
    ...right.map((to) => ({ from: item, to })),
  ];
  const list = [
    { title: "Used by", members: left },
    { title: "", members: [item] },
    { title: "Uses", members: right },
  ];
  const caption = left.length
    ? `used by ${left.length}, uses ${right.length}`
    : "no users found, which does not prove it unused";
  return { ...columns(list, pairs, item, rows), caption };
}

/** Whatever reaches an item, by distance. @type {View} */
function blast(item, rows) {
  const seeds = new Set(contents(item));
  const seen = new Set(seeds);
  /** @type {Pick<Edge, "from" | "to">[]} */
  const pairs = [];
  /** @type {Column[]} */
  const list = [{ title: "", members: [item] }];
  let frontier = [...seeds];
  for (let distance = 1; distance <= BLAST_DEPTH; distance += 1) {
    const steps = frontier
      .flatMap((part) => part.incoming)
      .filter(({ from, kind }) => kind !== "imports" && !seen.has(from));
    for (const { from, to } of steps) pairs.push({ from, to: seeds.has(to) ? item : to });
    // The walk goes on through what the filters hide; those drawn first lead, so that links stay short.
    const reached = [...new Set(steps.map(({ from }) => from))];
    const members = (distance === 1 ? reached.sort(centralFirst) : reached).filter(passes);
    frontier = [...new Set([...members, ...reached])];
    for (const part of reached) seen.add(part);
    list.unshift({ title: `${counted(distance, "step")} away`, members });
  }
  const tests = [...seen].filter((part) => part.test && !seeds.has(part)).length;
  const caption = `${seen.size - seeds.size} within ${BLAST_DEPTH} steps, ${tests} of them in tests`;
  return { ...columns(list, pairs, item, rows), caption };
}

/** A note between related notes and the code that it governs. @type {View} */
function governance(note, rows) {
  const related = commonest([
    ...note.incoming.map(({ from }) => from),
    ...note.outgoing.map(({ to }) => to),
  ]);
  const members = governed(note)
    .filter(passes)
    .sort((a, b) => Number(b.notes.get(note)) - Number(a.notes.get(note)) || centralFirst(a, b));
  const pairs = [...note.incoming, ...note.outgoing, ...members.map((to) => ({ from: note, to }))];
  const list = [
    { title: "Related", members: related },
    { title: "", members: [note] },
    { title: "Governs", members },
  ];
  return {
    ...columns(list, pairs, note, rows),
    caption: `governs ${counted(members.length, "place")}`,
  };
}

/** Every note, by kind. @type {View} */
function library(item, rows) {
  const shown = notes.filter(passes).sort((a, b) => Number(b.drifted) - Number(a.drifted));
  const list = [...Map.groupBy(shown, (note) => note.kind)].map(([title, members]) => ({
    title,
    members,
  }));
  return {
    ...columns(
      list,
      shown.flatMap((note) => note.outgoing),
      item,
      rows,
    ),
    caption: counted(shown.length, "note"),
  };
}

const COMMUNITIES = { id: "map", label: "Communities", draw: bubbles };
const LIBRARY = { id: "notes", label: "All notes", draw: library };
const HOP = { id: "hop", label: "One hop", draw: oneHop };
const BLAST = { id: "blast", label: "Blast radius", draw: blast };

/** The views of each type of item; the first is its default. @type {Record<Item["type"], {id: string, label: string, draw: View}[]>} */
export const VIEWS = {
  root:
    root.children.length === 0
      ? [LIBRARY]
      : notes.length === 0
        ? [COMMUNITIES]
        : [COMMUNITIES, LIBRARY],
  community: [{ id: "map", label: "Files", draw: bubbles }, HOP],
  file: [{ id: "outline", label: "Symbols", draw: outline }, HOP, BLAST],
  symbol: [HOP, BLAST],
  note: [{ id: "governs", label: "Governs", draw: governance }, BLAST],
};

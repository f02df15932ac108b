// The symbols, with the answers of `callers`, `why` and `review` for each. The log needs none of this.

import { block, once } from "./data.js";
import { files, isWithin, items } from "./model.js";

/** @import { Blocks, Reason } from "./data.js" */
/** @import { Item } from "./model.js" */

/** In the order of `Via` in `graph/reach/links.rs`. */
const VIAS = /** @type {const} */ (["call", "dispatch", "reference", "inheritance", "type"]);
const FLAGS = { test: 1, isPart: 2 };
const NUMBERS_PER_USE = 4;
/** As `PER_BLOCK` in `api/explore/blast.rs`. */
const BLASTS_PER_BLOCK = 4096;

/** @typedef {{from: Item, to: Item, line: number, via: typeof VIAS[number], likely: boolean, through?: Item}} Use */

/** @type {Item[]} */
const NO_CHILDREN = [];

/** A project may have half a million, so what can be derived is not stored. */
export class CodeSymbol {
  type = /** @type {const} */ ("symbol");
  children = NO_CHILDREN;

  /** @param {Blocks["symbols"]} columns @param {number} index @param {Item} parent */
  constructor(columns, index, parent) {
    this.columns = columns;
    this.index = index;
    this.parent = parent;
    this.name = columns.name[index];
    this.kind = columns.kind[index];
    this.line = columns.line[index];
    this.rank = columns.rank[index];
    this.test = this.has("test");
    this.aside = this.test || parent.aside;
    this.path = parent.path;
    this.hue = parent.hue;
  }

  get key() {
    return `symbol:${this.path}#${this.name}`;
  }

  get detail() {
    return `${this.path}:${this.line}`;
  }

  get group() {
    return this.columns.group[this.index];
  }

  /** Its first and last line, with its comment. */
  get extent() {
    return [this.line - this.columns.above[this.index], this.line + this.columns.below[this.index]];
  }

  /** @param {keyof typeof FLAGS} flag */
  has(flag) {
    return (this.columns.flags[this.index] & FLAGS[flag]) !== 0;
  }
}

/** Empty until they are loaded. @type {CodeSymbol[]} */
export const symbols = [];

export const loadSymbols = once(async () => {
  const columns = await block("symbols");
  for (const file of files) {
    for (let count = file.record.symbols ?? 0; count > 0; count -= 1) {
      const symbol = new CodeSymbol(columns, symbols.length, file);
      symbols.push(symbol);
      file.children.push(symbol);
    }
  }
});

/** @type {Pick<Blocks, "users" | "reasons" | "governed">} */
let answers;

/** Everything below needs this first. */
export const loadCode = once(async () => {
  const blocks = [block("users"), block("reasons"), block("governed"), loadSymbols()];
  const [users, reasons, governed] = /** @type {any[]} */ (await Promise.all(blocks));
  answers = { users, reasons, governed };
});

/** The item that an address names, if the page has it. @type {(key: string) => Promise<Item | undefined>} */
export async function itemAt(key) {
  if (!key.startsWith("symbol:")) return items.get(key);
  await loadSymbols();
  // A path may hold a `#`, and so may a name.
  const found = [...key.matchAll(/#/g)].flatMap(({ index }) => {
    const file = items.get(`file:${key.slice("symbol:".length, index)}`);
    return file?.children.find((symbol) => symbol.name === key.slice(index + 1)) ?? [];
  });
  return found.at(0);
}

/** The blocks number the files, then the symbols, then the notes. @param {Item} item */
const numberOf = (item) =>
  item.index +
  (item.type === "file" ? 0 : files.length) +
  (item.type === "note" ? symbols.length : 0);

/** @type {(number: number) => Item} */
const numbered = (number) => files[number] ?? symbols[number - files.length];

/** Undoes `encoded` in `api/explore/users.rs`. @type {(numbers: number[], to: Item) => Use[]} */
function decodeUses(numbers, to) {
  const uses = [];
  let user = 0;
  for (let at = 0; at < numbers.length; at += NUMBERS_PER_USE) {
    user += numbers[at];
    const [from, via] = [numbered(user), VIAS[numbers[at + 2] >> 1]];
    uses.push({
      from,
      to,
      line: numbers[at + 1] + (from instanceof CodeSymbol ? from.line : 0),
      via,
      likely: numbers[at + 2] % 2 === 1,
      through: via === "dispatch" ? symbols[numbers[at + 3]] : undefined,
    });
  }
  return uses;
}

/** What `callers` lists for a symbol, and its subtypes. @type {(item: Item) => Use[]} */
export function usersOf(item) {
  if (item.type !== "symbol") return [];
  const { direct, dispatched, shared } = answers.users;
  return decodeUses(direct[item.index], item).concat(
    decodeUses(shared[dispatched[item.index]], item),
  );
}

/** For each file and then each symbol, the symbols among whose users it is. */
const usedBy = once(() => {
  /** @type {(number[] | undefined)[]} */
  const used = new Array(files.length + symbols.length);
  answers.users.direct.forEach((numbers, to) => {
    for (let at = 0, user = 0; at < numbers.length; at += NUMBERS_PER_USE) {
      user += numbers[at];
      const list = (used[user] ??= []);
      if (list.at(-1) !== to) list.push(to);
    }
  });
  return used;
});

/** The symbols that a symbol, or a file's top level, names. @type {(item: Item) => Item[]} */
export const usesOf = (item) => (usedBy()[numberOf(item)] ?? []).map((to) => symbols[to]);

/**
 * What `review` lists as depending on an item: by distance, each with what it depends on.
 * @type {(item: Item) => Promise<{levels: {from: Item, to: Item}[][], completeTo: number | null}>}
 */
export async function dependentsOf(item) {
  const number = numberOf(item);
  const held = await block(`blast-${Math.floor(number / BLASTS_PER_BLOCK)}`);
  const answer = held.answers[held.items[number % BLASTS_PER_BLOCK]];
  let last = 0;
  const all = [item, ...answer.dependents.map((step) => numbered((last += step)))];
  const pairs = answer.on.map((on, at) => ({ from: all[at + 1], to: all[on] }));
  return {
    levels: answer.counts.map((count) => pairs.splice(0, count)),
    completeTo: answer.complete_to,
  };
}

/** What `why` gives for a file or a symbol. @type {(item: Item) => Reason[]} */
export function reasonsFor(item) {
  const { lists, reasons, ...byType } = answers.reasons;
  const list = lists[byType[item.type === "symbol" ? "symbols" : "files"][item.index]];
  return list.map((index) => reasons[index]);
}

/** @type {(note: Item) => Item[]} */
export const governedBy = (note) =>
  answers.governed[note.index].map(
    ({ file, symbol }) => files[file].children.find((it) => it.name === symbol?.[0]) ?? files[file],
  );

/** A file or symbol with all that is defined in it. @type {(item: Item) => Item[]} */
export const contents = (item) =>
  item.type === "symbol"
    ? (item.parent?.children ?? []).filter((other) => isWithin(other.name, item.name))
    : [item, ...item.children];

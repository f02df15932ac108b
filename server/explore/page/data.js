// Unpacks the blocks of data that `api/explore` wrote into the page, and gives their types.

import { byId } from "./dom.js";

/**
 * @typedef {{x: number, y: number, r: number}} Circle
 * @typedef {{path: string, line: number, symbol: string}} Site
 *
 * @typedef {object} Finding One of `check`'s.
 * @property {string} code
 * @property {"error" | "warning" | "info" | "hint"} severity
 * @property {string} path
 * @property {number} line
 * @property {string | null} symbol
 * @property {string} message
 * @property {string} [help]
 * @property {number | null} note_index
 * @property {number | null} invariant_index
 * @property {number | null} diff_index
 *
 * @typedef {object} Invariant
 * @property {string} text
 * @property {string} severity
 * @property {[string, string[]][]} rules
 * @property {"holds" | "violated" | "uncertain" | "on_change" | "prose" | "retired"} state
 *
 * @typedef {{name: string, inverse: boolean, note: number, proposed: boolean}} Relation
 *
 * @typedef {object} NoteRecord
 * @property {string} address
 * @property {string} key
 * @property {string} label
 * @property {string} title
 * @property {string} kind
 * @property {string} status
 * @property {boolean} retired
 * @property {string | null} date
 * @property {string | null} added
 * @property {string} path
 * @property {string} summary
 * @property {string[]} tags
 * @property {string | null} recurrence
 * @property {Invariant[]} invariants
 * @property {Relation[]} relations
 * @property {number} places
 *
 * @typedef {object} FileRecord Only a source file has the optional properties.
 * @property {string} path
 * @property {number[]} notes
 * @property {boolean} named
 * @property {number | null} source
 * @property {number} [part]
 * @property {Circle} [circle]
 * @property {number} [rank]
 * @property {boolean} [test]
 * @property {boolean} [aside]
 * @property {number} [symbols]
 *
 * @typedef {string | null | [string, [string, string][]]} Piece Text, the end of an element, or its start.
 * @typedef {{pieces: Piece[], fields: [string, unknown][], written: string | null}} NoteText
 * @typedef {{file: number, symbol: [string, number] | null, reason: string, declared: boolean}} Place
 * @typedef {{note: number, reason: string, sentence: string | null, indirect: boolean, invariants: number[]}} Reason
 * @typedef {{dependents: number[], on: number[], counts: number[], complete_to: number | null}} Blast
 * @typedef {{text: string, left_out: number}} Diff
 *
 * @typedef {object} Coverage
 * @property {Site[]} unnoted
 * @property {Site[]} untested
 * @property {string[]} unread
 * @property {{path: string, commits: number}[]} often_changed_without_notes
 * @property {number} commits_read
 * @property {string | null} history_problem
 *
 * @typedef {object} Project
 * @property {string} name
 * @property {string | null} commit
 * @property {string[]} caveats
 * @property {"no_source" | "budgeted" | "all_source"} disclosure
 * @property {NoteRecord[]} notes
 * @property {Finding[]} findings
 * @property {{name: string, cohesion: number, size: number, circle: Circle}[]} parts
 * @property {FileRecord[]} files
 * @property {Coverage} coverage
 *
 * @typedef {Record<"name" | "kind" | "group", string[]> & Record<"line" | "above" | "below" | "rank" | "flags", number[]>} SymbolColumns
 *
 * @typedef {{
 *   site: Project,
 *   texts: NoteText[],
 *   governed: Place[][],
 *   diffs: Diff[],
 *   map: [number, number][][],
 *   symbols: SymbolColumns,
 *   reasons: {files: number[], symbols: number[], lists: number[][], reasons: Reason[]},
 *   users: {direct: number[][], dispatched: number[], shared: number[][]},
 *   [blast: `blast-${number}`]: {items: number[], answers: Blast[]},
 *   [picture: `picture-${string}`]: string,
 *   [source: `source-${number}`]: Record<number, string>,
 * }} Blocks
 */

/** @type {Map<string, Promise<any>>} */
const unpacked = new Map();

/** @param {string} name */
function unpack(name) {
  const binary = atob(byId(`data-${name}`).textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = binary.charCodeAt(at);
  const packed = /** @type {ReadableStream} */ (new Response(bytes).body);
  return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @type {<Name extends keyof Blocks>(name: Name) => Promise<Blocks[Name]>} */
export function block(name) {
  const data = unpacked.get(name) ?? unpack(name);
  unpacked.set(name, data);
  return data;
}

/** Makes a function run only when first called, and give that result ever after. @type {<T>(make: () => T) => () => T} */
export function once(make) {
  /** @type {ReturnType<typeof make>} */
  let result;
  return () => (result ??= make());
}

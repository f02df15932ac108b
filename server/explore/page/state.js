// What the reader is looking at. All of it lives in the address, which gives back, forward and sharing.

import { CodeSymbol } from "./code.js";
import { files } from "./model.js";

/** @import { Item } from "./model.js" */

/** @typedef {Record<string, string | number | undefined>} Fields */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {string} section The link of the top bar that it lies under.
 * @property {HTMLElement} element
 * @property {() => void} [shown] Runs once the element is in the document.
 */

/** The choices that hold from one view to the next. */
const LASTING = ["theme", "show", "path"];

export const KINDS = ["functions", "types", "values", "tests", "examples"];

// A project of nothing but tests or examples would open empty.
export const DEFAULT_KINDS = files.some((file) => file.parent && !file.aside)
  ? KINDS.slice(0, 3)
  : KINDS;

/** @type {(hash: string) => Fields} */
const fieldsOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));

/** One value of the present address. @param {string} name */
export const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @param {Fields} fields */
function hashOf(fields) {
  const pairs = Object.entries(fields).filter(([, value]) => value);
  const encoded = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]));
  return `#${String(encoded).replace(/%(2F|3A|2C)/g, decodeURIComponent)}`;
}

/** @returns {Fields} */
const lasting = () => Object.fromEntries(LASTING.map((name) => [name, chosen(name)]));

/** The address of an item or a section, by its key. @type {(at: string, fields?: Fields) => string} */
export const address = (at, fields = {}) => hashOf({ at, ...lasting(), ...fields });

/** The present address with some changes. @param {Fields} changes */
export const amended = (changes) => hashOf({ ...fieldsOf(location.hash), ...changes });

/** Puts choices in the address, with no new step in the history. @param {Fields} changes */
export function choose(changes) {
  history.replaceState(history.state, "", new URL(amended(changes), location.href));
  const carried = Object.entries(changes).filter(([name]) => LASTING.includes(name));
  if (carried.length === 0) return;
  for (const link of document.querySelectorAll('a[href^="#"]:not([data-jump])')) {
    const fields = fieldsOf(link.getAttribute("href") ?? "");
    link.setAttribute("href", hashOf({ ...fields, ...Object.fromEntries(carried) }));
  }
}

export const shownKinds = () => new Set(chosen("show") ? chosen("show").split(",") : DEFAULT_KINDS);

/** @type {Record<string, string>} */
const WILDCARDS = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** Plain text matches anywhere in a path; a glob matches whole names. @param {string} pattern */
function pathPattern(pattern) {
  const body = pattern.replace(/\*\*\/?|[*?]|[^\w/]/g, (mark) => WILDCARDS[mark] ?? `\\${mark}`);
  return new RegExp(/[*?]/.test(pattern) ? `(?:^|/)${body}(?:$|/)` : body, "i");
}

/** A test of whether the map's filters let an item be drawn. */
export function mapFilter() {
  const [kinds, paths] = [shownKinds(), pathPattern(chosen("path"))];
  /** @type {(item: Item) => boolean} */
  const passes = (item) => {
    if (item.type === "note") return true;
    if (item.type === "community") return item.children.some(passes);
    if (item.aside && !kinds.has(item.test ? "tests" : "examples")) return false;
    if (item instanceof CodeSymbol && !item.test && !kinds.has(item.group)) return false;
    return paths.test(item.path);
  };
  return passes;
}

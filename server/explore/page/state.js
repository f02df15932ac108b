// What the reader is looking at. The item and view live in the address, which gives back and forward.

import { items, root } from "./model.js";

/** @import { Item } from "./model.js" */

export const KINDS = ["functions", "types", "values", "tests", "examples", "notes"];

/** How many items a column shows at first. */
export const ROWS = 12;

export const filters = { path: /(?:)/, kinds: new Set(["functions", "types", "values", "notes"]) };

/** @type {(item: Item, options?: Record<string, string>) => string} */
export const address = (item, options = {}) =>
  `#${new URLSearchParams({ at: item.key, ...options })}`;

export function current() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return {
    item: items.get(parameters.get("at") ?? "") ?? root,
    view: parameters.get("view") ?? "",
    rows: Number(parameters.get("rows")) || ROWS,
  };
}

/** @type {Record<string, string>} */
const WILDCARDS = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** Plain text matches anywhere in a path; a glob matches whole names. @param {string} pattern */
export function filterPaths(pattern) {
  const body = pattern.replace(/\*\*\/?|[*?]|[^\w/]/g, (mark) => WILDCARDS[mark] ?? `\\${mark}`);
  filters.path = new RegExp(/[*?]/.test(pattern) ? `(?:^|/)${body}(?:$|/)` : body, "i");
}

/** Whether the filters let an item be drawn. @type {(item: Item) => boolean} */
export function passes(item) {
  if (item.type === "note") return filters.kinds.has("notes");
  if (item.type === "community") return item.children.some(passes);
  if (item.aside && !filters.kinds.has(item.test ? "tests" : "examples")) return false;
  if (item.type === "symbol" && !filters.kinds.has(item.data.group)) return false;
  return filters.path.test(item.path);
}

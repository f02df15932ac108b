// Finds notes by their whole text, and code by its names and paths.

import { loadSymbols, symbols } from "./code.js";
import { block, once } from "./data.js";
import { html } from "./dom.js";
import { centralFirst, files, notes, parts } from "./model.js";
import { wordsOf } from "./prose.js";

/** @import { Child } from "./dom.js" */
/** @import { Item } from "./model.js" */

/** @typedef {{item: Item, closeness: number}} Match */

const SNIPPET = { before: 50, after: 130 };

/** @param {string} query */
const queryWords = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

/** All that each note says. */
const noteTexts = once(async () =>
  (await block("texts")).map(({ pieces, fields, written }, index) => {
    const { invariants, tags, summary, path } = notes[index].record;
    const rest = [
      invariants.map((it) => it.text),
      tags,
      fields.map(([, value]) => value),
      summary,
      path,
    ];
    const text = [written ?? wordsOf(pieces), ...rest.flat(2)].join(" ").replace(/\s+/g, " ");
    return { text, lower: text.toLowerCase() };
  }),
);

/** The notes that hold every word, each with the passage where its text does. @param {string} query */
export async function searchNotes(query) {
  const [words, texts] = [queryWords(query), await noteTexts()];
  return notes.flatMap((item) => {
    const [title, { text, lower }] = [
      `${item.name} ${item.detail}`.toLowerCase(),
      texts[item.index],
    ];
    if (!words.every((word) => title.includes(word) || lower.includes(word))) return [];
    const isInTitle = words.every((word) => title.includes(word));
    const closeness = item.name.toLowerCase() === words.join(" ") ? 5 : isInTitle ? 3 : 0.5;
    const passage = () => (isInTitle ? undefined : snippet(text, lower, words));
    return [{ item, closeness, passage }];
  });
}

/** @type {(text: string, lower: string, words: string[]) => Child[]} */
function snippet(text, lower, words) {
  const places = [words.join(" "), ...words].map((word) => lower.indexOf(word));
  const at = places.find((place) => place >= 0) ?? 0;
  const start = at > SNIPPET.before ? text.indexOf(" ", at - SNIPPET.before) + 1 : 0;
  const cut = text.slice(Math.min(start, at), at + SNIPPET.after);
  const escaped = words.map((word) =>
    word.replace(/[^\p{L}\p{N}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`),
  );
  const pieces = cut.split(new RegExp(`(${escaped.join("|")})`, "iu"));
  return [
    start > 0 && "…",
    ...pieces.map((it, index) => (index % 2 ? html("mark", {}, [it]) : it)),
    "…",
  ];
}

const codeNames = once(async () => {
  await loadSymbols();
  const notePaths = new Set(notes.map((note) => note.path));
  const paths = new Map(files.map(({ path }) => [path, path.toLowerCase()]));
  return [...parts, ...files.filter(({ path }) => !notePaths.has(path)), ...symbols].map(
    (item) => ({
      item,
      name: item.name.toLowerCase(),
      path: paths.get(item.path) ?? "",
    }),
  );
});

/** The code whose name or path holds every word. @type {(query: string) => Promise<Match[]>} */
async function searchCode(query) {
  const words = queryWords(query);
  const [phrase, last] = [words.join(" "), words.at(-1)];
  const found = [];
  for (const { item, name, path } of await codeNames()) {
    if (!words.every((word) => name.includes(word) || path.includes(word))) continue;
    const isExact = name === last || path === phrase || name.endsWith(`.${last}`);
    const closeness = isExact ? 4 : 2 * Number(name.includes(phrase));
    found.push({ item, closeness: item.aside ? closeness * 0.7 : closeness });
  }
  return found;
}

/** Every match, closest first. @type {(query: string) => Promise<(Match & {passage?: () => Child[] | undefined})[]>} */
export async function search(query) {
  if (queryWords(query).length === 0) return [];
  const found = (await Promise.all([searchNotes(query), searchCode(query)])).flat();
  return found.sort((a, b) => b.closeness - a.closeness || centralFirst(a.item, b.item));
}

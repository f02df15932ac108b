// The side panel: everything known about one item.

import { classesOf, glyphOf } from "./canvas.js";
import { counted, html } from "./dom.js";
import {
  atlas,
  centralFirst,
  code,
  communities,
  files,
  governed,
  notes,
  notesOn,
  sourceOf,
  symbols,
} from "./model.js";
import { crossings } from "./scenes.js";
import { address } from "./state.js";

/** @import { Child } from "./dom.js" */
/** @import { Finding, Item } from "./model.js" */

const LISTED = 6;
const SOURCE_LINES = 400;
const TOKENS =
  /(\/\/.*|#\s.*|\/\*[^]*?\*\/)|("""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\b(async|await|class|const|def|elif|else|enum|export|fn|for|from|func|function|if|impl|import|interface|let|match|new|private|pub|public|raise|return|static|struct|throw|trait|try|type|use|var|while|with|yield)\b/g;

/** A link to an item. @type {(item: Item, aside?: string) => HTMLElement} */
export const row = (item, aside = "") =>
  html("a", { href: address(item), class: classesOf(item, "row"), style: `--hue:${item.hue}` }, [
    html("i", {}, [glyphOf(item)]),
    html("span", {}, [html("b", {}, [item.name]), html("small", {}, [item.detail])]),
    html("em", {}, [item.drifted && item.type !== "community" ? "needs review" : aside]),
  ]);

/**
 * A titled list that starts short; nothing when it is empty.
 * @template T
 * @param {string} title
 * @param {T[]} entries
 * @param {(entry: T) => HTMLElement} render
 */
function section(title, entries, render) {
  if (entries.length === 0) return undefined;
  const more = html("button", { class: "more" }, [`Show ${entries.length - LISTED} more`]);
  more.addEventListener("click", () =>
    more.replaceWith(
      html(
        "div",
        {},
        entries.slice(LISTED).map((entry) => render(entry)),
      ),
    ),
  );
  return html("section", {}, [
    html("h2", {}, [title, html("span", {}, [entries.length.toLocaleString("en")])]),
    ...entries.slice(0, LISTED).map((entry) => render(entry)),
    entries.length > LISTED && more,
  ]);
}

/** @type {(figures: [string | number, string, boolean?][]) => HTMLElement} */
const tiles = (figures) =>
  html(
    "dl",
    {},
    figures.map(([value, label, alarming]) =>
      html("div", { class: alarming ? "alarming" : "" }, [
        html("dd", {}, [value.toLocaleString("en")]),
        html("dt", {}, [label]),
      ]),
    ),
  );

/** Text with its `code spans` set as code. @param {string} text */
const prose = (text) =>
  text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? html("code", {}, [piece]) : piece));

/** @type {(severity: string, text: string) => HTMLElement} */
const remark = (severity, text) =>
  html("p", { class: "remark" }, [
    html("mark", { "data-severity": severity }, [severity]),
    ...prose(text),
  ]);

/** @type {(note: Item) => HTMLElement[]} */
const invariantsOf = (note) =>
  note.data.invariants.map((/** @type {{severity: string, rule: string}} */ { severity, rule }) =>
    remark(severity, rule),
  );

/** @param {Item} item */
function governing(item) {
  return section("Governed by", [...notesOn(item).keys()], (note) =>
    html("div", { class: "governing" }, [row(note, note.data.status), ...invariantsOf(note)]),
  );
}

/** @param {string} text */
function highlighted(text) {
  // Splitting on a pattern with three groups gives plain text, comment, string, keyword, and so on round.
  const classes = ["", "comment", "string", "keyword"];
  return text
    .split(TOKENS)
    .map(
      (piece, index) =>
        piece && (index % 4 ? html("span", { class: classes[index % 4] }, [piece]) : piece),
    );
}

/** @param {Item} item */
function source(item) {
  const all = sourceOf(item)?.trimEnd().split(/\r?\n/);
  if (!all) return undefined;
  const [first, last] = item.type === "symbol" ? [item.data.start, item.data.end] : [1, all.length];
  const indent = /^\s*/.exec(all[first - 1] ?? "")?.[0] ?? "";
  /** @type {(end: number) => HTMLElement} */
  const listing = (end) => {
    const lines = all
      .slice(first - 1, end)
      .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    const more = html("button", { class: "more" }, [`Show ${counted(last - end, "more line")}`]);
    const block = html("section", {}, [
      html("h2", {}, ["Source"]),
      html("div", { class: "source", tabindex: 0 }, [
        html("pre", { "aria-hidden": "true" }, [lines.map((_, index) => first + index).join("\n")]),
        html("pre", {}, highlighted(lines.join("\n"))),
      ]),
      end < last && more,
    ]);
    more.addEventListener("click", () => block.replaceWith(listing(last)));
    return block;
  };
  return listing(Math.min(last, first + SOURCE_LINES));
}

/** @type {(list: Item[]) => Item[]} */
const ranked = (list) => [...new Set(list)].sort(centralFirst);

/** @type {(indexes: number[]) => Item[]} */
const codeAt = (indexes) => indexes.map((index) => code[index]);

/** @type {(community: Item) => string} */
const sizeOf = (community) =>
  counted(community.children.filter((file) => !file.aside).length, "file");

/** @type {Record<Item["type"], (item: Item) => Child[]>} */
const PANELS = {
  root() {
    const drifted = notes.filter((note) => note.drifted);
    /** @type {Finding[]} */
    const findings = notes.flatMap((note) => note.data.findings);
    const problems = findings.filter(
      ({ code, severity }) => code !== "needs_review" && ["error", "warning"].includes(severity),
    );
    const product = files.filter((file) => !file.aside);
    const share =
      product.filter((file) => file.notes.size > 0).length / Math.max(1, product.length);
    return [
      tiles([
        [files.length, "files"],
        [symbols.length, "symbols"],
        [notes.length, "notes"],
        [`${Math.round(share * 100)}%`, "files with a note"],
        [drifted.length, "need review", drifted.length > 0],
        [problems.length, "other problems", problems.length > 0],
      ]),
      section("Left out", atlas.caveats, (caveat) => remark("info", caveat)),
      section("Notes that need review", drifted, row),
      section("Problems", problems, ({ severity, message }) => remark(severity, message)),
      section("Communities", communities, (community) => row(community, sizeOf(community))),
      section("Central, with no note", codeAt(atlas.unnoted), row),
      section("Central, with no test found", codeAt(atlas.untested), row),
      section("Notes", notes, (note) => row(note, note.data.status)),
    ];
  },
  community(item) {
    const tests = item.children.filter((file) => file.test).length;
    return [
      tiles([
        [item.children.length - tests, "files"],
        [tests, "test files"],
        [`${Math.round(item.data.cohesion * 100)}%`, "of links stay inside"],
      ]),
      governing(item),
      section(
        "Central symbols",
        ranked(item.children.flatMap((file) => file.children)).slice(0, 30),
        row,
      ),
      section("Files", ranked(item.children), row),
    ];
  },
  file: (item) => [governing(item), section("Symbols", ranked(item.children), row), source(item)],
  symbol(item) {
    const { incoming, outgoing } = crossings(item);
    const users = ranked(incoming.map(({ from }) => from));
    return [
      governing(item),
      source(item),
      section(
        "Used by",
        users.filter((user) => !user.test),
        row,
      ),
      section(
        "Used by tests",
        users.filter((user) => user.test),
        row,
      ),
      section("Uses", ranked(outgoing.map(({ to }) => to)), row),
    ];
  },
  note: (item) => [
    item.data.summary && html("p", { class: "summary" }, prose(item.data.summary)),
    section("Findings", /** @type {Finding[]} */ (item.data.findings), ({ severity, message }) =>
      remark(severity, message),
    ),
    section("Invariants", invariantsOf(item), (element) => element),
    section("Links", item.outgoing, ({ to, kind }) => row(to, kind)),
    section("Linked from", item.incoming, ({ from, kind }) => row(from, kind)),
    section("Governs", ranked(governed(item)), row),
    section("Anchors", item.data.anchors, (anchor) => html("p", { class: "where" }, [anchor])),
  ],
};

/** @param {Item} item */
export function inspect(item) {
  const isNote = item.type === "note";
  const kind =
    item.type === "root"
      ? "Health"
      : [item.test && "test", item.kind, isNote && item.data.status].filter(Boolean).join(" · ");
  return html("div", { style: `--hue:${item.hue}` }, [
    html("p", { class: "kind" }, [kind]),
    html("h1", {}, [isNote ? item.detail : item.name]),
    html("p", { class: "where" }, [item.type === "symbol" ? item.detail : item.path]),
    ...PANELS[item.type](item),
  ]);
}

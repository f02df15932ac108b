// Shows source code and diffs.

import { block } from "./data.js";
import { button, capitalised, counted, html } from "./dom.js";
import { fileOf, findingsAt, site } from "./model.js";
import { hint, inline } from "./widgets.js";

/** @import { Diff } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Item } from "./model.js" */

/** How many lines are drawn on either side of the one asked for, before the reader asks for all. */
const LINES_AROUND = 600;
const STRINGS = String.raw`"""[^]*?"""|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'(?!\w)`;
const KEYWORDS = `async await break case catch class const continue def default elif else end enum
  export extends final fn for from fun func function if impl implements import interface let match
  module namespace new package private protected pub public raise return static struct switch throw
  trait try type use using val var void while with yield`.replace(/\s+/g, "|");
const TOKENS = new RegExp(
  String.raw`((?<![:\w])\/\/.*|(?<!\S)#\s.*|(?<![\w/*.])\/\*[^]*?\*\/)|(${STRINGS})|(?<![.\w-])(${KEYWORDS})(?![\w-])`,
);
/** Splitting on `TOKENS` gives plain text and its three groups, and so on round. */
const TOKEN_CLASSES = ["", "comment", "string", "keyword"];
const NOT_CODE = /(^|\.)(|text|txt|plain|md|mdx|markdown|rst|adoc|html|mermaid|console|diff)$/i;

/** Each line of some code, coloured unless its language or path says that it is prose. @type {(text: string, language: string) => Child[][]} */
export function colouredLines(text, language) {
  /** @type {Child[][]} */
  const lines = [[]];
  (NOT_CODE.test(language) ? [text] : text.split(TOKENS)).forEach((token, index) => {
    const tone = TOKEN_CLASSES[index % TOKEN_CLASSES.length];
    token?.split("\n").forEach((piece, row) => {
      if (row > 0) lines.push([]);
      lines.at(-1)?.push(tone && piece ? html("span", { class: tone }, [piece]) : piece);
    });
  });
  return lines;
}

function missingSource() {
  if (site.disclosure === "no_source") return hint("This page was written without source code.");
  return hint(
    "This page does not hold the file's text. It holds the files that notes name, and source code up to a size; ",
    ...inline("`precedent explore --all-source` lifts that limit."),
  );
}

/**
 * Numbered lines of an item's file, with their findings.
 * @type {(item: Item, options: {extent?: number[], line?: number}) => Promise<HTMLElement>}
 */
export async function listing(item, { extent, line = 0 }) {
  const { record, index, path } = fileOf(item);
  if (record.source === null) return missingSource();
  const all = (await block(`source-${record.source}`))[index].trimEnd().split(/\r?\n/);
  const [first, last] = extent ?? [1, all.length];
  const indent = /^\s*/.exec(extent ? all[first - 1] : "")?.[0] ?? "";
  const findings = Map.groupBy(extent ? [] : findingsAt(path), (finding) => finding.line);

  /** @type {(from: number, to: number) => HTMLElement} */
  const draw = (from, to) => {
    const text = all
      .slice(from - 1, to)
      .map((it) => (it.startsWith(indent) ? it.slice(indent.length) : it));
    const rows = colouredLines(text.join("\n"), path).flatMap((tokens, offset) => [
      html(
        "div",
        { class: from + offset === line ? "line marked" : "line", "data-line": from + offset },
        tokens,
      ),
      ...(findings.get(from + offset) ?? []).map(({ code, severity, message }) =>
        html("p", { class: `remark ${code} ${severity}` }, inline(message)),
      ),
    ]);
    const rest = last - first - (to - from);
    const attributes = {
      class: "listing",
      tabindex: 0,
      role: "group",
      "aria-label": `Source of ${path}`,
    };
    const element = html("div", { class: "source" }, [
      html("div", attributes, [html("div", {}, rows)]),
      rest > 0 &&
        button({ class: "more" }, `Show ${counted(rest, "more line")}`, () =>
          element.replaceWith(draw(first, last)),
        ),
    ]);
    return element;
  };
  const centre = Math.min(last, Math.max(first, line));
  return draw(Math.max(first, centre - LINES_AROUND), Math.min(last, centre + LINES_AROUND));
}

/** Scrolls each listing to its marked line. */
export function revealMarkedLines() {
  for (const line of document.querySelectorAll(".line.marked")) {
    const box = /** @type {Element} */ (line.closest(".listing"));
    box.scrollTop +=
      line.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  }
}

/** @type {Record<string, string>} */
const DIFF_TAGS = { "+": "ins", "-": "del" };

/** @param {Diff} diff */
export function diffView({ text, left_out }) {
  if (!text.startsWith("---")) return hint(...inline(capitalised(text)));
  // The first two lines name the old and the new side, and the third starts the first hunk.
  const rows = text.trimEnd().split(/\r?\n/).slice(3);
  const line = (/** @type {string} */ row) =>
    row.startsWith("@@") ? html("hr") : html(DIFF_TAGS[row[0]] ?? "span", {}, [row]);
  return html("div", { class: "diff", tabindex: 0, role: "group", "aria-label": "Diff" }, [
    ...rows.map(line),
    left_out > 0 && hint(`${counted(left_out, "more line")} left out`),
  ]);
}

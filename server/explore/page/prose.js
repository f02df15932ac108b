// Builds a note's text from its pieces.

import { block } from "./data.js";
import { html, moveTo } from "./dom.js";
import { colouredLines } from "./source.js";
import { address, amended } from "./state.js";

/** @import { Piece } from "./data.js" */

/** Browsers lay out deep nesting slowly, or not at all. */
const DEEPEST = 60;
const INLINE_TAGS = new Set(["a", "code", "del", "em", "span", "strong", "sup"]);

/** What a heading shares with its name in a link, however a site spells that. @param {string} text */
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** @type {(tag: string, given: Record<string, string>) => HTMLElement} */
function proseElement(tag, { to, section, missing, picture, language, ...attributes }) {
  const element = html(tag, attributes);
  if (attributes.href) element.classList.add("outside");
  if (to === "") element.setAttribute("href", amended({ section }));
  if (to) {
    const query = /^search:(.*)/s.exec(to)?.[1];
    element.setAttribute(
      "href",
      query ? address("search", { q: query }) : address(to, { section }),
    );
  }
  if (missing !== undefined) {
    element.className = "missing";
    element.title = `This link leads nowhere in the project: ${missing}`;
  }
  if (picture) block(`picture-${picture}`).then((source) => element.setAttribute("src", source));
  if (language !== undefined) element.dataset.language = language;
  return element;
}

/** @type {(pieces: Piece[], title: string) => HTMLElement} */
export function proseOf(pieces, title) {
  const prose = html("div", { class: "prose" });
  const open = [prose];
  for (const piece of pieces) {
    const parent = open[Math.min(open.length, DEEPEST) - 1];
    if (piece === null) open.pop();
    else if (typeof piece === "string") parent.append(piece);
    else open.push(parent.appendChild(proseElement(piece[0], Object.fromEntries(piece[1]))));
  }
  for (const code of prose.querySelectorAll("pre")) {
    const lines = colouredLines(code.textContent ?? "", code.dataset.language ?? "");
    code.replaceChildren(html("code", {}, lines.flatMap((line) => [...line, "\n"]).slice(0, -1)));
  }
  const subtitle = prose.querySelector(".subtitle");
  if (letters(subtitle?.textContent ?? "").includes(letters(title))) subtitle?.remove();
  // What scrolls sideways must be reachable by keyboard.
  for (const wide of prose.querySelectorAll("pre, table")) wide.setAttribute("tabindex", "0");
  for (const cell of prose.querySelectorAll("th:empty")) cell.replaceWith(html("td"));
  return prose;
}

/** Goes to the heading that a link names. @type {(prose: HTMLElement, section: string) => void} */
export function revealSection(prose, section) {
  const headings = /** @type {NodeListOf<HTMLElement>} */ (
    prose.querySelectorAll("h2, h3, h4, h5, h6")
  );
  const heading = [...headings].find((it) => letters(it.textContent ?? "") === letters(section));
  if (heading) moveTo(heading);
}

/** The words alone, for searching. @param {Piece[]} pieces */
export const wordsOf = (pieces) =>
  pieces
    .map((piece) =>
      typeof piece === "string" ? piece : piece && !INLINE_TAGS.has(piece[0]) ? " " : "",
    )
    .join("");

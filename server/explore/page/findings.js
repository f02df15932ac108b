// Shows findings: one with its diff, and the page of all that `check` reports.

import { block } from "./data.js";
import { capitalised, counted, html, tally } from "./dom.js";
import { isDrift, isViolation, items, notes, site } from "./model.js";
import { diffView } from "./source.js";
import { address, chosen } from "./state.js";
import {
  badge,
  hint,
  inline,
  list,
  menuFilter,
  noteLink,
  optionsFor,
  pageHead,
  textFilter,
  tiles,
} from "./widgets.js";

/** @import { Finding } from "./data.js" */
/** @import { Page } from "./state.js" */

const SEVERITIES = { error: "error", warning: "warning", info: "notice", hint: "hint" };

/** `path:line`, as a link to that line, or to the note that it is in. @param {Finding} finding */
function findingPlace({ path, line, note_index }) {
  const inFile = notes.filter((note) => note.path === path);
  const note = inFile.find(({ index }) => index === note_index) ?? inFile.at(0);
  const href = note ? address(note.key) : address(`file:${path}`, { view: "source", line });
  const isKnown = note || items.has(`file:${path}`);
  return html(isKnown ? "a" : "span", { class: "where", ...(isKnown && { href }) }, [
    `${path}:${line}`,
  ]);
}

/** The diff is unpacked and drawn when it is first opened. @type {(index: number, isOpen: boolean) => HTMLElement} */
function foldedDiff(index, isOpen) {
  const details = html("details", isOpen ? { open: "" } : {}, [
    html("summary", {}, ["Changes since the review"]),
  ]);
  details.addEventListener(
    "toggle",
    async () => details.append(diffView((await block("diffs"))[index])),
    { once: true },
  );
  return details;
}

/** @type {(finding: Finding, options?: {namesNote?: boolean, showsDiff?: boolean}) => HTMLElement} */
export function findingView(finding, { namesNote = true, showsDiff = false } = {}) {
  const { code, severity, message, help, note_index, diff_index } = finding;
  const isFailing = severity === "error" || severity === "warning";
  const tone = isDrift(finding)
    ? "drift"
    : isViolation(finding)
      ? "violation"
      : isFailing
        ? "problem"
        : "";
  return html("div", { class: "finding", "data-code": code }, [
    html("p", { class: "about" }, [
      badge(tone, capitalised(code.replaceAll("_", " "))),
      html("span", { class: "severity" }, [severity]),
      namesNote && note_index !== null && noteLink(notes[note_index]),
      findingPlace(finding),
    ]),
    html("p", { class: "message" }, inline(message)),
    help !== undefined && isFailing && hint(...inline(capitalised(help))),
    diff_index !== null && foldedDiff(diff_index, showsDiff),
  ]);
}

/** @returns {Page} */
export function findingsPage() {
  const { findings } = site;
  const [tallied, body] = [html("p", { class: "tally", role: "status" }), html("div")];
  const fill = () => {
    const [query, code, severity] = ["q", "code", "severity"].map(chosen);
    const words = query.toLowerCase().split(/\s+/);
    const shown = findings.filter(
      (it) =>
        (!code || it.code === code) &&
        (!severity || it.severity === severity) &&
        words.every((word) => `${it.path} ${it.message}`.toLowerCase().includes(word)),
    );
    const all = counted(findings.length, "finding");
    tallied.textContent = shown.length < findings.length ? `${shown.length} of ${all}` : all;
    body.replaceChildren(
      shown.length > 0
        ? html("div", { class: "card" }, [list(shown, (it) => findingView(it), 100)])
        : hint(
            findings.length > 0
              ? "No finding passes these filters."
              : "There is nothing to report.",
          ),
    );
  };
  fill();
  const severities = tally(findings.map((it) => String(it.severity)));
  const tones = ["violation", "drift"];
  const element = html("div", { class: "sheet" }, [
    pageHead("Findings", "All that a check of the project reports. Errors and warnings fail it."),
    tiles(
      Object.entries(SEVERITIES).map(([severity, label], index) => ({
        value: severities.get(severity) ?? 0,
        label: severities.get(severity) === 1 ? label : `${label}s`,
        tone: tones[index],
        href: address("findings", { severity }),
      })),
    ),
    html("div", { class: "filters" }, [
      textFilter("q", "Filter by path or message", fill),
      menuFilter(
        "code",
        "Kind of finding",
        optionsFor("Any kind", tally(findings.map((it) => it.code))),
        fill,
      ),
      menuFilter("severity", "Severity", optionsFor("Any severity", severities), fill),
    ]),
    tallied,
    body,
  ]);
  return { title: "Findings", section: "findings", element };
}

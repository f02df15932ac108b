//! Mangled notes: reading and editing never panic, and every span lies on the text.

use fastrand::Rng;
use precedent::internals::Disk;
use precedent::internals::{Draft, RootCause};
use precedent::internals::{Note, NoteSet, Settings, lint, today};
use serde_json::json;

use super::{SAMPLES, sample};
use crate::support::mangle;

const PIECES: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "  ",
    "---\n",
    "...\n",
    "- ",
    "* ",
    ": ",
    ":",
    "::",
    "#",
    "# ",
    "## ",
    "[",
    "]",
    "[[",
    "]]",
    "](",
    "(",
    ")",
    "{",
    "}",
    "`",
    "```",
    "\"",
    "'",
    "\\",
    "|",
    ">",
    "*",
    "**",
    "&a ",
    "*a",
    "!",
    "? ",
    ",",
    "%",
    "é",
    "🙂",
    "\u{feff}",
    "\u{a0}",
    "\u{2028}",
    "<!--",
    "-->",
    "→",
    "⚠",
    "## NODE: X\n",
    "## Status\n",
    "ADR-1",
    "superseded by ",
    "0001. ",
    "invariants:\n  - rule: ",
    "symbols: ",
    "edges:\n",
    "| a | b |\n|-|-|\n",
    "===\n",
    "2020-01-01",
    "``",
    "`_",
    ":doc:`",
    ".. ",
    ".. note:: ",
    ".. precedent:\n",
    ".. list-table::\n",
    "::\n\n",
    "----\n",
    "////\n",
    "# precedent\n",
    "|===\n",
    "== ",
    "<<",
    "xref:",
    "[source]\n",
    "+--+\n",
    "{/*",
    "<A ",
    ":::",
    "import ",
    "\u{3000}",
    "：",
    "Supersedes ",
    "comes out best",
];

fn check_spans(note: &Note) {
    let rules = note
        .invariants
        .iter()
        .flat_map(|it| &it.rules)
        .flat_map(|it| &it.values);
    let located = note
        .all_symbols()
        .chain(note.all_applies_to())
        .chain(rules)
        .chain([&note.title]);
    let located = located
        .chain(note.mentions.iter().map(|it| &it.target))
        .chain(note.relations.iter().map(|it| &it.target));
    let located = located
        .chain(note.fields.iter().map(|it| &it.key))
        .map(|it| it.span);
    let sections = note
        .sections
        .iter()
        .flat_map(|it| [it.span, it.body, it.heading.span]);
    let others = note
        .problems
        .iter()
        .map(|it| it.span)
        .chain(note.fields.iter().map(|it| it.value_span));
    assert!(
        note.passages
            .is_sorted_by(|a, b| a.span.end <= b.span.start)
    );
    let passages = note.passages.iter().map(|it| it.span);
    for span in located.chain(sections).chain(others).chain(passages) {
        assert!(note.text.get(span.range()).is_some(), "{span:?}");
    }
    note.body();
    note.passages.iter().for_each(|it| drop(note.words(it)));
}

/// An edit may be refused; what it must not do is panic.
fn edit(notes: &NoteSet, note: &Note, other: &Note, rng: &mut Rng) {
    let Ok(mut draft) = Draft::new(notes, note, &note.text) else {
        return;
    };
    let key = ["status", "title", "symbols", "invariants", "date", "edges"][rng.usize(..6)];
    let words = mangle("some words", PIECES, rng);
    let outcome = match rng.usize(..9) {
        0 => draft.set(key, &json!(words)),
        1 => draft.add(key, &json!(words)),
        2 => draft.remove("symbols", note.symbols.first().map_or("", |it| &it.value)),
        3 => draft.append(rng.bool().then_some("Context"), &words),
        4 => draft.replace("Decision", &words),
        5 => draft.link(notes, "mitigates", other),
        6 => draft.retire(notes, other),
        7 => draft.correct(None, &words, today()),
        _ => draft.recur(None, RootCause::default(), today()),
    };
    if outcome.is_ok() {
        check_spans(draft.note());
    }
}

#[test]
fn mangled_notes_never_panic() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let samples = SAMPLES.into_iter().map(|name| (name, sample(name)));
    for (name, project) in samples.chain([("markups", super::markup::one_record_in_each())]) {
        let disk = Disk::new(project.root());
        let notes = NoteSet::load(&disk, &Settings::default());
        let originals: Vec<_> = notes.iter().collect();
        for seed in 0..rounds {
            let mut rng = Rng::with_seed(seed);
            let original = originals[rng.usize(..originals.len())];
            let text = mangle(&original.text, PIECES, &mut rng);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let notes = notes.with_text(&original.path, &text);
                lint(&notes, &disk);
                for note in notes.in_file(&original.path) {
                    check_spans(note);
                    edit(&notes, note, originals[0], &mut rng);
                }
            }));
            assert!(outcome.is_ok(), "{name}, seed {seed}: {text:?}");
        }
    }
}

#[test]
fn yaml_that_would_exhaust_the_machine_is_refused() {
    let aliases: String = (1..40)
        .map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    for (header, cause) in [
        (format!("k0: &a0 [x]\n{aliases}"), "aliases expand"),
        (
            format!("k: {}{}\n", "[".repeat(200), "]".repeat(200)),
            "nest",
        ),
    ] {
        let note = NoteSet::default()
            .parse("docs/notes/a.md", &format!("---\n{header}---\n"))
            .remove(0);
        assert!(
            note.problems[0].message.contains(cause),
            "{:?}",
            note.problems
        );
    }
}

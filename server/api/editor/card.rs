//! Writes notes as the short Markdown cards of a hover.
//!
//! Invariant: a note's words stay words. Of its own Markdown only code spans survive, so a cloned
//! repository cannot put a link, an image or HTML in front of the reader.

use std::cmp::Reverse;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::api::counted;
use crate::api::markdown::{self, quoted};
use crate::links::Link;
use crate::notes::{Invariant, Kind, Note, Severity, shorten};
use crate::workspace::Snapshot;

#[derive(Clone, Copy)]
pub(crate) struct Style<'a> {
    /// Makes some Markdown a link to a file at a 1-based line, if the editor has a use for links.
    pub linker: &'a dyn Fn(&str, &str, u32) -> String,
    /// Whether to say what needs review, which the first time may take a walk through git's log.
    pub shows_drift: bool,
}

const SHOWN_INVARIANTS: usize = 3;
const INVARIANT_CHARACTERS: usize = 160;

/// `ADR-0007: Stateless sessions`, or the title alone when the id only repeats it.
pub(super) fn heading(note: &Note) -> String {
    let (label, title) = (note.label(), &note.title.value);
    let is_serial = label.len() <= 16 && label.contains(|it: char| it.is_ascii_digit());
    if is_serial && !title.starts_with(&label) {
        format!("{label}: {title}")
    } else {
        title.clone()
    }
}

/// The note's heading, as a link to it.
pub(super) fn link(note: &Note, style: Style) -> String {
    (style.linker)(&quoted(&heading(note)), &note.path, note.title.line)
}

/// A note in a few lines. `remarks` are Markdown, and follow its status.
pub(super) fn card<'n>(
    snapshot: &Snapshot,
    note: &'n Note,
    invariants: impl IntoIterator<Item = &'n Invariant>,
    remarks: &[String],
    style: Style,
) -> String {
    let notes = snapshot.notes();
    let mut facts = vec![format!("**{}**", link(note, style))];
    facts.extend((note.kind != Kind::Decision).then(|| note.kind.to_string()));
    let status = notes.status(note);
    facts.push(
        match notes.successor(note).filter(|_| status.is_retired()) {
            Some(successor) => format!("**{status}** by {}", link(successor, style)),
            None => status.to_string(),
        },
    );
    facts.extend(note.recurrence_mark().map(|mark| format!("**{mark}**")));
    facts.extend_from_slice(remarks);
    let paragraphs = [
        facts.join(" · "),
        quoted(&note.summary),
        invariant_list(invariants),
    ];
    paragraphs
        .into_iter()
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// What follows a card: the sentence that bears on the code, and why an inferred link is shown.
pub(super) fn grounds(snapshot: &Snapshot, link: &Link) -> String {
    let explanation = link.explain(snapshot.graph());
    let sentence = explanation
        .sentence
        .map(|it| format!("\n\n> {}", quoted(&it.text)));
    let is_explained = !link.is_declared && !link.is_indirect();
    let reason = is_explained.then(|| format!("\n\nWhy here: {}", quoted(&explanation.reason)));
    sentence.into_iter().chain(reason).collect()
}

fn invariant_list<'n>(invariants: impl IntoIterator<Item = &'n Invariant>) -> String {
    let mut invariants: Vec<_> = invariants.into_iter().collect();
    invariants.sort_by_key(|it| Reverse(it.severity));
    let item = |invariant: &&Invariant| {
        let text = shorten(&invariant.text.value, INVARIANT_CHARACTERS);
        let text = markdown::invariant(&text, invariant.is_markdown);
        match invariant.severity {
            Severity::Blocking => format!("- **Blocking:** {text}"),
            Severity::Warning | Severity::Advisory => format!("- {text}"),
        }
    };
    let mut items: Vec<_> = invariants.iter().take(SHOWN_INVARIANTS).map(item).collect();
    if invariants.len() > items.len() {
        items.push(format!(
            "- and {}",
            counted(invariants.len() - items.len(), "more invariant")
        ));
    }
    items.join("\n")
}

/// A hover for a client that shows no Markdown.
pub(crate) fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Start(Tag::Item) => text.push_str("- "),
            Event::End(TagEnd::Paragraph) => text.push_str("\n\n"),
            Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock) => text.push('\n'),
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

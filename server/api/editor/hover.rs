//! The hover: in code, the notes that govern a name; in a note, what an anchor or a link leads to.
//!
//! It says nothing where it has nothing to add, because the editor shows it beside the hover of the
//! language's own server.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::card::{Style, card, grounds, link};
use super::subject::{Reference, note_at, reference_at, symbol_at};
use crate::api::counted;
use crate::api::markdown::{code, fence};
use crate::govern::{Anchor, AnchorKind, Resolution, Review, Target};
use crate::graph::{Symbol, SymbolId};
use crate::links::{Link, Ranker};
use crate::notes::Note;
use crate::notes::vocabulary::{INVARIANT_KEYS, NOTE_KEYS};
use crate::syntax::Span;
use crate::workspace::Snapshot;

/// How many notes get a card, and how many more are named.
const SPELT_OUT: usize = 3;
const LISTED: usize = 5;
const SIGNATURE_LINES: usize = 8;
const RULE: &str = "\n\n---\n\n";

#[derive(Debug)]
pub(crate) struct Hover {
    pub span: Span,
    pub markdown: String,
}

pub(crate) fn hover(snapshot: &Snapshot, path: &str, offset: u32, style: Style) -> Option<Hover> {
    match note_at(snapshot, path, offset) {
        Some(note) => in_note(snapshot, note, offset, style),
        None => on_citation(snapshot, path, offset, style)
            .or_else(|| on_name(snapshot, path, offset, style)),
    }
}

fn on_name(snapshot: &Snapshot, path: &str, offset: u32, style: Style) -> Option<Hover> {
    let ranker = if style.shows_drift {
        Ranker::new(snapshot)
    } else {
        Ranker::hurried(snapshot)
    };
    let defined =
        symbol_at(snapshot, path, offset).filter(|it| it.definition.name_span.touches(offset));
    let (span, markdown) = match defined {
        Some(symbol) => {
            let markdown = cards(
                snapshot,
                Some(symbol.id),
                &ranker.on_symbol(symbol.id),
                style,
            );
            (symbol.definition.name_span, markdown)
        }
        None => on_use(snapshot, &ranker, path, offset, style)?,
    };
    (!markdown.is_empty()).then_some(Hover { span, markdown })
}

/// The notes on the package that the name at an offset comes from, and those on what it refers to.
fn on_use(
    snapshot: &Snapshot,
    ranker: &Ranker,
    path: &str,
    offset: u32,
    style: Style,
) -> Option<(Span, String)> {
    let graph = snapshot.graph();
    let edges = graph.edges_at(graph.file(path)?, offset);
    let mut links: Vec<_> = edges
        .iter()
        .flat_map(|it| ranker.on_use(it.to, path))
        .collect();
    let document = snapshot.document(path)?;
    let (name, chain) = name_at(document.text(), offset as usize)?;
    links.extend(ranker.on_words(path, chain));
    let mut seen = FxHashSet::default();
    links.retain(|it| seen.insert(Arc::as_ptr(&it.note)));
    let first = edges.first();
    let markdown = cards(snapshot, first.map(|it| it.to), &links, style);
    Some((first.map_or(name, |it| it.span), markdown))
}

/// The name at an offset, and the text from the start of its chain: `log.info` for its `info`.
fn name_at(text: &str, offset: usize) -> Option<(Span, &str)> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let (before, after) = text.split_at_checked(offset)?;
    let end = text.len() - after.trim_start_matches(is_in_name).len();
    let start = before.trim_end_matches(is_in_name).len();
    let chain = before.trim_end_matches(|it| is_in_name(it) || ".:?!->".contains(it));
    Some((Span::new(start, end), &text[chain.len()..end]))
}

fn cards(snapshot: &Snapshot, symbol: Option<SymbolId>, links: &[Link], style: Style) -> String {
    let (first, rest) = links.split_at(links.len().min(SPELT_OUT));
    let card = |link: &Link| {
        let invariants = match link.anchors.first() {
            Some(anchor) => snapshot.governance().anchors.invariants_on(anchor, symbol),
            None => link.note.invariants.iter().collect(),
        };
        let remarks = remarks(snapshot, link, style);
        card(snapshot, &link.note, invariants, &remarks, style) + &grounds(snapshot, link)
    };
    let mut parts: Vec<_> = first.iter().map(card).collect();
    if !rest.is_empty() {
        let items = rest.iter().map(|it| link(&it.note, style));
        parts.push(format!("Also:\n\n{}", bullets(items, "more note")));
    }
    parts.join(RULE)
}

fn remarks(snapshot: &Snapshot, link: &Link, style: Style) -> Vec<String> {
    let closest = link.anchors.first();
    let callee = closest.filter(|it| it.indirect).and_then(|it| it.symbol);
    let callee = callee.map(|it| snapshot.graph().symbol(it).qualified_name());
    let through = callee.map(|it| format!("indirect, through {}", code(&it)));
    let has_drifted = closest.is_some_and(|it| {
        style.shows_drift && snapshot.governance().drift.review_of(it) == Review::NeedsReview
    });
    through
        .into_iter()
        .chain(has_drifted.then(|| "**needs review**".to_owned()))
        .collect()
}

/// The first few items as a list, and a count of the rest.
fn bullets(items: impl ExactSizeIterator<Item = String>, rest: &str) -> String {
    let left_out = items.len().saturating_sub(LISTED);
    let more = (left_out > 0).then(|| format!("and {}", counted(left_out, rest)));
    items
        .take(LISTED)
        .chain(more)
        .map(|item| format!("- {item}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn on_citation(snapshot: &Snapshot, path: &str, offset: u32, style: Style) -> Option<Hover> {
    let citations = snapshot.governance().anchors.citations_in(path);
    let citation = citations.iter().find(|it| it.place.span.touches(offset))?;
    let markdown = card(
        snapshot,
        &citation.note,
        &citation.note.invariants,
        &[],
        style,
    );
    Some(Hover {
        span: citation.place.span,
        markdown,
    })
}

/// The word at an offset of the frontmatter, if a colon follows it.
fn nested_key_at(note: &Note, offset: u32) -> Option<Span> {
    let header = note
        .text
        .get(..note.body_start as usize)
        .filter(|_| !note.invariants.is_empty())?;
    let mut spans = crate::syntax::words(header).map(|(at, word)| Span::new(at, at + word.len()));
    spans.find(|it| it.touches(offset) && header[it.range().end..].starts_with(':'))
}

fn in_note(snapshot: &Snapshot, note: &Arc<Note>, offset: u32, style: Style) -> Option<Hover> {
    let (span, markdown) = match reference_at(snapshot, note, offset) {
        Some(Reference::Anchor(anchor)) => {
            (anchor.written.span, on_anchor(snapshot, &anchor, style)?)
        }
        Some(Reference::Link(span, target)) => {
            (span, card(snapshot, target, &target.invariants, &[], style))
        }
        Some(Reference::Named(span, symbols)) => {
            let targets: Vec<_> = symbols
                .iter()
                .map(|&it| Target::of_symbol(snapshot.graph().symbol(it)))
                .collect();
            (span, on_targets(snapshot, &targets, |_| None, style))
        }
        None => {
            let field = note.fields.iter().find(|it| it.key.span.touches(offset));
            let (span, keys) = match field {
                Some(field) => (field.key.span, NOTE_KEYS),
                None => (nested_key_at(note, offset)?, INVARIANT_KEYS),
            };
            let (_, help) = keys
                .iter()
                .find(|(name, _)| *name == span.slice(&note.text))?;
            (span, (*help).to_owned())
        }
    };
    Some(Hover { span, markdown })
}

fn on_anchor(snapshot: &Snapshot, anchor: &Anchor, style: Style) -> Option<String> {
    let state = |target: &Target| match style
        .shows_drift
        .then(|| snapshot.governance().drift.review(anchor, target))?
    {
        Review::Untracked => None,
        Review::Current => Some("unchanged since its review"),
        Review::Unconfirmed => Some("never confirmed"),
        Review::NeedsReview => Some("**needs review**"),
    };
    let lead = match &anchor.resolution {
        // The diagnostic on it says what is wrong.
        Resolution::Missing => return None,
        Resolution::Pending => {
            return Some("Not found so far; the index is still being built.".to_owned());
        }
        Resolution::Ambiguous => "Ambiguous; it could be any of these:\n\n".to_owned(),
        Resolution::Moved(now) => format!("Moved to {}.\n\n", code(now)),
        Resolution::Found if matches!(anchor.kind, AnchorKind::Scope | AnchorKind::Package) => {
            format!("Covers {}:\n\n", counted(anchor.targets.len(), "file"))
        }
        Resolution::Found | Resolution::Shared => String::new(),
    };
    (!anchor.targets.is_empty())
        .then(|| lead + &on_targets(snapshot, &anchor.targets, state, style))
}

/// One symbol with its signature, or a list of several.
fn on_targets(
    snapshot: &Snapshot,
    targets: &[Target],
    state: impl Fn(&Target) -> Option<&'static str>,
    style: Style,
) -> String {
    let line = |target: &Target| {
        let link = (style.linker)(&code(&target.address()), &target.path, target.line);
        state(target).map_or_else(|| link.clone(), |state| format!("{link} · {state}"))
    };
    match targets {
        [
            only @ Target {
                symbol: Some(symbol),
                ..
            },
        ] => {
            format!(
                "{}\n\n{}",
                signature(snapshot, snapshot.graph().symbol(*symbol)),
                line(only)
            )
        }
        [only] => line(only),
        several => bullets(several.iter().map(line), "other"),
    }
}

fn signature(snapshot: &Snapshot, symbol: Symbol<'_>) -> String {
    let document = snapshot.document(symbol.path);
    let text = document
        .as_ref()
        .map_or("", |it| symbol.definition.signature.slice(it.text()));
    let lines: Vec<_> = text.trim_end().lines().take(SIGNATURE_LINES).collect();
    fence(symbol.facts.language.name(), &lines.join("\n"))
}

//! The hover: in code, the notes that govern a name; in a note, what an anchor or a link leads to.
//!
//! It says nothing where it has nothing to add, because the editor shows it beside the hover of the
//! language's own server.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::card::{Style, card, link};
use super::subject::{Reference, note_at, reference_at, symbol_at};
use crate::api::counted;
use crate::api::markdown::{code, fence};
use crate::govern::{Anchor, AnchorKind, Governing, Resolution, Review, Target};
use crate::graph::{Symbol, SymbolId};
use crate::notes::Note;
use crate::notes::vocabulary::NOTE_KEYS;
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
    let defined =
        symbol_at(snapshot, path, offset).filter(|it| it.definition.name_span.touches(offset));
    let (span, markdown) = match defined {
        Some(symbol) => {
            let show = |notes: &[&Governing]| cards(snapshot, symbol.id, notes, style);
            let markdown = with_notes_on_definition(snapshot, symbol.id, show);
            (symbol.definition.name_span, markdown)
        }
        None => on_use(snapshot, path, offset, style)?,
    };
    (!markdown.is_empty()).then_some(Hover { span, markdown })
}

pub(super) fn governing_definition(snapshot: &Snapshot, symbol: SymbolId) -> Vec<Governing> {
    with_notes_on_definition(snapshot, symbol, |notes| {
        notes.iter().copied().cloned().collect()
    })
}

/// The notes on a definition. Those on what it calls say more than one that covers its whole file.
fn with_notes_on_definition<T>(
    snapshot: &Snapshot,
    symbol: SymbolId,
    work: impl FnOnce(&[&Governing]) -> T,
) -> T {
    let governance = snapshot.governance();
    let (own, called) = (
        governance.anchors.on_symbol(symbol),
        governance.anchors.governing_callees(symbol),
    );
    let of_file = governance
        .anchors
        .on_file(snapshot.graph().path(symbol.file));
    let (named, wide) = of_file.split_at(of_file.partition_point(|it| it.kind < AnchorKind::Scope));
    work(&each_once(&[&own, named, &called, wide], &[]))
}

/// The notes on what the name at an offset refers to, without those that govern this file too.
fn on_use(snapshot: &Snapshot, path: &str, offset: u32, style: Style) -> Option<(Span, String)> {
    let (graph, governance) = (snapshot.graph(), snapshot.governance());
    let edges = graph.edges_at(graph.file(path)?, offset);
    let first = edges.first()?;
    let on_target = |to: SymbolId| {
        (
            governance.anchors.on_symbol(to),
            governance.anchors.on_file(graph.path(to.file)),
        )
    };
    let found: Vec<_> = edges.iter().map(|edge| on_target(edge.to)).collect();
    let lists: Vec<&[_]> = found
        .iter()
        .flat_map(|(own, of_file)| [&own[..], of_file])
        .collect();
    let notes = each_once(&lists, &governance.anchors.on_file(path));
    Some((first.span, cards(snapshot, first.to, &notes, style)))
}

/// Joins lists that each have a note once. One that is `known` counts only where it names a symbol.
fn each_once<'a>(lists: &[&'a [Governing]], known: &[Governing]) -> Vec<&'a Governing> {
    let address = |it: &Governing| Arc::as_ptr(&it.note);
    let known: FxHashSet<_> = known.iter().map(address).collect();
    let mut notes = Vec::with_capacity(lists.iter().map(|list| list.len()).sum());
    for list in lists {
        let seen: FxHashSet<_> = notes.iter().copied().map(address).collect();
        notes.extend(list.iter().filter(|it| {
            !seen.contains(&address(it)) && (it.symbol.is_some() || !known.contains(&address(it)))
        }));
    }
    notes
}

fn cards(snapshot: &Snapshot, symbol: SymbolId, notes: &[&Governing], style: Style) -> String {
    let (first, rest) = notes.split_at(notes.len().min(SPELT_OUT));
    let card = |it: &&Governing| {
        let invariants = snapshot
            .governance()
            .anchors
            .invariants_on(it, Some(symbol));
        card(
            snapshot,
            &it.note,
            invariants,
            &remarks(snapshot, it, style),
            style,
        )
    };
    let mut parts: Vec<_> = first.iter().map(card).collect();
    if !rest.is_empty() {
        let items = rest.iter().map(|it| link(&it.note, style));
        parts.push(format!("Also:\n\n{}", bullets(items, "more note")));
    }
    parts.join(RULE)
}

fn remarks(snapshot: &Snapshot, governing: &Governing, style: Style) -> Vec<String> {
    let callee = governing
        .symbol
        .filter(|_| governing.indirect)
        .map(|it| snapshot.graph().symbol(it));
    let through = callee.map(|it| format!("indirect, through {}", code(&it.qualified_name())));
    let has_drifted = style.shows_drift
        && snapshot.governance().drift.review_of(governing) == Review::NeedsReview;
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
            let key = &note
                .fields
                .iter()
                .find(|field| field.key.span.touches(offset))?
                .key;
            let (_, help) = NOTE_KEYS.iter().find(|(name, _)| *name == key.value)?;
            (key.span, (*help).to_owned())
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
        Resolution::Found if anchor.kind == AnchorKind::Scope => {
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

//! The lenses: callers, tests and notes above a definition, and a note's reach above its title.
//!
//! Counting callers and tests walks the graph, so those lenses are first only placed. The editor
//! asks for the counts of the ones that it shows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::card::heading;
use super::places::{backlinks, governed_targets, on_file_itself};
use super::subject::symbol_at;
use super::{Offer, Query};
use crate::api::{counted, one_line};
use crate::govern::{Governing, Review};
use crate::graph::reach::{Extent, Reach};
use crate::graph::{Graph, Symbol, SymbolId};
use crate::notes::Note;
use crate::syntax::{Kind, Modifiers, Span};
use crate::workspace::Snapshot;

/// More notes than this on one symbol share a lens.
const SEPARATE_NOTES: usize = 2;
const TITLE_CHARACTERS: usize = 60;

/// Which lenses are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LensKinds {
    pub callers: bool,
    pub tests: bool,
    pub notes: bool,
}

#[derive(Debug)]
pub(crate) struct Lens {
    pub span: Span,
    pub shows: Shows,
}

#[derive(Debug)]
pub(crate) enum Shows {
    Offer(Offer),
    /// For [`counted_offers`] to work out.
    Count(Count),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Count {
    Callers,
    Tests,
}

/// In the order of the file; on one definition, callers, then tests, then notes.
pub(crate) fn lenses(snapshot: &Snapshot, path: &str, kinds: LensKinds) -> Vec<Lens> {
    let mut lenses = count_lenses(snapshot.graph(), path, kinds);
    if kinds.notes {
        let notes = snapshot.notes().in_file(path);
        lenses.extend(notes.iter().flat_map(|note| note_lenses(snapshot, note)));
        if notes.is_empty() {
            lenses.extend(governing_lenses(snapshot, path));
        }
    }
    lenses.sort_by_key(|lens| lens.span);
    lenses
}

/// Gives a function that counts for the definition at an offset. Its calls share their work.
pub(crate) fn counted_offers<'s>(
    snapshot: &'s Snapshot,
    path: &'s str,
) -> impl FnMut(Count, u32) -> Option<Offer> + 's {
    let mut reach = Reach::new(snapshot.graph());
    move |count, offset| {
        let symbol = symbol_at(snapshot, path, offset)?.id;
        Some(match count {
            Count::Callers => {
                Offer::show(callers_title(&mut reach, symbol), Query::Callers, offset)
            }
            Count::Tests => Offer::show(tests_title(&mut reach, symbol), Query::Tests, offset),
        })
    }
}

fn callers_title(reach: &mut Reach, symbol: SymbolId) -> String {
    match reach.callers(symbol).len() {
        0 => "no callers found".to_owned(),
        count => counted(count, "caller"),
    }
}

fn tests_title(reach: &mut Reach, symbol: SymbolId) -> String {
    let tests = reach.tests(&[symbol], Extent::Nearest);
    match tests.found.len() {
        0 => "no tests found".to_owned(),
        count if tests.is_complete => counted(count, "test"),
        count => format!("{count}+ tests"),
    }
}

/// None while the index is being built, when any count might be too low.
fn count_lenses(graph: &Graph, path: &str, kinds: LensKinds) -> Vec<Lens> {
    let Some(file) = graph.file(path).filter(|_| graph.is_complete()) else {
        return Vec::new();
    };
    let symbols: Vec<_> = graph.symbols(file).filter(|&it| is_counted(it)).collect();
    let has_body_below = |at: usize| {
        let is_signature = symbols[at].definition.modifiers.has(Modifiers::DECLARATION);
        is_signature
            && symbols
                .get(at + 1)
                .is_some_and(|&next| next.is_overload_of(symbols[at]))
    };
    let wanted = [(Count::Callers, kinds.callers), (Count::Tests, kinds.tests)];
    let mut lenses = Vec::new();
    for (_, symbol) in symbols
        .iter()
        .enumerate()
        .filter(|&(at, _)| !has_body_below(at))
    {
        let counts = wanted.iter().filter(|(_, is_wanted)| *is_wanted);
        lenses.extend(counts.map(|&(count, _)| Lens {
            span: symbol.definition.name_span,
            shows: Shows::Count(count),
        }));
    }
    lenses
}

/// Whether a symbol is something that the rest of the project can call.
pub(super) fn is_counted(symbol: Symbol<'_>) -> bool {
    let is_callable = symbol.kind().is_function() || symbol.kind() == Kind::Class;
    is_callable && !symbol.definition.modifiers.has(Modifiers::LOCAL) && !symbol.is_test_code()
}

fn governing_lenses(snapshot: &Snapshot, path: &str) -> Vec<Lens> {
    let governance = snapshot.governance();
    let lens = |span, offer| Lens {
        span,
        shows: Shows::Offer(offer),
    };
    let links = on_file_itself(snapshot, path);
    let notes: Vec<_> = links
        .iter()
        .map(|it| (&*it.note, it.anchors.first()))
        .collect();
    let whole_file = shared_offer(snapshot, &notes, Query::FileNotes, 0);
    let mut lenses = Vec::from_iter(whole_file.map(|offer| lens(Span::default(), offer)));
    let mut on_symbols = governance.anchors.governing_symbols(path);
    on_symbols.sort_by_key(|it| it.symbol);
    for notes in on_symbols.chunk_by(|a, b| a.symbol == b.symbol) {
        let Some(symbol) = notes[0].symbol else {
            continue;
        };
        let span = snapshot.graph().symbol(symbol).definition.name_span;
        let notes: Vec<_> = notes.iter().map(|it| (&*it.note, Some(it))).collect();
        let (own, rest) = notes.split_at(notes.len().min(SEPARATE_NOTES - 1));
        let offers =
            [own, rest].map(|notes| shared_offer(snapshot, notes, Query::Notes, span.start));
        lenses.extend(offers.into_iter().flatten().map(|offer| lens(span, offer)));
    }
    lenses
}

/// One offer for some notes: it names the first, and counts the others and their drift.
fn shared_offer(
    snapshot: &Snapshot,
    notes: &[(&Note, Option<&Governing>)],
    all: Query,
    offset: u32,
) -> Option<Offer> {
    let ((first, _), others) = notes.split_first()?;
    let has_drifted = |it: &&Governing| {
        let is_tracked = it.kind.drift_severity(&it.note).is_some();
        is_tracked && snapshot.governance().drift.review_of(it) == Review::NeedsReview
    };
    let title = short_heading(first);
    let drifted = notes
        .iter()
        .filter_map(|it| it.1)
        .filter(has_drifted)
        .count();
    let (title, query) = match (others.len(), drifted) {
        (0, 0) => (title, Query::Note(first.key.clone())),
        (0, _) => (
            format!("{title} (needs review)"),
            Query::Note(first.key.clone()),
        ),
        (more, 0) => (format!("{title}, and {more} more"), all),
        (more, drifted) => (
            format!("{title}, and {more} more ({})", need_review(drifted)),
            all,
        ),
    };
    Some(Offer::show(title, query, offset))
}

fn short_heading(note: &Note) -> String {
    one_line(&heading(note), TITLE_CHARACTERS)
}

fn need_review(count: usize) -> String {
    format!("{count} need{} review", if count == 1 { "s" } else { "" })
}

fn note_lenses(snapshot: &Snapshot, note: &Arc<Note>) -> impl Iterator<Item = Lens> + use<> {
    let span = note.title.span;
    note_offers(snapshot, note)
        .into_iter()
        .map(move |offer| Lens {
            span,
            shows: Shows::Offer(offer),
        })
}

/// How much a note governs, how much of that has drifted, and what links to it.
pub(super) fn note_offers(snapshot: &Snapshot, note: &Arc<Note>) -> Vec<Offer> {
    let (notes, offset) = (snapshot.notes(), note.title.span.start);
    let mut offers = Vec::new();
    if let Some(successor) = notes.successor(note).filter(|_| !notes.governs(note)) {
        let title = format!("superseded by {}", short_heading(successor));
        offers.push(Offer::show(
            title,
            Query::Note(successor.key.clone()),
            offset,
        ));
    }
    if notes.governs(note) && snapshot.graph().is_complete() {
        let targets = governed_targets(snapshot, note);
        let symbols = targets
            .iter()
            .filter(|(target, _)| target.symbol.is_some())
            .count();
        let parts = [(symbols, "symbol"), (targets.len() - symbols, "file")];
        let parts: Vec<_> = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|&(count, noun)| counted(count, noun))
            .collect();
        let reach = match (&parts[..], &note.problems[..]) {
            ([], []) => "no code".to_owned(),
            ([], _) => "nothing until it can be read".to_owned(),
            _ => parts.join(" and "),
        };
        // Where its words place it is not known until every file is ranked.
        let verb = if note.declares_anchors() || !note.problems.is_empty() {
            "governs"
        } else {
            "names"
        };
        offers.push(Offer::show(
            format!("{verb} {reach}"),
            Query::Governed,
            offset,
        ));
        let drifted = targets
            .iter()
            .filter(|(_, review)| *review == Review::NeedsReview)
            .count();
        offers.extend(
            (drifted > 0).then(|| Offer::show(need_review(drifted), Query::Drifted, offset)),
        );
    }
    let linked = backlinks(snapshot, note).len();
    offers.extend(
        (linked > 0).then(|| Offer::show(counted(linked, "backlink"), Query::Backlinks, offset)),
    );
    offers
}

//! Where a lens, an anchor or a link leads.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::card::heading;
use super::subject::{Reference, note_at, reference_at, symbol_at};
use crate::api::site::{Site, doubt};
use crate::govern::{Place, Review, Target};
use crate::graph::reach::{Extent, Link, Reach, Via};
use crate::graph::{Graph, SymbolId};
use crate::links::{self, Ranker};
use crate::notes::Note;
use crate::syntax::Span;
use crate::test_commands::{self, TestRun};
use crate::workspace::Snapshot;

/// A list of places, about the definition or the note at some offset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Query {
    Callers,
    Tests,
    /// The notes that govern the definition.
    Notes,
    /// The notes that govern the file as a whole.
    FileNotes,
    /// The note with this key.
    Note(String),
    /// The code that the note governs.
    Governed,
    /// The part of that code which needs review.
    Drifted,
    Backlinks,
}

pub(crate) fn places(snapshot: &Snapshot, path: &str, offset: u32, query: &Query) -> Vec<Place> {
    let graph = snapshot.graph();
    let symbol = || symbol_at(snapshot, path, offset).map(|it| it.id);
    let note = || note_at(snapshot, path, offset);
    let places = match query {
        Query::Callers => symbol().map(|it| callers(graph, it)),
        Query::Tests => symbol().map(|it| tests(graph, it).map(|it| named(graph, it)).collect()),
        Query::Notes => symbol().map(|it| titles(&Ranker::new(snapshot).on_symbol(it))),
        Query::FileNotes => Some(titles(&on_file_itself(snapshot, path))),
        Query::Note(key) => snapshot.notes().get(key).map(|it| vec![title(it)]),
        Query::Governed => note().map(|it| governed(snapshot, it, Review::Untracked)),
        Query::Drifted => note().map(|it| governed(snapshot, it, Review::NeedsReview)),
        Query::Backlinks => note().map(|it| backlinks(snapshot, it)),
    };
    places.unwrap_or_default()
}

/// What the anchor or link at an offset of a note leads to, with the span that names it.
pub(crate) fn definition(
    snapshot: &Snapshot,
    path: &str,
    offset: u32,
) -> Option<(Span, Vec<Place>)> {
    Some(
        match reference_at(snapshot, note_at(snapshot, path, offset)?, offset)? {
            Reference::Anchor(anchor) => (
                anchor.written.span,
                anchor
                    .targets
                    .iter()
                    .map(|it| it.place(it.label()))
                    .collect(),
            ),
            Reference::Link(span, note) => (span, vec![title(note)]),
            Reference::Named(span, symbols) => (
                span,
                symbols
                    .iter()
                    .map(|&it| named(snapshot.graph(), it))
                    .collect(),
            ),
        },
    )
}

/// The backlinks of the note linked at an offset, or else of the note itself.
pub(crate) fn references(snapshot: &Snapshot, path: &str, offset: u32) -> Option<Vec<Place>> {
    let note = note_at(snapshot, path, offset)?;
    Some(match reference_at(snapshot, note, offset) {
        Some(Reference::Link(_, linked)) => backlinks(snapshot, linked),
        _ => backlinks(snapshot, note),
    })
}

/// The links to a note from other notes, then the code that cites it.
pub(super) fn backlinks(snapshot: &Snapshot, note: &Note) -> Vec<Place> {
    let links = snapshot.notes().backlinks(note).map(|link| {
        let label = format!(
            "{} ({})",
            heading(link.from),
            link.relation.name.replace('_', " ")
        );
        Place::in_note(link.from, &link.relation.target, label)
    });
    let citations = snapshot
        .governance()
        .anchors
        .citations_of(note)
        .into_iter()
        .map(|it| it.place);
    links.chain(citations).collect()
}

/// Each symbol and file that a note governs, once, with the most urgent state among its anchors.
pub(super) fn governed_targets(snapshot: &Snapshot, note: &Arc<Note>) -> Vec<(Target, Review)> {
    let governance = snapshot.governance();
    let mut targets = BTreeMap::new();
    for anchor in governance.anchors.of_note(note) {
        for target in anchor.governed() {
            let key = (target.symbol.is_none(), target.path.clone(), target.span);
            let (_, review) = targets
                .entry(key)
                .or_insert_with(|| (target.clone(), Review::Untracked));
            *review = governance.drift.review(&anchor, target).max(*review);
        }
    }
    targets.into_values().collect()
}

fn governed(snapshot: &Snapshot, note: &Arc<Note>, at_least: Review) -> Vec<Place> {
    let targets = governed_targets(snapshot, note)
        .into_iter()
        .filter(|&(_, review)| review >= at_least);
    let place = |(target, review): (Target, Review)| match review {
        Review::NeedsReview => target.place(format!("{} (needs review)", target.label())),
        _ => target.place(target.label()),
    };
    targets.map(place).collect()
}

/// The first call in each caller, those in tests last.
fn callers(graph: &Graph, symbol: SymbolId) -> Vec<Place> {
    let mut links = Reach::new(graph).callers(symbol);
    links.sort_by_cached_key(|link| link.place().is_test_code(graph));
    let place = |link: &Link| {
        let edge = link.edge;
        let caller = Site::of_edge(graph, &edge).symbol;
        let label = match link.via {
            Via::Dispatch => format!(
                "{caller} (through {})",
                graph.symbol(edge.to).qualified_name()
            ),
            _ => caller + doubt(edge.confidence),
        };
        Place {
            path: graph.path(edge.file).into(),
            span: edge.span,
            line: edge.line,
            label,
        }
    };
    links.iter().map(place).collect()
}

/// The commands that run the tests which [`Query::Tests`] lists.
pub(crate) fn test_runs(snapshot: &Snapshot, path: &str, offset: u32) -> Vec<TestRun> {
    let tests = symbol_at(snapshot, path, offset).map(|it| tests(snapshot.graph(), it.id));
    test_commands::runs(snapshot, tests.into_iter().flatten(), usize::MAX)
}

fn tests(graph: &Graph, symbol: SymbolId) -> impl Iterator<Item = SymbolId> + use<> {
    let tests = Reach::new(graph).tests(&[symbol], Extent::Nearest);
    tests.found.into_iter().map(|it| it.symbol)
}

fn named(graph: &Graph, symbol: SymbolId) -> Place {
    let target = Target::of_symbol(graph.symbol(symbol));
    target.place(target.label())
}

/// The strong links of a file, without those that are only on some symbols in it.
pub(super) fn on_file_itself(snapshot: &Snapshot, path: &str) -> Vec<links::Link> {
    let mut links = Ranker::new(snapshot).on_file(path);
    links.retain_mut(|link| {
        let is_anchored = !link.anchors.is_empty();
        link.anchors.retain(|it| it.symbol.is_none());
        !is_anchored || !link.anchors.is_empty()
    });
    links
}

fn titles(notes: &[links::Link]) -> Vec<Place> {
    notes.iter().map(|it| title(&it.note)).collect()
}

fn title(note: &Note) -> Place {
    Place::in_note(note, &note.title, heading(note))
}

//! Proposes declared anchors for a note from the strongest of its inferred links.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Clue, Link, Ranker};
use crate::govern::{AnchorKind, Target};
use crate::notes::Note;
use crate::workspace::Snapshot;

/// The most symbols, and the most files, that are proposed for one note.
const MOST_OF_A_KIND: usize = 5;
/// A file is proposed only if it scores this near to the note's best.
const MARGIN: f32 = 3.0;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Suggestion {
    /// `symbols`, `applies_to` or `packages`.
    pub key: &'static str,
    pub value: String,
    pub reason: String,
}

/// The anchors proposed for each of some notes, best first. It ranks every source file once.
pub(crate) fn suggestions(snapshot: &Snapshot, notes: &[Arc<Note>]) -> Vec<Vec<Suggestion>> {
    let (graph, ranker) = (snapshot.graph(), Ranker::new(snapshot));
    let wanted: FxHashSet<&str> = notes.iter().map(|it| it.key.as_str()).collect();
    let is_wanted = |it: &Link| !it.is_declared && wanted.contains(it.note.key.as_str());
    let files: Vec<_> = graph
        .files()
        .filter(|&it| !graph.is_test_file(it))
        .collect();
    ranker.prepare();
    let of_file = |&file| {
        let links = ranker
            .on_file(graph.path(file))
            .into_iter()
            .filter(is_wanted);
        links.flat_map(move |link| proposals(snapshot, graph.path(file), &link))
    };
    let mut all: Vec<_> = files.par_iter().flat_map_iter(of_file).collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut by_note: FxHashMap<String, Vec<Proposal>> = FxHashMap::default();
    for proposal in all {
        by_note
            .entry(proposal.note.clone())
            .or_default()
            .push(proposal);
    }
    let of_note = |note: &Arc<Note>| best_of(by_note.remove(&note.key).unwrap_or_default());
    notes.iter().map(of_note).collect()
}

struct Proposal {
    note: String,
    score: f32,
    /// The note does not name it; it only scores well.
    is_guess: bool,
    suggestion: Suggestion,
}

fn proposals(snapshot: &Snapshot, path: &str, link: &Link) -> Vec<Proposal> {
    let mut named = Vec::new();
    for anchor in link.anchors.iter().filter(|it| it.in_prose && !it.indirect) {
        let reason = format!("mentions `{}`", anchor.anchor);
        named.push(
            match anchor.symbol.filter(|_| anchor.kind == AnchorKind::Mention) {
                Some(symbol) => {
                    let target = Target::of_symbol(snapshot.graph().symbol(symbol));
                    ("symbols", target.address(), reason)
                }
                None => ("applies_to", path.to_owned(), reason),
            },
        );
    }
    for clue in &link.clues {
        match clue {
            Clue::Package(name) => named.push(("packages", name.clone(), clue.reason())),
            Clue::FileKind(glob) => named.push(("applies_to", glob.clone(), clue.reason())),
            Clue::Idiom(_) | Clue::Commit { .. } => {}
        }
    }
    let is_guess = named.is_empty();
    if is_guess {
        named.push((
            "applies_to",
            path.to_owned(),
            link.explain(snapshot.graph()).reason,
        ));
    }
    let proposal = |(key, value, reason)| Proposal {
        note: link.note.key.clone(),
        score: link.score,
        is_guess,
        suggestion: Suggestion { key, value, reason },
    };
    named.into_iter().map(proposal).collect()
}

/// `proposals` are sorted, best first.
fn best_of(proposals: Vec<Proposal>) -> Vec<Suggestion> {
    let least = proposals.first().map_or(0.0, |it| it.score - MARGIN);
    let mut best: Vec<Suggestion> = Vec::new();
    for proposal in proposals
        .into_iter()
        .filter(|it| !it.is_guess || it.score >= least)
    {
        let new = proposal.suggestion;
        let of_kind = || best.iter().filter(|it| it.key == new.key);
        if of_kind().count() < MOST_OF_A_KIND && of_kind().all(|it| it.value != new.value) {
            best.push(new);
        }
    }
    best.sort_by_key(|it| std::cmp::Reverse(it.key));
    best
}

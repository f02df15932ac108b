//! Orders notes for `recall`: by words or meaning, then by the code graph and the notes' links.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::filter::by_weight;
use crate::notes::{Lookup, Note, NoteSet};
use crate::search::meaning::Meanings;
use crate::search::notes::{NoteIndex, Ranking, fuse};
use crate::search::words::parts;
use crate::workspace::Snapshot;

/// The best matches, whose links speak for other notes.
const ENDORSERS: usize = 5;
/// The best matches, which links and status may reorder.
const CONTENDERS: usize = 300;
/// A recurring incident goes first if it matches at least this well, as a share of the best.
const RELEVANT: f64 = 0.25;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    #[default]
    #[value(alias = "bm25")]
    #[serde(alias = "bm25")]
    Text,
    Hybrid,
    Vector,
}

/// Best first; with no query, the weightiest.
pub(crate) fn ranked(snapshot: &Snapshot, query: &str, mode: Mode) -> Result<Vec<Arc<Note>>> {
    let notes = snapshot.notes();
    if query.is_empty() {
        return Ok(weightiest(notes));
    }
    let named = named(notes, query);
    if !named.is_empty() {
        return Ok(named);
    }
    let by_words = || by_words(snapshot, query);
    let meanings = snapshot.shared::<Meanings>();
    let by_meaning = || meanings.search(notes, snapshot.store(), query).map(sorted);
    let ranking = match mode {
        Mode::Text => by_words()?,
        Mode::Vector => by_meaning()?,
        Mode::Hybrid => sorted(fuse([by_words()?, by_meaning()?])),
    };
    // The scores of other modes lie too close together for a share to mean anything.
    let last_relevant = if mode == Mode::Text {
        ranking.first().map(|it| it.1 * RELEVANT)
    } else {
        ranking.get(2).map(|it| it.1)
    };
    let goes_first = |(note, score): &(Arc<Note>, f64)| {
        note.is_recurring() && *score >= last_relevant.unwrap_or(0.0) && notes.governs(note)
    };
    let (first, rest): (Ranking, Ranking) = ranking.into_iter().partition(goes_first);
    Ok(first
        .into_iter()
        .chain(rest)
        .map(|(note, _)| note)
        .collect())
}

fn weightiest(notes: &NoteSet) -> Vec<Arc<Note>> {
    let mut all: Vec<&Arc<Note>> = notes.iter().collect();
    all.sort_by_cached_key(|note| by_weight(notes, note));
    all.into_iter().cloned().collect()
}

/// The notes that a query names, if it is nothing but ids. An id that is a plain word is searched.
fn named(notes: &NoteSet, query: &str) -> Vec<Arc<Note>> {
    let by_name = |name: &str| {
        let is_id =
            name.contains(|it: char| !it.is_alphabetic()) && !name.chars().all(char::is_numeric);
        let is_known = notes.namesakes(name).next().is_some() || notes.get(name).is_some();
        match notes.resolve(name, "") {
            Lookup::Found(note) if is_id && is_known => Some(vec![note.clone()]),
            Lookup::Ambiguous(many) if is_id && is_known => {
                Some(many.into_iter().cloned().collect())
            }
            _ => None,
        }
    };
    let each = || {
        query
            .split([',', ' '])
            .filter(|it| !it.is_empty())
            .map(by_name)
            .collect::<Option<Vec<_>>>()
    };
    by_name(query)
        .or_else(|| each().map(|found| found.concat()))
        .unwrap_or_default()
}

/// BM25, raised by the code graph and by the links between notes. Best first.
fn by_words(snapshot: &Snapshot, query: &str) -> Result<Ranking> {
    let notes = snapshot.notes();
    let mut ranking = snapshot.shared::<NoteIndex>().search(notes, query)?;
    let best = ranking
        .iter()
        .map(|it| it.1)
        .reduce(f64::max)
        .unwrap_or(1.0);
    let exact = notes
        .resolve(query, "")
        .found()
        .map(|note| (note.clone(), 1.0));
    for (note, closeness) in governing_named_code(snapshot, query)
        .into_iter()
        .chain(exact)
    {
        match ranking.iter_mut().find(|(it, _)| Arc::ptr_eq(it, &note)) {
            Some((_, score)) => *score += best * closeness,
            None => ranking.push((note, best * closeness)),
        }
    }
    let mut ranking = sorted(ranking);
    let mut endorsements: FxHashMap<&str, f64> = FxHashMap::default();
    for (note, score) in ranking.iter().take(ENDORSERS) {
        for neighbour in notes.neighbours(note) {
            let endorsement = endorsements.entry(&neighbour.note.key).or_default();
            *endorsement = endorsement.max(0.2 * score / ranking[0].1);
        }
    }
    let contenders = ranking.len().min(CONTENDERS);
    let rest = ranking.split_off(contenders);
    for (note, score) in &mut ranking {
        let cited = (notes.backlinks(note).count() as f64).ln_1p();
        let standing = if notes.governs(note) { 1.0 } else { 0.5 };
        *score *= standing
            * (1.0
                + (0.05 * cited).min(0.15)
                + endorsements.get(note.key.as_str()).unwrap_or(&0.0));
    }
    Ok(sorted(ranking).into_iter().chain(rest).collect())
}

/// The notes that govern the symbols and files that a query names, though they may not name them.
fn governing_named_code(snapshot: &Snapshot, query: &str) -> Ranking {
    let words = query
        .split_whitespace()
        .take(32)
        .map(|word| word.trim_matches(|it: char| !it.is_alphanumeric() && it != '_'));
    let mut found = Vec::new();
    for word in words.filter(|word| parts(word).nth(1).is_some() && !word.contains('\'')) {
        if snapshot.source().contains(word) {
            found.extend(snapshot.governance().anchors.governing_file(word));
            found.extend(snapshot.governance().anchors.governing_symbols(word));
        }
        let symbols = snapshot.graph().find(word).into_iter().take(3);
        found.extend(symbols.flat_map(|symbol| snapshot.governance().anchors.governing(symbol)));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    found.retain(|it| seen.insert(it.note.key.clone()));
    found
        .into_iter()
        .take(100)
        .map(|it| (it.note, if it.symbol.is_some() { 1.0 } else { 0.4 }))
        .collect()
}

fn sorted(mut ranking: Ranking) -> Ranking {
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.key.cmp(&b.0.key)));
    ranking
}

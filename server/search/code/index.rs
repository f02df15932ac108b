//! The terms of every file, and BM25 over them. After an edit only the edited file is read again.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Task;
use super::terms::{FileTerms, Term, Unit, Vocabulary};
use crate::files::Source;
use crate::graph::{FileId, Graph, SymbolId};
use crate::store::{Key, Store};

const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
/// The cache gets the index again once more than one file in this many has been read anew.
const FILES_PER_UNSAVED: usize = 100;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CodeIndex {
    /// In the graph's order.
    files: Vec<(Arc<str>, Arc<FileTerms>)>,
    /// How many files have been read since the cache got the index.
    #[serde(skip)]
    unsaved: usize,
}

/// How well the text of one unit matches a task.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub symbol: SymbolId,
    pub is_test: bool,
    pub body: f32,
    /// The worth of the task's terms in its name.
    pub name: f32,
    /// The share of its name's parts that the task has.
    pub coverage: f32,
    /// The worth of the task's terms in its file's path.
    pub path: f32,
    /// The worth of the task's terms anywhere in its file.
    pub file: f32,
}

/// What each term of a task is worth in one index: its weight in the task, times its rarity.
pub(crate) struct Worth(BTreeMap<Term, f32>);

impl Worth {
    fn of(&self, terms: &[Term]) -> f32 {
        let distinct = terms
            .iter()
            .enumerate()
            .filter(|&(at, term)| !terms[..at].contains(term));
        distinct.filter_map(|(_, term)| self.0.get(term)).sum()
    }

    /// The worth of each line.
    pub(crate) fn of_lines<'t>(&self, lines: impl Iterator<Item = &'t str>) -> Vec<f32> {
        let (mut vocabulary, mut terms) = (Vocabulary::default(), Vec::new());
        let worth = |line| {
            terms.clear();
            vocabulary.append_terms(line, &mut terms);
            terms.retain(|term| self.0.contains_key(term));
            terms.sort_unstable();
            terms.dedup();
            self.of(&terms)
        };
        lines.map(worth).collect()
    }
}

impl CodeIndex {
    /// What the cache has for the workspace at `root`, which is yet to be [`Self::updated`].
    pub(crate) fn restore(store: &Store, root: &Path) -> Self {
        store.get(key(root)).unwrap_or_default()
    }

    /// Writes the index to the cache, unless it costs less to read again what has changed.
    pub(crate) fn save(&mut self, store: &Store, root: &Path) {
        if self.unsaved * FILES_PER_UNSAVED > self.files.len() {
            store.put(key(root), self);
            self.unsaved = 0;
        }
    }

    /// The index of `graph`, sharing with this one every file that has not changed.
    pub(crate) fn updated(&self, graph: &Graph, source: &dyn Source) -> Self {
        let known: FxHashMap<&str, &Arc<FileTerms>> = self
            .files
            .iter()
            .map(|(path, terms)| (&**path, terms))
            .collect();
        let read = AtomicUsize::new(self.unsaved);
        let index_file = |vocabulary: &mut Vocabulary, file: FileId| {
            let version = graph.source_file(file);
            let terms = match known.get(&*version.path) {
                Some(&terms) if terms.hash == Some(version.hash) => terms.clone(),
                _ => {
                    read.fetch_add(1, Relaxed);
                    let text = source.read(&version.path).unwrap_or_default();
                    Arc::new(FileTerms::new(graph, file, &text, vocabulary))
                }
            };
            (version.path.clone(), terms)
        };
        let files: Vec<FileId> = graph.files().collect();
        // Long runs of files share a vocabulary, which saves most of the stemming.
        let run = files
            .len()
            .div_ceil(4 * rayon::current_num_threads())
            .max(1);
        Self {
            files: files
                .into_par_iter()
                .with_min_len(run)
                .map_init(Vocabulary::default, index_file)
                .collect(),
            unsaved: read.into_inner(),
        }
    }

    pub(crate) fn worth(&self, task: &Task) -> Worth {
        let units: usize = self.files.iter().map(|(_, file)| file.units.len()).sum();
        let worth = |(&term, &weight): (&Term, &f32)| {
            let holders: usize = self
                .files
                .iter()
                .map(|(_, file)| file.postings(term).len())
                .sum();
            let rarity = (1.0 + ((units - holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln();
            (holders > 0).then_some((term, weight * rarity))
        };
        Worth(task.terms.par_iter().filter_map(worth).collect())
    }

    /// Every unit that has a term of the task, in the graph's order.
    pub(super) fn matches(&self, worth: &Worth) -> Vec<Match> {
        let units = || self.files.iter().flat_map(|(_, file)| &file.units);
        let usual_length =
            units().map(|unit| f64::from(unit.length)).sum::<f64>() / units().count() as f64;
        (self.files.par_iter().enumerate())
            .flat_map_iter(|(id, (_, file))| {
                matches_in(FileId(id as u32), file, worth, usual_length as f32)
            })
            .collect()
    }
}

fn key(root: &Path) -> Key {
    Key::new("terms", &[root.as_os_str().as_encoded_bytes()])
}

fn matches_in(id: FileId, file: &FileTerms, worth: &Worth, usual_length: f32) -> Vec<Match> {
    let mut bodies = vec![0.0; file.units.len()];
    let mut whole = 0.0;
    for (&term, &value) in &worth.0 {
        let postings = file.postings(term);
        for posting in postings {
            let length = file.units[posting.unit as usize].length as f32 / usual_length;
            let count = posting.count as f32;
            let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
            bodies[posting.unit as usize] += value * count / (count + damping);
        }
        let holders = postings.len() as f32;
        whole += value * holders / (holders + 0.5 + file.units.len() as f32 / 50.0);
    }
    let path = worth.of(&file.path);
    let found = |(unit, body): (&Unit, f32)| {
        let covered = unit
            .name
            .iter()
            .filter(|term| worth.0.contains_key(term))
            .count();
        Match {
            symbol: SymbolId {
                file: id,
                index: unit.definition,
            },
            is_test: unit.is_test,
            body,
            name: worth.of(&unit.name),
            coverage: covered as f32 / unit.name.len().max(1) as f32,
            path,
            file: whole,
        }
    };
    // A file named by the task is a candidate as a whole.
    file.units
        .iter()
        .zip(bodies)
        .filter(|&(_, body)| body > 0.0 || path > 0.0)
        .map(found)
        .collect()
}

//! Compares the words of some code with the words of every note.
//!
//! A term is worth more the fewer notes and the fewer files have it. The likeness is a cosine, so it
//! means the same for any size of code or note, and one threshold can tell when nothing is alike.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::rarity::CodeSample;
use super::subject::{Excerpt, head};
use crate::graph::Graph;
use crate::notes::{Note, Role};
use crate::search::code::Term;
use crate::search::phrases::for_each_term;
use crate::store::MemoryCache;
use crate::syntax::Name;

/// How many times a word counts in a title, and in an option that was rejected.
const IN_TITLE: f32 = 6.0;
const IN_REJECTED: f32 = 0.5;
/// How many times a word counts in a path or a symbol's name, and in a removed line.
const IN_NAME: f32 = 2.0;
const IN_REMOVED: f32 = 0.5;
/// Added to the squared length of code and of a note, so that one shared word makes no likeness.
const CODE_PADDING: f32 = 20.0;
const NOTE_PADDING: f32 = 10.0;
const TITLE_PADDING: f32 = 0.5;
/// Among fewer notes than this, no word would be rare.
const FEWEST_NOTES: usize = 16;

/// Which notes have each term.
#[derive(Serialize, Deserialize)]
pub(super) struct WordIndex {
    notes: usize,
    /// Sorted.
    terms: Vec<Term>,
    /// Where the postings of each term start, and one more for the end.
    starts: Vec<u32>,
    postings: Vec<Posting>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Posting {
    note: u32,
    weight: f32,
    in_title: bool,
}

/// The index, weighed by what is rare in the code.
pub(super) struct Lexicon {
    index: Arc<WordIndex>,
    pub sample: Arc<CodeSample>,
    /// For each note, the length of its vector and the worth of its title.
    sizes: Vec<(f32, f32)>,
    /// One note explains many links, and to stem its words is most of the cost.
    by_passage: MemoryCache<Name, Arc<[PassageTerms]>, 1024>,
}

/// The terms of one passage of a note.
pub(super) struct PassageTerms {
    /// In order, each with the bytes of the passage that it was read from.
    pub all: Vec<(Term, Range<usize>)>,
    pub distinct: FxHashSet<Term>,
}

/// How alike some code and one note are. Each is from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Likeness {
    pub words: f32,
    /// The share of the title that the code has.
    pub title: f32,
}

/// The terms of some code.
#[derive(Default)]
pub(super) struct Query(FxHashMap<Term, Count>);

#[derive(Clone, Copy, Default)]
struct Count {
    /// In the lines asked about, and the names around them.
    own: f32,
    /// In the rest of a changed file.
    elsewhere: f32,
}

impl WordIndex {
    pub(super) fn new(notes: &[Arc<Note>]) -> Self {
        let of_note = |(note, it): (usize, &Arc<Note>)| {
            let posting = move |(term, (count, in_title)): (Term, (f32, bool))| {
                let (note, weight) = (note as u32, (count / 2.0).ln_1p());
                let posting = Posting {
                    note,
                    weight,
                    in_title,
                };
                (term, posting)
            };
            counts_of(it).into_iter().map(posting)
        };
        let all = notes.par_iter().enumerate().flat_map_iter(of_note);
        let mut all: Vec<_> = all.collect();
        all.par_sort_unstable_by_key(|&(term, posting)| (term, posting.note));
        let (mut terms, mut starts, mut reached) = (Vec::new(), vec![0], 0);
        for run in all.chunk_by(|a, b| a.0 == b.0) {
            reached += run.len() as u32;
            terms.push(run[0].0);
            starts.push(reached);
        }
        Self {
            notes: notes.len(),
            terms,
            starts,
            postings: all.into_iter().map(|(_, posting)| posting).collect(),
        }
    }

    fn postings(&self, term: Term) -> &[Posting] {
        let found = self.terms.binary_search(&term);
        found.map_or(&[], |at| self.postings_at(at))
    }

    fn postings_at(&self, at: usize) -> &[Posting] {
        &self.postings[self.starts[at] as usize..self.starts[at + 1] as usize]
    }

    /// 1 for a term that one note has, and nearly 0 for one that all have.
    fn rarity(&self, holders: usize) -> f32 {
        let notes = self.notes.max(FEWEST_NOTES) as f32;
        let inverse = |holders: f32| ((notes - holders + 0.5) / (holders + 0.5)).ln_1p();
        inverse(holders.max(1) as f32) / inverse(1.0)
    }
}

/// A note's passages, then its title.
pub(super) fn texts_of(note: &Note) -> impl Iterator<Item = &str> {
    let passages = note.passages.iter().map(|it| note.slice(it.span));
    passages.chain([note.title.value.as_str()])
}

/// How often a note has each term, and whether its title does.
fn counts_of(note: &Note) -> FxHashMap<Term, (f32, bool)> {
    let mut counts: FxHashMap<Term, (f32, bool)> = FxHashMap::default();
    for_each_term(&note.title.value, |term, _| {
        let (count, in_title) = counts.entry(term).or_default();
        (*count, *in_title) = (*count + IN_TITLE, true);
    });
    for passage in &note.passages {
        let weight = match passage.role {
            Role::Title => continue,
            Role::Rejected => IN_REJECTED,
            _ => 1.0,
        };
        for_each_term(note.slice(passage.span), |term, _| {
            counts.entry(term).or_default().0 += weight;
        });
    }
    counts
}

impl Lexicon {
    pub(super) fn new(index: Arc<WordIndex>, sample: Arc<CodeSample>) -> Self {
        let mut sizes = vec![(NOTE_PADDING, TITLE_PADDING); index.notes];
        for (at, &term) in index.terms.iter().enumerate() {
            let postings = index.postings_at(at);
            let worth = index.rarity(postings.len()) * sample.rarity(term);
            for posting in postings {
                let (length, title) = &mut sizes[posting.note as usize];
                *length += posting.weight.powi(2) * worth;
                *title += if posting.in_title { worth } else { 0.0 };
            }
        }
        sizes.iter_mut().for_each(|it| it.0 = it.0.sqrt());
        Self {
            index,
            sample,
            sizes,
            by_passage: MemoryCache::default(),
        }
    }

    /// One for each of the note's passages, then one for its title.
    pub(super) fn terms_of(&self, note: &Note) -> Arc<[PassageTerms]> {
        let read = |text: &str| {
            let mut all = Vec::new();
            for_each_term(text, |term, written| {
                let start = written.as_ptr().addr() - text.as_ptr().addr();
                all.push((term, start..start + written.len()));
            });
            let distinct = all.iter().map(|it| it.0).collect();
            PassageTerms { all, distinct }
        };
        (self.by_passage).get_or(note.handle(), || texts_of(note).map(read).collect())
    }

    pub(super) fn notes_having(&self, term: Term) -> usize {
        self.index.postings(term).len()
    }

    /// What a note gains by having a term of the query.
    pub(super) fn gain(&self, query: &Query, term: Term) -> f32 {
        let gain = |count: &Count| count.weight() * self.worth(term, self.notes_having(term));
        query.0.get(&term).map_or(0.0, gain)
    }

    /// The likeness of each note, in the order of the index.
    pub(super) fn compare(&self, query: &Query) -> Vec<Likeness> {
        let mut all = vec![Likeness::default(); self.sizes.len()];
        let mut length = CODE_PADDING;
        for (&term, count) in &query.0 {
            let postings = self.index.postings(term);
            let (weight, worth) = (count.weight(), self.worth(term, postings.len()));
            length += weight * weight * worth;
            let presence = count.own / (count.own + 2.0);
            for posting in postings {
                let likeness = &mut all[posting.note as usize];
                likeness.words += weight * posting.weight * worth;
                if posting.in_title {
                    likeness.title += presence * worth;
                }
            }
        }
        let length = length.sqrt();
        for (likeness, (note, title)) in all.iter_mut().zip(&self.sizes) {
            // Cosines of texts are small, and the root spreads them.
            likeness.words = (likeness.words / (length * note)).sqrt();
            likeness.title /= title;
        }
        all
    }

    fn worth(&self, term: Term, holders: usize) -> f32 {
        self.index.rarity(holders) * self.sample.rarity(term)
    }
}

impl Query {
    /// The terms of several excerpts together.
    pub(super) fn sum<'q>(queries: impl Iterator<Item = &'q Self>) -> Self {
        let mut all = Self::default();
        for (&term, count) in queries.flat_map(|it| &it.0) {
            let sum = all.0.entry(term).or_default();
            sum.own += count.own;
            sum.elsewhere += count.elsewhere;
        }
        all
    }

    pub(super) fn has(&self, term: Term) -> bool {
        self.0.contains_key(&term)
    }

    pub(super) fn of(graph: &Graph, excerpt: &Excerpt, is_change: bool) -> Self {
        let mut query = Self::default();
        let weight = excerpt.weight;
        if weight == 0.0 {
            return query;
        }
        query.add(&excerpt.lines, weight);
        if is_change {
            query.0.values_mut().for_each(|it| it.elsewhere = -it.own);
        }
        query.add(&excerpt.removed, weight * IN_REMOVED);
        let path = excerpt.path.rsplit_once('.');
        query.add(path.map_or(&excerpt.path, |it| it.0), weight * IN_NAME);
        query.add(excerpt.stem(), weight);
        if is_change {
            for_each_term(head(&excerpt.file), |term, _| {
                (query.0.entry(term)).and_modify(|it| it.elsewhere += weight);
            });
        } else if let Some(&first) = excerpt.symbols.first().filter(|_| !excerpt.is_whole_file) {
            query.add(graph.symbol(first).name(), weight * IN_NAME);
        }
        query
    }

    fn add(&mut self, text: &str, weight: f32) {
        for_each_term(text, |term, _| {
            self.0.entry(term).or_default().own += weight;
        });
    }
}

impl Count {
    /// Repeats count for less and less. A word that the file was full of says little of a change.
    fn weight(self) -> f32 {
        self.own.powf(0.4) * (self.own / (self.own + self.elsewhere.max(0.0))).sqrt()
    }
}

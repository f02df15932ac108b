//! What `why` answers for each file and symbol, and the same links as seen from each note.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::code::Code;
use super::interner::Interner;
use super::notes::Notes;
use crate::api::brief::NoteBrief;
use crate::explore::shape::is_about_the_code;
use crate::govern::AnchorKind;
use crate::graph::SymbolId;
use crate::links::{Link, Ranker};
use crate::workspace::Snapshot;

/// So many files' answers are in memory at once, before equal ones are shared.
const BATCH: usize = 256;

#[derive(Default)]
pub(super) struct Links {
    pub files: Vec<FileLinks>,
    pub reasons: Reasons,
    /// For each note, the code that it governs, closest first.
    pub governed: Vec<Vec<Place>>,
}

pub(super) struct FileLinks {
    pub notes: Vec<usize>,
    pub is_named: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Reasons {
    /// For each file and each symbol, its list among `lists`.
    files: Vec<usize>,
    symbols: Vec<usize>,
    lists: Interner<Vec<usize>>,
    reasons: Interner<Reason>,
}

/// One note of an answer.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Reason {
    note: usize,
    reason: String,
    sentence: Option<String>,
    indirect: bool,
    /// The note's invariants that apply here.
    invariants: Vec<usize>,
}

#[derive(Serialize)]
pub(super) struct Place {
    pub file: usize,
    #[serde(skip)]
    pub symbol_index: Option<usize>,
    /// Its name and line.
    symbol: Option<(String, u32)>,
    reason: String,
    declared: bool,
    #[serde(skip)]
    anchor: Option<AnchorKind>,
    #[serde(skip)]
    score: f32,
}

/// All that is asked about one file.
struct Answers {
    is_named: bool,
    of_file: Vec<Reason>,
    of_symbols: Vec<Vec<Reason>>,
    /// Each with its note.
    places: Vec<(usize, Place)>,
}

impl Links {
    pub(super) fn new(snapshot: &Snapshot, code: &Code, notes: &Notes) -> Self {
        let ranker = Ranker::new(snapshot);
        ranker.prepare();
        let mut links = Self::default();
        links.governed.resize_with(snapshot.notes().len(), Vec::new);
        for batch in Vec::from_iter(0..code.paths.len()).chunks(BATCH) {
            let answer = |&file: &usize| Answers::new(snapshot, &ranker, code, notes, file);
            for answers in batch.par_iter().map(answer).collect::<Vec<_>>() {
                links.add(answers);
            }
        }
        for places in &mut links.governed {
            let closeness = |it: &Place| (!it.declared, it.anchor.is_none(), it.anchor);
            places.sort_by(|a, b| {
                closeness(a)
                    .cmp(&closeness(b))
                    .then(b.score.total_cmp(&a.score))
            });
        }
        links
    }

    /// The files that some note is about, beyond a folder that they are in.
    pub(super) fn named_files(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&it| self.files[it].is_named)
    }

    fn add(&mut self, answers: Answers) {
        self.files.push(FileLinks {
            notes: answers.of_file.iter().map(|it| it.note).collect(),
            is_named: answers.is_named,
        });
        let list = self.reasons.list(answers.of_file);
        self.reasons.files.push(list);
        for reasons in answers.of_symbols {
            let list = self.reasons.list(reasons);
            self.reasons.symbols.push(list);
        }
        for (note, place) in answers.places {
            self.governed[note].push(place);
        }
    }
}

impl Reasons {
    fn list(&mut self, reasons: Vec<Reason>) -> usize {
        let numbers = reasons.into_iter().map(|it| self.reasons.number(it));
        self.lists.number(numbers.collect())
    }
}

impl Answers {
    fn new(snapshot: &Snapshot, ranker: &Ranker, code: &Code, notes: &Notes, file: usize) -> Self {
        let strong = |mut links: Vec<Link>| {
            links.retain(|it| it.is_strong);
            links
        };
        let of_file = strong(ranker.on_code(&code.paths[file..=file], &[]));
        let mut answers = Self {
            is_named: of_file.iter().any(is_about_the_code),
            of_file: reasons(snapshot, notes, &of_file),
            of_symbols: Vec::new(),
            places: Vec::new(),
        };
        for link in &of_file {
            answers.add_places(code, notes, file, link);
        }
        for overloads in &code.symbols[code.symbols_of(file)] {
            let links = strong(ranker.on_code(&[], overloads));
            // One symbol may be much like a note, although its file as a whole is not.
            let is_new = |it: &&Link| {
                !it.is_indirect() && of_file.iter().all(|known| known.note.key != it.note.key)
            };
            for link in links.iter().filter(is_new) {
                let place = Place::new(code, file, Some(overloads[0]), link);
                answers.places.push((notes.index(&link.note), place));
            }
            answers.of_symbols.push(reasons(snapshot, notes, &links));
        }
        answers
    }

    /// A file's link has every anchor of the note there, and each has its own place and reason.
    fn add_places(&mut self, code: &Code, notes: &Notes, file: usize, link: &Link) {
        let note = notes.index(&link.note);
        if link.anchors.is_empty() {
            self.places.push((note, Place::new(code, file, None, link)));
        }
        let mut seen = FxHashSet::default();
        for anchor in &link.anchors {
            if seen.insert(anchor.symbol.and_then(|it| code.symbol_index(it))) {
                let mut alone = link.clone();
                alone.anchors = [anchor.clone()].into();
                alone.is_declared = !anchor.in_prose;
                self.places
                    .push((note, Place::new(code, file, anchor.symbol, &alone)));
            }
        }
    }
}

impl Place {
    fn new(code: &Code, file: usize, symbol: Option<SymbolId>, link: &Link) -> Self {
        let symbol_index = symbol.and_then(|it| code.symbol_index(it));
        let symbol = symbol_index.map(|it| code.graph.symbol(code.symbols[it][0]));
        Self {
            file,
            symbol_index,
            symbol: symbol.map(|it| (it.qualified_name(), it.line())),
            reason: link.explain(code.graph).reason,
            declared: link.is_declared,
            anchor: link.anchor_kind(),
            score: link.score,
        }
    }
}

fn reasons(snapshot: &Snapshot, notes: &Notes, links: &[Link]) -> Vec<Reason> {
    let reason = |brief: NoteBrief| {
        let mut linked = links.iter().map(|it| &it.note);
        let note = linked.find(|it| it.path == brief.path && it.id == brief.id)?;
        let position = |rule: &str| note.invariants.iter().position(|it| it.text.value == rule);
        Some(Reason {
            note: notes.index(note),
            invariants: brief
                .invariants
                .iter()
                .filter_map(|it| position(&it.rule))
                .collect(),
            reason: brief.reason,
            sentence: brief.sentence.map(|it| it.text),
            indirect: brief.indirect,
        })
    };
    let briefs = NoteBrief::all_without_review(snapshot, links);
    briefs.into_iter().filter_map(reason).collect()
}

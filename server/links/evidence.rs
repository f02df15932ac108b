//! Gathers what ties each note to some code.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::explain::Comparison;
use super::history::{History, Tie, line_hash};
use super::subject::Excerpt;
use super::words::{Lexicon, Query};
use super::{Ranker, Scale};
use crate::files::CommitId;
use crate::govern::{AnchorKind, Governing, NotAnchors, packages};
use crate::notes::Kind;

/// With this share of a file's history, a note's commits are checked against the lines themselves.
pub(super) const HISTORY_WORTH_CHECKING: f32 = 0.25;
/// With this share, they are a clue: one commit about the note alone, of up to six files, gives it.
const HISTORY_OF_A_CLUE: f32 = 0.55;
const CHECKED_COMMITS: usize = 6;
/// A change is about a package when this share of its lines use it.
const LINES_OF_A_PACKAGE: f32 = 0.2;

/// The measures that a score is the weighted sum of.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Evidence {
    /// How alike the words of the code and the note are.
    pub words: f32,
    /// The share of the note's title that the code has.
    pub title: f32,
    /// The note's share of the commits that changed these files and spoke of a note.
    pub history: f32,
    /// Its share of the citations anywhere in these files.
    pub citations: f32,
    /// How much the latest commits have spoken of it.
    pub activity: f32,
    /// 1 if it names this code or gives a clue, and a half if it names what the code calls.
    pub named: f32,
}

/// A fact that links a note to code by itself, with no likeness of words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    /// The note names a package that the code uses.
    Package(String),
    /// The note names this kind of file, by a glob.
    FileKind(String),
    /// The note shows a line of the code.
    Idiom(String),
    /// A commit wrote lines of the code, and cited the note or edited it.
    Commit {
        id: CommitId,
        subject: String,
        is_cited: bool,
    },
}

/// By row of the note table.
pub(super) struct Gathered {
    pub evidence: Vec<Evidence>,
    pub clues: FxHashMap<usize, Vec<Clue>>,
    /// The excerpt that gave each note's first clue.
    pub clue_in: FxHashMap<usize, usize>,
    pub comparison: Arc<Comparison>,
}

/// What one excerpt gives.
#[derive(Default)]
struct Found {
    query: Query,
    history: Vec<(usize, f32)>,
    citations: Vec<(usize, f32)>,
    clues: Vec<(usize, Clue)>,
}

impl Ranker<'_> {
    /// The anchors on an excerpt, then those on what it calls.
    pub(super) fn anchors_on(&self, excerpt: &Excerpt, scale: Scale) -> Vec<Governing> {
        let (graph, governance) = (self.snapshot.graph(), &self.snapshot.governance().anchors);
        let symbols = || excerpt.symbols.par_iter().with_min_len(8).copied();
        let mut anchors: Vec<_> = match excerpt.is_whole_file {
            true => governance.governing_symbols(&excerpt.path),
            false => Vec::new(),
        };
        anchors.par_extend(symbols().flat_map_iter(|it| governance.on_symbol(it)));
        let of_file = governance.on_file(&excerpt.path);
        let applies = |it: &&Governing| {
            let is_elsewhere = it.kind == AnchorKind::Package
                && scale == Scale::Change
                && packages::is_manifest(&excerpt.path)
                && !excerpt
                    .all_lines()
                    .any(|line| packages::declares(line, &it.anchor));
            !is_elsewhere && !self.is_barred(&it.note, excerpt)
        };
        anchors.extend(of_file.iter().filter(applies).cloned());

        // Following calls takes too long before an edit, but a bug usually returns through a caller.
        let is_before_edit = self.hurries && scale == Scale::Change;
        if !is_before_edit || self.table.notes.iter().any(|it| it.kind == Kind::Incident) {
            let product = symbols().filter(|&it| !graph.symbol(it).is_test_code());
            let called = product.flat_map_iter(|it| governance.governing_callees(it));
            anchors.par_extend(called.filter(|it| {
                (!is_before_edit || it.note.kind == Kind::Incident)
                    && !self.is_barred(&it.note, excerpt)
            }));
        }
        anchors
    }

    /// Whether the note's `not_anchors` has the file, or all the symbols that are asked about.
    pub(super) fn is_barred(&self, note: &crate::notes::Note, excerpt: &Excerpt) -> bool {
        let Some(barred) = NotAnchors::of(note) else {
            return false;
        };
        let graph = self.snapshot.graph();
        let mut symbols = excerpt.symbols.iter();
        barred.has_file(&excerpt.path)
            || (!excerpt.is_whole_file
                && !excerpt.symbols.is_empty()
                && symbols.all(|&it| barred.has_symbol(graph, it)))
    }

    pub(super) fn gather(&self, excerpts: &[Excerpt], scale: Scale) -> Gathered {
        let (lexicon, history) = (self.table.lexicon(self.snapshot), self.history());
        let find = |excerpt| self.find(excerpt, scale, &lexicon, &history);
        let found: Vec<_> = excerpts.par_iter().map(find).collect();
        let query = Query::sum(found.iter().map(|it| &it.query));
        let likeness = lexicon.compare(&query).into_iter();
        let mut evidence: Vec<_> = likeness
            .map(|it| Evidence {
                words: it.words,
                title: it.title,
                ..Evidence::default()
            })
            .collect();
        let total: f32 = excerpts.iter().map(|it| it.weight).sum();
        let (mut clues, mut parts) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let mut clue_in = FxHashMap::default();
        for (excerpt, found) in excerpts.iter().zip(found) {
            for (row, share) in found.history {
                evidence[row].history += share * excerpt.weight / total;
            }
            for (row, share) in found.citations {
                evidence[row].citations += share * excerpt.weight / total;
            }
            for (row, clue) in found.clues {
                clue_in.entry(row).or_insert(parts.len());
                let known = clues.entry(row).or_default();
                known.extend((!known.contains(&clue)).then_some(clue));
            }
            parts.push((self.label(excerpt, scale), found.query));
        }
        // One file's history is a clue to a wide change only if the others agree.
        clues.retain(|&row, clues| {
            let is_agreed = evidence[row].history >= HISTORY_OF_A_CLUE;
            clues.retain(|it| is_agreed || !matches!(it, Clue::Commit { .. }));
            !clues.is_empty()
        });
        if let Some(first) = excerpts.first().filter(|_| scale == Scale::Change) {
            let notes = self.snapshot.notes();
            for (key, activity) in history.activity(notes, &first.path) {
                if let Some(row) = notes.get(key).and_then(|it| self.table.row(it)) {
                    evidence[row].activity = activity;
                }
            }
        }
        Gathered {
            evidence,
            clues,
            clue_in,
            comparison: Arc::new(Comparison {
                lexicon,
                query,
                parts,
            }),
        }
    }

    /// The notes that name a package which enough of an excerpt's lines use.
    pub(super) fn package_clues(
        &self,
        excerpt: &Excerpt,
        scale: Scale,
        lexicon: &Lexicon,
    ) -> Vec<(usize, Clue)> {
        let uses = self
            .table
            .libraries()
            .used_in(self.snapshot.graph(), lexicon, excerpt);
        let is_barred = |row: usize, package: &str| {
            NotAnchors::of(&self.table.notes[row]).is_some_and(|it| it.has_package(package))
        };
        let uses = uses.into_iter().filter(|it| {
            (scale == Scale::Place || it.share >= LINES_OF_A_PACKAGE)
                && !is_barred(it.note, &it.package)
        });
        uses.map(|it| (it.note, Clue::Package(it.package)))
            .collect()
    }

    fn find(&self, excerpt: &Excerpt, scale: Scale, lexicon: &Lexicon, history: &History) -> Found {
        if excerpt.weight == 0.0 {
            return Found::default();
        }
        let idioms = self.table.idioms();
        let mut clues = self.package_clues(excerpt, scale, lexicon);
        let kinds = idioms.kinds_of(&excerpt.path, &self.snapshot.source().list());
        clues.extend(
            kinds
                .into_iter()
                .map(|(row, it)| (row, Clue::FileKind(it.to_owned()))),
        );
        let lines = idioms.shown_in(excerpt, &lexicon.sample).into_iter();
        clues.extend(lines.map(|(row, it)| (row, Clue::Idiom(it.to_owned()))));

        let citations = self
            .snapshot
            .governance()
            .anchors
            .citations_in(&excerpt.path);
        let share = 1.0 / (citations.len() + 1) as f32;
        let cited = citations.iter().filter_map(|it| self.table.row(&it.note));
        Found {
            query: Query::of(self.snapshot.graph(), excerpt, scale == Scale::Change),
            history: self.shares_of_history(excerpt, history, &mut clues),
            citations: cited.map(|row| (row, share)).collect(),
            clues,
        }
    }

    /// Each note's share of the commits to a file. A large share counts only if one of its commits
    /// wrote a line of the excerpt, which takes a look at that commit.
    fn shares_of_history(
        &self,
        excerpt: &Excerpt,
        history: &History,
        clues: &mut Vec<(usize, Clue)>,
    ) -> Vec<(usize, f32)> {
        let ties = history.ties(self.snapshot.notes(), &excerpt.path);
        let total = 0.5 + ties.iter().map(|it| it.weight).sum::<f32>();
        let mut by_note: FxHashMap<usize, Vec<Tie>> = FxHashMap::default();
        for tie in ties {
            if let Some(row) = self.table.row(tie.note) {
                by_note.entry(row).or_default().push(tie);
            }
        }
        let lines: std::cell::LazyCell<FxHashSet<u64>, _> = std::cell::LazyCell::new(|| {
            let around = excerpt.text_of_symbols(self.snapshot.graph());
            let lines = excerpt.all_lines().chain(around.lines());
            lines.filter_map(line_hash).collect()
        });
        let wrote_a_line = |tie: &&Tie| match tie.commit.lines(self.snapshot, &excerpt.path) {
            Ok(written) => written.iter().any(|it| lines.contains(it)),
            // A partial clone lacks the old text, but knows that the commit changed the file.
            Err(_) => true,
        };
        let mut shares = Vec::new();
        for (row, mut ties) in by_note {
            let share = ties.iter().map(|it| it.weight).sum::<f32>() / total;
            if share >= HISTORY_WORTH_CHECKING {
                ties.sort_by(|a, b| b.weight.total_cmp(&a.weight));
                let Some(tie) = ties.iter().take(CHECKED_COMMITS).find(wrote_a_line) else {
                    continue;
                };
                let clue = Clue::Commit {
                    id: tie.commit.id.clone(),
                    subject: tie.commit.subject.clone(),
                    is_cited: tie.is_cited,
                };
                clues.push((row, clue));
            }
            shares.push((row, share));
        }
        shares
    }

    /// The one symbol of a place, or else its file.
    pub(super) fn label(&self, excerpt: &Excerpt, scale: Scale) -> String {
        match excerpt.symbols.first() {
            Some(&first) if scale == Scale::Place && !excerpt.is_whole_file => {
                self.snapshot.graph().symbol(first).qualified_name()
            }
            _ => excerpt.path.to_string(),
        }
    }
}

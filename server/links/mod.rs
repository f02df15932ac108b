//! Which notes bear on some code, best first: the one ranker behind every door.
//!
//! A link is declared, by an anchor or a citation, or inferred from evidence. Readers are shown the
//! strong links, and nothing when none is strong. `docs/links.md` describes the evidence.

mod evidence;
mod explain;
mod history;
mod idioms;
mod libraries;
mod rank;
mod rarity;
mod subject;
mod suggest;
mod table;
mod words;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub(crate) use self::evidence::{Clue, Evidence};
use self::explain::Comparison;
pub(crate) use self::explain::{Sentence, sentence_naming};
use self::history::History;
use self::subject::Excerpt;
pub(crate) use self::suggest::{Suggestion, suggestions};
use self::table::NoteTable;
use crate::govern::{AnchorKind, Governing, packages};
use crate::graph::SymbolId;
use crate::notes::Note;
use crate::revision::{FileChange, Revision};
use crate::store::MemoryCache;
use crate::workspace::Snapshot;

/// A note that bears on some code, or may.
#[derive(Clone)]
pub(crate) struct Link {
    pub note: Arc<Note>,
    pub is_strong: bool,
    /// The team wrote it: as an anchor in the note, or as a citation in the code.
    pub is_declared: bool,
    /// The note's anchors on the code, closest first; failing those, on what the code calls.
    pub anchors: SmallVec<[Governing; 1]>,
    pub clues: Vec<Clue>,
    pub evidence: Evidence,
    pub score: f32,
    is_citation_in_doubt: bool,
    comparison: Option<Arc<Comparison>>,
    /// The part of the comparison that gave the first clue.
    clue_in: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Ranker<'s> {
    snapshot: &'s Snapshot,
    table: Arc<NoteTable>,
    hurries: bool,
}

/// The pointer comes back to the same few types, whose texts are long.
#[derive(Default)]
struct RankedSymbols(MemoryCache<(SymbolId, bool), Vec<Link>, 256>);

/// What is ranked against.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scale {
    /// Code as it stands.
    Place,
    Change,
}

impl<'s> Ranker<'s> {
    pub(crate) fn new(snapshot: &'s Snapshot) -> Self {
        Self {
            snapshot,
            table: NoteTable::of(snapshot),
            hurries: false,
        }
    }

    /// For a door at which someone is typing. It does not wait for old history to be read.
    pub(crate) fn hurried(snapshot: &'s Snapshot) -> Self {
        Self {
            hurries: true,
            ..Self::new(snapshot)
        }
    }

    /// The strong links of a symbol.
    pub(crate) fn on_symbol(&self, symbol: SymbolId) -> Vec<Link> {
        let rank = || strong(self.on_symbols_of_file(vec![symbol]));
        if !self.reads_words(Scale::Place) {
            return rank();
        }
        let ranked = self.snapshot.memo(RankedSymbols::default);
        ranked.0.get_or((symbol, self.hurries), rank)
    }

    /// The strong links of a symbol that its user in the file `from` should know: not those on what it
    /// calls or imports in turn, nor those on a folder that both are in.
    pub(crate) fn on_use(&self, symbol: SymbolId, from: &str) -> Vec<Link> {
        let here = self.snapshot.governance().anchors.on_file(from);
        let here: FxHashSet<_> = here.iter().map(|it| Arc::as_ptr(&it.note)).collect();
        let mut links = self.on_symbol(symbol);
        links.retain(|link| {
            let is_on_file = link.anchors.first().is_some_and(|it| it.symbol.is_none());
            let is_known = is_on_file && here.contains(&Arc::as_ptr(&link.note));
            !is_known && !link.is_indirect() && !link.is_through_package()
        });
        links
    }

    /// The strong links of a file and of all that it defines.
    pub(crate) fn on_file(&self, path: &str) -> Vec<Link> {
        strong(self.on_whole_file(path, Vec::new()))
    }

    /// The links of some files and symbols: the strong ones, then the next best.
    pub(crate) fn on_code(&self, files: &[Arc<str>], symbols: &[SymbolId]) -> Vec<Link> {
        if self.table.notes.is_empty() {
            return Vec::new();
        }
        let graph = self.snapshot.graph();
        let mut symbols = symbols.to_vec();
        symbols.sort_unstable();
        symbols.dedup();
        let in_file = |path: &str| {
            let start = symbols.partition_point(|it| graph.path(it.file) < path);
            let own = symbols[start..].iter().copied();
            own.take_while(|it| graph.path(it.file) == path).collect()
        };
        let named: FxHashSet<&str> = files.iter().map(|it| &**it).collect();
        let groups = symbols.chunk_by(|a, b| a.file == b.file);
        let groups: Vec<_> = groups
            .filter(|it| !named.contains(graph.path(it[0].file)))
            .collect();
        self.prepare();
        let of_symbols = groups
            .par_iter()
            .map(|it| self.on_symbols_of_file(it.to_vec()));
        let of_files = files
            .par_iter()
            .map(|it| self.on_whole_file(it, in_file(it)));
        rank::merge(of_symbols.chain(of_files).collect())
    }

    /// The links of a change since `old`: the strong ones, then the next best. `drifted` are the
    /// anchors that it leaves in need of review, which it may not have touched.
    pub(crate) fn on_change(
        &self,
        changes: &[FileChange],
        old: &Revision,
        drifted: &[Governing],
    ) -> Vec<Link> {
        if self.table.notes.is_empty() {
            return Vec::new();
        }
        let excerpt = |change: &FileChange| {
            let symbols = change.symbols.iter().filter_map(|it| it.symbol).collect();
            let read = || old.text(change.old_path.as_ref()?).ok()?;
            let is_read = self.reads_words(Scale::Change) || packages::is_manifest(&change.path);
            let old = is_read.then(read).flatten().unwrap_or_default();
            Excerpt::of_change(self.snapshot, &change.path, symbols, old)
        };
        self.rank(
            changes.par_iter().map(excerpt).collect(),
            Scale::Change,
            drifted,
        )
    }

    /// The links of the symbols that a change removes from this snapshot. A wide change removes
    /// many comments, so there a citation does not count.
    pub(crate) fn on_removed(&self, changes: &[FileChange]) -> Vec<Link> {
        let (graph, anchors) = (self.snapshot.graph(), &self.snapshot.governance().anchors);
        let all = || changes.iter().flat_map(|it| &it.symbols);
        let is_wide = all().nth(1).is_some();
        let removed = all().filter(|it| it.symbol.is_none()).filter_map(|it| {
            let old = it.old.as_ref()?;
            let (file, index) = (graph.file(&old.path)?, old.index);
            Some(SymbolId { file, index })
        });
        let mut anchors: Vec<_> = removed.flat_map(|it| anchors.on_symbol(it)).collect();
        anchors.retain(|it| !is_wide || it.kind != AnchorKind::Citation);
        self.by_anchors(anchors)
    }

    /// The strong links through the packages that some words of a file use, such as `log.info`.
    pub(crate) fn on_words(&self, path: &str, words: &str) -> Vec<Link> {
        let mut excerpt = Excerpt::of_symbols(self.snapshot, path, Vec::new());
        words.clone_into(&mut excerpt.lines);
        self.through_packages(excerpt)
    }

    /// The links of one line, which are those of the symbol or file around it. Of the packages that
    /// are used there, only those of the line itself count.
    pub(crate) fn on_line(&self, path: &str, symbol: Option<SymbolId>, line: &str) -> Vec<Link> {
        let mut around = match symbol {
            Some(symbol) => self.on_symbols_of_file(vec![symbol]),
            None => self.on_whole_file(path, Vec::new()),
        };
        around.retain(|it| !it.is_through_package());
        rank::merge(vec![around, self.on_words(path, line)])
    }

    /// Reads what every ranking needs, so that later ones do not wait for it.
    pub(crate) fn prepare(&self) {
        if self.reads_words(Scale::Place) {
            self.table.lexicon(self.snapshot);
            self.history();
        }
    }

    /// Why the notes were ranked without the commits, if they were.
    pub(crate) fn history_problem(&self) -> Option<String> {
        let problem = History::latest(self.snapshot)?.problem.clone()?;
        Some(format!("notes are ranked without history: {problem}"))
    }

    fn on_symbols_of_file(&self, symbols: Vec<SymbolId>) -> Vec<Link> {
        let path = self.snapshot.graph().path(symbols[0].file);
        let excerpt = match self.reads_words(Scale::Place) {
            true => Excerpt::of_symbols(self.snapshot, path, symbols),
            false => Excerpt::unread(path, symbols),
        };
        self.rank(vec![excerpt], Scale::Place, &[])
    }

    /// The calls of `symbols` are followed.
    fn on_whole_file(&self, path: &str, symbols: Vec<SymbolId>) -> Vec<Link> {
        let mut excerpt = match self.reads_words(Scale::Place) {
            true => Excerpt::of_file(self.snapshot, path, symbols),
            false => Excerpt::unread(path, symbols),
        };
        excerpt.is_whole_file = true;
        self.rank(vec![excerpt], Scale::Place, &[])
    }

    /// Where every note declares its anchors, words can only put the notes of a change in order.
    fn reads_words(&self, scale: Scale) -> bool {
        self.table.has_unanchored || (scale == Scale::Change && !self.hurries)
    }

    fn history(&self) -> Arc<History> {
        History::of(self.snapshot, self.table.folders(), self.hurries)
    }
}

impl Link {
    /// Its closest anchor is on something that the code calls.
    pub(crate) fn is_indirect(&self) -> bool {
        self.anchors.first().is_some_and(|it| it.indirect)
    }

    /// The closest way in which the note names the code, if it does.
    pub(crate) fn anchor_kind(&self) -> Option<AnchorKind> {
        self.anchors.first().map(|it| it.kind)
    }

    /// Whether it only covers a folder that the code is in.
    pub(crate) fn is_scope(&self) -> bool {
        (self.anchors.first()).is_some_and(|it| it.kind == AnchorKind::Scope && !it.in_prose)
    }

    /// Whether it is about a package that the code uses, and not about the code itself.
    pub(crate) fn is_through_package(&self) -> bool {
        match self.anchor_kind() {
            Some(kind) => kind == AnchorKind::Package,
            None => matches!(self.clues[..], [Clue::Package(_)]),
        }
    }
}

fn strong(mut links: Vec<Link>) -> Vec<Link> {
    links.retain(|it| it.is_strong);
    links
}

//! Which files and symbols differ between two revisions. They are compared by fingerprint, so a
//! reformatted file has not changed.

mod symbols;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use self::symbols::{compare_symbols, pair_moves};
use super::{FileVersion, IndexedRevision, Revision};
use crate::files::Change;
use crate::graph::{Changes, Graph, SourceFile, SymbolId};
use crate::store::{MemoryCache, try_once};
use crate::syntax::FileFacts;

/// Costs nothing to make. One file can be compared without asking git what else has changed.
pub(crate) struct Diff {
    pub old: Revision,
    pub new: Arc<IndexedRevision>,
    touched: OnceLock<Vec<Change>>,
    files: OnceLock<Vec<FileChange>>,
    old_graph: OnceLock<Graph>,
    by_path: MemoryCache<String, Option<Arc<FileChange>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    Modified,
    Removed,
    /// The same code under another name, or in another file.
    Renamed,
}

#[derive(Clone, Debug)]
pub(crate) struct FileChange {
    pub kind: ChangeKind,
    /// Where it is now, or was until it was removed.
    pub path: Arc<str>,
    /// Where it was; `None` for an added file.
    pub old_path: Option<Arc<str>>,
    /// `None` for an added file, and for one with no grammar.
    pub old_facts: Option<Arc<FileFacts>>,
    /// Code outside every definition differs; in a file with no grammar, anything does.
    pub top_level_changed: bool,
    /// In source order, then the removed ones. A type is left out when only its members changed.
    pub symbols: Vec<SymbolChange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SymbolChange {
    pub kind: ChangeKind,
    /// The qualified name; the old one for a removed symbol.
    pub name: String,
    /// `None` for a removed symbol.
    pub symbol: Option<SymbolId>,
    /// `None` for an added symbol.
    pub old: Option<OldSymbol>,
    pub signature_changed: bool,
}

/// A definition as it was in the base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OldSymbol {
    pub path: Arc<str>,
    pub name: String,
    /// Its index in the old file's facts, which is its `SymbolId::index` in a graph of the base.
    pub index: u32,
    pub line: u32,
}

impl FileChange {
    /// Whether the file still defines and imports the same names.
    pub(crate) fn is_within_bodies(&self) -> bool {
        self.kind == ChangeKind::Modified
            && !self.top_level_changed
            && self
                .symbols
                .iter()
                .all(|it| it.kind == ChangeKind::Modified)
    }
}

impl Diff {
    /// `old` is a commit, or the empty revision.
    pub(crate) fn new(old: Revision, new: Arc<IndexedRevision>) -> Self {
        Self {
            old,
            new,
            touched: OnceLock::new(),
            files: OnceLock::new(),
            old_graph: OnceLock::new(),
            by_path: MemoryCache::default(),
        }
    }

    /// Of two revisions that differ only in the files `edited`.
    pub(crate) fn of_edit(old: Revision, new: Arc<IndexedRevision>, edited: &[Arc<str>]) -> Self {
        let diff = Self::new(old, new);
        let change = |path: &Arc<str>| {
            let (old, new) = (diff.old.may_have(path), diff.new.revision().may_have(path));
            (old || new).then(|| Change {
                old: old.then(|| path.clone()),
                new: new.then(|| path.clone()),
            })
        };
        let touched = diff.with_moves(edited.iter().filter_map(change).collect());
        diff.touched.get_or_init(|| touched);
        diff
    }

    /// The files whose bytes may differ, by path.
    pub(crate) fn touched(&self) -> Result<&[Change]> {
        let list = || anyhow::Ok(self.with_moves(self.new.changes_since(self.old.commit())?));
        Ok(try_once(&self.touched, list)?)
    }

    /// Every file that differs, by path.
    pub(crate) fn files(&self) -> Result<&[FileChange]> {
        let compare_all = || {
            let old_paths = self.touched()?.par_iter().filter_map(|it| it.old.as_ref());
            old_paths.try_for_each(|path| self.old.require_readable(path))?;
            let compare = |it: &Change| self.compare(it.old.clone(), it.path().clone());
            let mut files: Vec<_> = self.touched()?.par_iter().filter_map(compare).collect();
            pair_moves(&self.new.graph, &mut files);
            anyhow::Ok(files)
        };
        Ok(try_once(&self.files, compare_all)?)
    }

    /// How one file differs from the old file at the same path. `None` if it does not, and if there
    /// is no old revision.
    pub(crate) fn file(&self, path: &str) -> Option<Arc<FileChange>> {
        self.by_path.get_or(path.to_owned(), || {
            let is_here = |it: &Change| **it.path() == *path || it.old.as_deref() == Some(path);
            let is_untouched = (self.touched.get()).is_some_and(|all| !all.iter().any(is_here));
            if is_untouched || self.old.is_empty() {
                return None;
            }
            let mut change = self.compare(Some(path.into()), path.into())?;
            pair_moves(&self.new.graph, std::slice::from_mut(&mut change));
            Some(Arc::new(change))
        })
    }

    /// [`Self::file`] for each of some files.
    pub(crate) fn some_files(&self, paths: &[Arc<str>]) -> Result<Vec<FileChange>> {
        /// Beyond this, to ask git what has changed is quicker than to read each old file.
        const FEW: usize = 16;
        if paths.len() > FEW && !self.old.is_empty() {
            self.touched()?;
        }
        let change = |path: &Arc<str>| self.file(path).as_deref().cloned();
        Ok(paths.par_iter().filter_map(change).collect())
    }

    /// The new graph with the old versions put back, given all of [`Self::files`]. Added files stay,
    /// since to drop one would have every import resolved again.
    pub(crate) fn old_graph(&self, files: &[FileChange]) -> &Graph {
        let old_version = |file: &FileChange| {
            let facts = file.old_facts.clone()?;
            let hash = blake3::hash(facts.fingerprint.to_string().as_bytes());
            Some(Arc::new(SourceFile::loaded(
                file.old_path.clone()?,
                hash.into(),
                facts,
            )))
        };
        self.old_graph.get_or_init(|| {
            self.new.graph.update(Changes {
                written: files.iter().filter_map(old_version).collect(),
                ..Changes::default()
            })
        })
    }

    /// Pairs each removed file with an added one of the same code. Git does not see a move until it
    /// is staged.
    fn with_moves(&self, mut touched: Vec<Change>) -> Vec<Change> {
        let new = self.new.revision();
        let fingerprint = |revision: &Revision, path| Some(revision.file(path).ok()??.fingerprint);
        let has_added = touched.iter().any(|it| it.old.is_none());
        let removed = touched.iter().filter(|it| has_added && it.new.is_none());
        let mut removed: FxHashMap<_, _> = (removed.map(Change::path))
            .filter_map(|path| Some((fingerprint(&self.old, path)?, path.clone())))
            .collect();
        let mut moved = FxHashSet::default();
        for change in &mut touched {
            if change.old.is_none() && !removed.is_empty() {
                let file = new.file(change.path()).ok().flatten();
                change.old = file.and_then(|it| removed.remove(&it.fingerprint));
                moved.extend(change.old.clone());
            }
        }
        touched.retain(|it| it.new.is_some() || !moved.contains(it.path()));
        touched.sort_by(|a, b| a.path().cmp(b.path()));
        touched
    }

    /// A file that is there but cannot be read is taken to differ.
    fn compare(&self, old_path: Option<Arc<str>>, path: Arc<str>) -> Option<FileChange> {
        let read = |revision: &Revision, path: &str| -> Option<Option<Arc<FileVersion>>> {
            Some(revision.file_to_compare(path).transpose()?.ok())
        };
        let old = old_path.as_ref().and_then(|it| read(&self.old, it));
        let new = read(&self.new.revision(), &path);
        let old_path = old_path.filter(|_| old.is_some());
        let is_same = matches!((&old, &new), (Some(Some(old)), Some(Some(new)))
            if old.fingerprint == new.fingerprint);
        let kind = match (&old_path, &new) {
            (None, None) => return None,
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            (Some(old_path), _) if *old_path != path => ChangeKind::Renamed,
            _ if is_same => return None,
            _ => ChangeKind::Modified,
        };
        let graph = &self.new.graph;
        let (file, old_facts) = (
            graph.file(&path),
            old.flatten().and_then(|it| it.facts.clone()),
        );
        let top_level_changed = match old_facts.as_ref().zip(file) {
            Some((old, file)) => {
                old.top_level_fingerprint != graph.facts(file).top_level_fingerprint
            }
            None => !is_same,
        };
        let symbols = compare_symbols(graph, file, old_path.as_ref().zip(old_facts.as_deref()));
        Some(FileChange {
            kind,
            path,
            old_path,
            old_facts,
            top_level_changed,
            symbols,
        })
    }
}

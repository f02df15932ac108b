//! Which files and symbols differ from a commit, by fingerprint: a reformatted file has not changed.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::symbols::{compare_symbols, pair_moves};
use crate::files::{Change, CommitId, ReadError};
use crate::govern::history::old_files::OldFile;
use crate::govern::print::Print;
use crate::govern::{AnchorKind, Governance};
use crate::graph::SymbolId;
use crate::syntax::FileFacts;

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

/// A file as it was.
struct Version {
    path: Arc<str>,
    print: Option<Print>,
    facts: Option<Arc<FileFacts>>,
}

impl Governance {
    /// How one file differs from HEAD; `None` if it does not, and with no git or no commit.
    pub(crate) fn change_in(&self, path: &str) -> Option<Arc<FileChange>> {
        self.known.file_changes.get_or(path.to_owned(), || {
            let all = self.known.changes.get(&self.head().cloned());
            if all.is_some_and(|all| {
                all.iter()
                    .all(|it| *it.path != *path && it.old_path.as_deref() != Some(path))
            }) {
                return None;
            }
            let mut change =
                self.compare_file(Some(self.head()?), Some(path.into()), path.into())?;
            pair_moves(self.graph(), std::slice::from_mut(&mut change));
            Some(Arc::new(change))
        })
    }

    /// [`Self::change_in`] for each of some files.
    pub(crate) fn changes_in(&self, paths: &[Arc<str>]) -> Result<Vec<FileChange>> {
        /// Beyond this, to ask git what has changed is quicker than to read each old file.
        const FEW: usize = 16;
        if paths.len() > FEW && self.head().is_some() {
            self.changes(None)?;
        }
        Ok(paths
            .par_iter()
            .filter_map(|path| self.change_in(path).as_deref().cloned())
            .collect())
    }

    /// Whether any byte may differ from `base`, or else from HEAD.
    pub(crate) fn is_touched(&self, base: Option<&CommitId>) -> Result<bool> {
        let base = base.or(self.head());
        let has_marker = |commit| !self.inputs.host.added_markers(commit).is_empty();
        Ok(!self.touched(base)?.is_empty() || base.is_some_and(has_marker))
    }

    /// Every file that differs from `base`, or else from HEAD, by path. Empty with no git.
    pub(crate) fn changes(&self, base: Option<&CommitId>) -> Result<Arc<[FileChange]>> {
        let base = base.or(self.head());
        self.known.changes.try_get_or(base.cloned(), || {
            let compare = |it: Change| self.compare_file(base, it.old.clone(), it.path().clone());
            let mut changes: Vec<_> = self
                .touched(base)?
                .into_par_iter()
                .filter_map(compare)
                .collect();
            pair_moves(self.graph(), &mut changes);
            Ok(changes.into())
        })
    }

    /// How `after`, which is this view with the files `edited` replaced, differs from it.
    pub(crate) fn changes_by_edit(
        &self,
        after: &Governance,
        edited: &[Arc<str>],
    ) -> Vec<FileChange> {
        let compare = |path: &Arc<str>| {
            let old = self.source().contains(path).then(|| Version {
                path: path.clone(),
                print: self.print(path, None, AnchorKind::File).ok(),
                facts: self
                    .graph()
                    .file(path)
                    .map(|it| self.graph().facts(it).clone()),
            });
            after.compare_with(old, path.clone())
        };
        let mut changes: Vec<_> = edited.iter().filter_map(compare).collect();
        pair_moves(after.graph(), &mut changes);
        changes
    }

    /// The files whose bytes may differ, by path.
    pub(super) fn touched(&self, base: Option<&CommitId>) -> Result<Vec<Change>> {
        let mut touched = self.git_changes(base)?;
        let overlaid = self.git().map_or(&[][..], |_| &self.inputs.overlaid);
        // A view of a commit or of the staging area lists what the workspace excludes.
        touched.retain(|it| {
            it.new
                .as_ref()
                .is_none_or(|path| self.source().contains(path) || overlaid.contains(path))
        });
        for path in overlaid {
            let existed =
                || base.is_some_and(|base| !matches!(self.old_file(base, path), Ok(None)));
            Change::overlay(&mut touched, path, self.source().contains(path), existed);
        }
        if let Some(base) = base {
            self.pair_unstaged_moves(base, &mut touched);
        }
        touched.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(touched)
    }

    /// Until it is staged, git sees a moved file as one deleted and one untracked.
    fn pair_unstaged_moves(&self, base: &CommitId, touched: &mut Vec<Change>) {
        let print = |old: Arc<OldFile>| old.print(None, AnchorKind::File);
        let removed = touched
            .iter()
            .filter(|it| it.new.is_none())
            .map(Change::path);
        let mut removed: FxHashMap<_, _> = removed
            .filter_map(|path| {
                Some((
                    print(self.old_file(base, path).ok()??)?.fingerprint,
                    path.clone(),
                ))
            })
            .collect();
        let mut moved = Vec::new();
        for change in touched.iter_mut().filter(|it| it.old.is_none()) {
            if !removed.is_empty()
                && let Ok(print) = self.print(change.path(), None, AnchorKind::File)
            {
                change.old = removed.remove(&print.fingerprint);
                moved.extend(change.old.clone());
            }
        }
        touched.retain(|it| it.new.is_some() || !moved.contains(it.path()));
    }

    fn compare_file(
        &self,
        base: Option<&CommitId>,
        old_path: Option<Arc<str>>,
        path: Arc<str>,
    ) -> Option<FileChange> {
        let version = |(base, path): (&CommitId, Arc<str>)| {
            // A file that git has but cannot give is taken to differ.
            let file = self.old_file(base, &path).transpose()?.ok();
            Some(Version {
                print: file
                    .as_ref()
                    .and_then(|it| it.print(None, AnchorKind::File)),
                facts: file.and_then(|it| it.facts.clone()),
                path,
            })
        };
        self.compare_with(base.zip(old_path).and_then(version), path)
    }

    fn compare_with(&self, old: Option<Version>, path: Arc<str>) -> Option<FileChange> {
        let print = self.print(&path, None, AnchorKind::File);
        let is_same = old
            .as_ref()
            .is_some_and(|old| old.print == print.clone().ok());
        let kind = match (&old, &print) {
            (None, Err(ReadError::NotFound)) => return None,
            (None, _) => ChangeKind::Added,
            (Some(_), Err(ReadError::NotFound)) => ChangeKind::Removed,
            (Some(old), _) if old.path != path => ChangeKind::Renamed,
            _ if is_same => return None,
            _ => ChangeKind::Modified,
        };
        let file = self.graph().file(&path);
        let (old_path, old_facts) = old.map_or((None, None), |old| (Some(old.path), old.facts));
        let top_level_changed = match old_facts.as_ref().zip(file) {
            Some((old, file)) => {
                old.top_level_fingerprint != self.graph().facts(file).top_level_fingerprint
            }
            None => !is_same,
        };
        let symbols = compare_symbols(
            self.graph(),
            file,
            old_path.as_ref().zip(old_facts.as_deref()),
        );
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

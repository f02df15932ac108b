//! A revision whose code and notes are indexed.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::search::Scans;
use super::{Commits, DiskChanges, Location, SymbolParts};
use crate::files::{Change, CommitId, Config, Disk, Git, Gitlinks, Ignores, Side, Source, paths};
use crate::graph::Graph;
use crate::notes::{Note, NoteSet};
use crate::store::Store;

pub(crate) struct IndexedRevision {
    pub graph: Graph,
    pub notes: NoteSet,
    pub source: Arc<dyn Source>,
    pub checkout: Checkout,
    /// The paths that open buffers or a proposed edit replace.
    pub overlaid: Vec<Arc<str>>,
    /// The buffers for which `source` gives the last text that parsed, not what the editor has.
    pub half_typed: Vec<Arc<str>>,
    /// `None` outside a git repository.
    pub commits: Option<Commits>,
    pub store: Arc<Store>,
    pub scans: Scans,
}

/// The state of the disk and of git, which stays the same while only buffers change.
#[derive(Clone)]
pub(crate) struct Checkout {
    pub disk: Arc<Disk>,
    pub config: Arc<Config>,
    /// HEAD, or the commit that `side` names; `None` with no git or no commit.
    pub head: Option<CommitId>,
    /// Which files a revision shows under its overlay.
    pub side: Side,
    pub changes: Arc<DiskChanges>,
}

impl Checkout {
    pub(crate) fn git(&self) -> Option<&Arc<Git>> {
        self.disk.ignores().git()
    }

    /// What `repositories` in a shared note knows this one by.
    pub(crate) fn repository_name(&self) -> Option<String> {
        (self.config.name.clone()).or_else(|| self.git()?.remote_name())
    }

    /// Whether nothing but the files can differ between the two.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.head == other.head
            && self.config == other.config
            && self.git().is_some() == other.git().is_some()
    }

    /// Whether a file at `path` has, or would have, any part in a revision.
    pub(crate) fn admits<'a>(&self, path: &str, notes: impl FnOnce() -> &'a NoteSet) -> bool {
        self.disk.contains(path)
            || !self.disk.hides(path)
            || (notes().is_note_path(path) && !self.disk.ignores().excludes(path))
    }
}

impl IndexedRevision {
    pub(crate) fn head(&self) -> Option<&CommitId> {
        self.checkout.head.as_ref()
    }

    pub(crate) fn require_commits(&self) -> Result<&Commits> {
        (self.commits.as_ref()).context("this is not a git repository")
    }

    pub(crate) fn has(&self, location: &Location) -> bool {
        match (&location.name, self.graph.file(&location.path)) {
            (Some(name), Some(file)) => SymbolParts::named(self.graph.facts(file), name).is_some(),
            (Some(_), None) => false,
            (None, _) => self.source.contains(&location.path),
        }
    }

    /// Whether a file at `path` is left out even if git tracks it.
    pub(crate) fn is_excluded(&self, path: &str) -> bool {
        !self.source.contains(path) && self.checkout.disk.ignores().bars(path)
    }

    /// The files whose bytes may differ from those of `base`, by path. `None` is the empty revision.
    pub(crate) fn changes_since(self: &Arc<Self>, base: Option<&CommitId>) -> Result<Vec<Change>> {
        let Some(git) = self.checkout.git() else {
            return Ok(Vec::new());
        };
        let mut changes = match &self.checkout.side {
            Side::WorkTree => self.checkout.changes.since(git, base, self.head())?,
            side => git.changes(base, side)?,
        };
        changes.retain_mut(|change| self.keep_own_files(change));
        for change in self.changes_in_submodules(base, &self.checkout.side)? {
            for path in change.paths().filter(|path| self.notes.is_note_path(path)) {
                let is = |side: &Option<Arc<str>>| side.as_ref() == Some(path);
                Change::overlay(&mut changes, path, is(&change.new), || is(&change.old));
            }
        }
        for path in &self.overlaid {
            let existed = || self.revision().at(base).may_have(path);
            Change::overlay(&mut changes, path, self.source.contains(path), existed);
        }
        changes.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(changes)
    }

    /// The submodules that hold notes.
    pub(crate) fn submodules(&self) -> Result<Arc<Gitlinks>> {
        let git = self.checkout.git();
        git.map_or(Ok(Arc::default()), |git| {
            git.submodules_at(&self.notes.named_folders())
        })
    }

    /// The files in [`Self::submodules`] that differ between `base` and `side`.
    pub(crate) fn changes_in_submodules(
        &self,
        base: Option<&CommitId>,
        side: &Side,
    ) -> Result<Vec<Change>> {
        let (git, submodules) = (&self.require_commits()?.git, self.submodules()?);
        let ask = || {
            let changes = submodules
                .keys()
                .map(|folder| git.submodule_changes(folder, base, side));
            Ok(changes.collect::<Result<Vec<_>>>()?.concat())
        };
        match side {
            Side::WorkTree => self.checkout.changes.in_submodules(base, ask),
            _ => ask(),
        }
    }

    /// Whether no commit here says what a shared note was, so that it is the same in every revision.
    pub(crate) fn is_unversioned(&self, note: &Note) -> bool {
        let holds = |folder: &Arc<str>| paths::is_under(&note.path, folder);
        note.shared.is_some()
            && !self.source.contains(&note.path)
            && !self.submodules().is_ok_and(|all| all.keys().any(holds))
    }

    /// The paths that mark a folder as someone else's, and are or hold a file added since `base`.
    pub(crate) fn markers_added_since(&self, base: &CommitId) -> Result<Vec<String>> {
        let git = &self.require_commits()?.git;
        let changes = self.checkout.changes.since(git, Some(base), self.head())?;
        let added = changes.iter().filter(|it| it.alters_listing());
        let mut markers: Vec<_> = added
            .filter_map(|it| Some(Ignores::marker_in(it.new.as_deref()?)?.to_owned()))
            .collect();
        markers.dedup();
        Ok(markers)
    }

    /// Git also lists files that the workspace leaves out. False if nothing else is left.
    fn keep_own_files(&self, change: &mut Change) -> bool {
        let is_admitted = |path: &str| self.checkout.admits(path, || &self.notes);
        // An untracked symlink is no file of ours.
        let is_there = |path: &str| {
            self.source.contains(path)
                || self.checkout.disk.contains(path) && self.overlaid.iter().any(|it| **it == *path)
                || self.notes.is_note_path(path)
        };
        // What a commit has was tracked, so no rule of git's hides it.
        let was_admitted =
            |path: &str| !self.checkout.disk.ignores().bars(path) || is_admitted(path);
        change.old.take_if(|path| !was_admitted(path));
        change
            .new
            .take_if(|path| !is_admitted(path) || !is_there(path));
        change.old.is_some() || change.new.is_some()
    }
}

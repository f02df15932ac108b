//! Snapshots of what is not on disk: a proposed edit, a commit, the staging area.
//!
//! Each costs in proportion to how it differs from the snapshot it is made from.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::snapshot::{Ground, Snapshot};
use crate::files::{Change, CommitId, Edits, Overlay, ReadError, Side};
use crate::govern::Host;

impl Snapshot {
    /// This snapshot as it would be after `edits`. Nothing is written.
    pub(crate) fn with_edits(&self, mut edits: Edits) -> Self {
        edits.retain(|path, _| self.concerns(path));
        let paths: Vec<_> = edits.keys().cloned().collect();
        let mut edited = self.derive(
            self.ground.clone(),
            Overlay::new(self.source().clone(), edits),
            paths.clone(),
        );
        Arc::make_mut(&mut edited.buffers).retain(|path, _| !paths.contains(path));
        edited.proposed.extend(paths);
        edited
    }

    /// The snapshot of the commit that a user's `revision` names.
    pub(crate) fn at(&self, revision: &str) -> Result<Self> {
        self.at_commit(&self.require_git()?.resolve(revision)?)
    }

    /// The snapshot of `commit`, under today's config. Call it on a snapshot of the work tree.
    pub(crate) fn at_commit(&self, commit: &CommitId) -> Result<Self> {
        let changes = self.changes_since(Some(commit))?;
        let added = changes
            .iter()
            .filter_map(|change| Some((change.new.clone()?, false)));
        let original = changes
            .iter()
            .filter_map(|change| Some((change.old.clone()?, true)));
        let ground = Ground {
            head: Some(commit.clone()),
            side: Side::Commit(commit.clone()),
            ..self.ground.clone()
        };
        let (git, commit) = (self.require_git()?.clone(), commit.clone());
        let read = move |path: &str, limit| git.file_at(&commit, path, limit);
        Ok(self.derive_from(ground, added.chain(original).collect(), read))
    }

    /// The snapshot of what the next commit would hold. Call it on a snapshot of the work tree.
    pub(crate) fn staged(&self) -> Result<Self> {
        let git = self.require_git()?.clone();
        let staged = git.staged_files()?;
        let changes = [
            self.changes_since(self.head())?,
            git.changes(self.head(), &Side::Staged)?,
        ];
        let paths = changes
            .into_iter()
            .flatten()
            .flat_map(|change| [change.old, change.new])
            .flatten();
        let replaced = paths
            .filter(|path| self.concerns(path))
            .map(|path| (path.clone(), staged.contains_key(&path)));
        let replaced = replaced.collect();
        let read =
            move |path: &str, limit| git.blob(staged.get(path).ok_or(ReadError::NotFound)?, limit);
        Ok(self.derive_from(
            Ground {
                side: Side::Staged,
                ..self.ground.clone()
            },
            replaced,
            read,
        ))
    }

    /// The files that may differ between `base` (`None` before the first commit) and the work tree,
    /// unsaved buffers included and ignored files not, sorted by path.
    pub(crate) fn changes_since(&self, base: Option<&CommitId>) -> Result<Vec<Change>> {
        self.require_git()?;
        let mut changes = self.caches().disk_changes(base)?;

        for path in self.unsaved().chain(&self.proposed) {
            let existed = || self.root().join(&**path).is_file();
            Change::overlay(&mut changes, path, self.source().contains(path), existed);
        }
        changes.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(changes)
    }

    pub(super) fn concerns(&self, path: &str) -> bool {
        self.ground.admits(path, || self.notes())
    }

    fn derive_from(
        &self,
        ground: Ground,
        replaced: BTreeMap<Arc<str>, bool>,
        read: impl Fn(&str, u64) -> Result<Vec<u8>, ReadError> + Send + Sync + 'static,
    ) -> Self {
        let paths = replaced.keys().cloned().collect();
        let mut derived = self.derive(
            ground,
            Overlay::reading(self.source().clone(), replaced, read),
            paths,
        );
        derived.buffers = Arc::default();
        derived.proposed.clear();
        derived
    }

    pub(super) fn derive(&self, ground: Ground, source: Overlay, paths: Vec<Arc<str>>) -> Self {
        let versions = paths
            .into_par_iter()
            .map(|path| (path.clone(), self.repository.version_in(&source, &path)));
        let versions = versions.collect();
        self.successor(ground, Arc::new(source), versions)
    }
}

//! Snapshots of what is not on disk: a proposed edit, a commit, the staging area.
//!
//! Each costs in proportion to how it differs from the snapshot it is made from.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::snapshot::Snapshot;
use crate::files::{
    CONFIG_PATH, Change, CommitId, Config, Disk, Edits, Ignores, NOTE_LIMIT, Overlay, ReadError,
    Side, Source,
};
use crate::revision::Checkout;

impl Snapshot {
    /// This snapshot as it would be after `edits`. Nothing is written.
    pub(crate) fn with_edits(&self, mut edits: Edits) -> Self {
        edits.retain(|path, _| self.concerns(path));
        let paths: Vec<_> = edits.keys().cloned().collect();
        let mut edited = self.derive(
            self.checkout.clone(),
            Overlay::new(self.source().clone(), edits),
            paths.clone(),
        );
        Arc::make_mut(&mut edited.buffers).retain(|path, _| !paths.contains(path));
        edited.proposed.extend(paths);
        edited
    }

    /// What others may see of this snapshot, if that is not all: the user's own vault is left out.
    pub(crate) fn for_publishing(&self) -> Option<Self> {
        let notes = self.notes().without_personal()?;
        let mut public = self.with_edits(Edits::new());
        public.notes = notes.into();
        Some(public)
    }

    /// The snapshot of the commit that a user's `revision` names, under that commit's config.
    pub(crate) fn at(&self, revision: &str) -> Result<Self> {
        let git = self.require_git()?.clone();
        let commit = git.resolve(revision)?;
        let then = self.at_commit(&commit)?;
        if then.source().read(CONFIG_PATH).ok() == self.source().read(CONFIG_PATH).ok() {
            return Ok(then);
        }
        let (listed, source) = (git.files_under(&commit, "")?, then.source().clone());
        let unread = listed.keys().filter(|it| !source.contains(it));
        let paths = unread.cloned().chain([CONFIG_PATH.into()]).collect();
        let has = |path: &str| listed.contains_key(path) || source.contains(path);
        let read = move |path: &str, limit| git.file_at(&commit, path, limit);
        then.derive_with_config(then.checkout.clone(), paths, has, read)
    }

    /// The snapshot of `commit`, under today's config. Call it on a snapshot of the work tree.
    pub(crate) fn at_commit(&self, commit: &CommitId) -> Result<Self> {
        let changes = self.indexed().changes_since(Some(commit))?;
        let added = changes
            .iter()
            .filter_map(|change| Some((change.new.clone()?, false)));
        let original = changes
            .iter()
            .filter_map(|change| Some((change.old.clone()?, true)));
        let checkout = Checkout {
            head: Some(commit.clone()),
            side: Side::Commit(commit.clone()),
            ..self.checkout.clone()
        };
        let (git, commit) = (self.require_git()?.clone(), commit.clone());
        let read = move |path: &str, limit| git.file_at(&commit, path, limit);
        Ok(self.derive_from(checkout, added.chain(original).collect(), read))
    }

    /// The snapshot of what the next commit would hold, under the config that it would have. Call it
    /// on a snapshot of the work tree.
    pub(crate) fn staged(&self) -> Result<Self> {
        let git = self.require_git()?.clone();
        let mut staged = git.staged_files()?;
        for (folder, commit) in &*self.indexed().submodules()? {
            staged.extend(git.submodule_files(folder, commit)?);
        }
        let staged = Arc::new(staged);
        let changes = [
            self.indexed().changes_since(self.head())?,
            git.changes(self.head(), &Side::Staged)?,
            self.indexed()
                .changes_in_submodules(self.head(), &Side::Staged)?,
        ];
        let paths = changes
            .iter()
            .flatten()
            .flat_map(Change::paths)
            .cloned()
            .collect();
        let read = {
            let (git, staged) = (git.clone(), staged.clone());
            move |path: &str, limit| {
                git.blob_of(path, staged.get(path).ok_or(ReadError::NotFound)?, limit)
            }
        };
        let checkout = Checkout {
            side: Side::Staged,
            ..self.checkout.clone()
        };
        self.derive_with_config(checkout, paths, |path| staged.contains_key(path), read)
    }

    /// Replaces `paths` with those of a revision that `has` some files. If its config is among
    /// them, that decides which files count.
    fn derive_with_config(
        &self,
        mut checkout: Checkout,
        mut paths: Vec<Arc<str>>,
        has: impl Fn(&str) -> bool,
        read: impl Fn(&str, u64) -> Result<Vec<u8>, ReadError> + Send + Sync + 'static,
    ) -> Result<Self> {
        if paths.iter().any(|path| **path == *CONFIG_PATH) {
            let config = Config::of_file(read(CONFIG_PATH, NOTE_LIMIT));
            config.require_valid()?;
            if config.exclude != self.config().exclude {
                let ignores = Ignores::new(self.root(), self.git().cloned(), &config.exclude);
                let disk = Disk::unlisted(ignores);
                let (before, after) = (self.source().list(), disk.list());
                let differs =
                    |path: &&Arc<str>| self.source().contains(path) != disk.contains(path);
                paths.extend(before.iter().chain(&*after).filter(differs).cloned());
                checkout.disk = Arc::new(disk);
            }
            checkout.config = Arc::new(config);
        }
        let replaced = paths.into_iter().filter_map(|path| {
            let is_admitted = checkout.admits(&path, || self.notes());
            let exists = is_admitted && has(&path);
            (is_admitted || self.concerns(&path)).then_some((path, exists))
        });
        let replaced = replaced.collect();
        Ok(self.derive_from(checkout, replaced, read))
    }

    pub(super) fn concerns(&self, path: &str) -> bool {
        self.checkout.admits(path, || self.notes())
    }

    fn derive_from(
        &self,
        checkout: Checkout,
        replaced: BTreeMap<Arc<str>, bool>,
        read: impl Fn(&str, u64) -> Result<Vec<u8>, ReadError> + Send + Sync + 'static,
    ) -> Self {
        let paths = replaced.keys().cloned().collect();
        let mut derived = self.derive(
            checkout,
            Overlay::reading(self.source().clone(), replaced, read),
            paths,
        );
        derived.buffers = Arc::default();
        derived.proposed.clear();
        derived
    }

    pub(super) fn derive(&self, checkout: Checkout, source: Overlay, paths: Vec<Arc<str>>) -> Self {
        let versions = paths
            .into_par_iter()
            .map(|path| (path.clone(), self.context.version_in(&source, &path)));
        let versions = versions.collect();
        self.successor(checkout, Arc::new(source), versions)
    }
}

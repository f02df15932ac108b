//! Lends governance the caches that the workspace keeps.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::extractor::content_hash;
use super::repository::Repository;
use super::snapshot::Ground;
use crate::files::{Change, CommitId, Ignores, Source};
use crate::govern::Host;
use crate::notes::NoteSet;
use crate::store::Store;
use crate::syntax::{FileFacts, Language};

pub(super) struct Caches {
    pub repository: Arc<Repository>,
    pub ground: Ground,
    pub notes: NoteSet,
}

impl Caches {
    fn unfiltered_changes(&self, base: Option<&CommitId>) -> Result<Vec<Change>> {
        let git = self.ground.disk.ignores().git();
        self.ground
            .changes
            .since(git.context("not in a git repository")?, base)
    }

    /// Git also lists what the workspace leaves out.
    fn within_workspace(&self, change: Change) -> Option<Change> {
        let is_admitted = |path: &Arc<str>| self.ground.admits(path, || &self.notes);
        // An untracked symlink is no file of ours.
        let is_there =
            |path: &Arc<str>| self.ground.disk.contains(path) || self.notes.is_note_path(path);
        // What a commit has was tracked, so no rule of git's hides it.
        let was_admitted =
            |path: &Arc<str>| !self.ground.disk.ignores().bars(path) || is_admitted(path);
        let old = change.old.filter(was_admitted);
        let new = change.new.filter(is_admitted).filter(is_there);
        (old.is_some() || new.is_some()).then_some(Change { old, new })
    }
}

impl Host for Caches {
    fn store(&self) -> &Store {
        &self.repository.store
    }

    fn exclusions(&self) -> &[String] {
        &self.ground.config.exclude
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.ground.disk.ignores().bars(path)
    }

    fn facts_of(&self, path: &str, text: &str) -> Option<Arc<FileFacts>> {
        let language = Language::of_file(path, text)?;
        self.repository
            .facts(language, &content_hash(text), text)
            .ok()
    }

    fn added_markers(&self, base: &CommitId) -> Vec<String> {
        let changes = self.unfiltered_changes(Some(base)).unwrap_or_default();
        let added = changes
            .iter()
            .filter(|it| it.old != it.new)
            .filter_map(|it| it.new.as_deref());
        let mut markers: Vec<_> = added
            .filter_map(Ignores::marker_in)
            .map(str::to_owned)
            .collect();
        markers.dedup();
        markers
    }

    fn disk_changes(&self, base: Option<&CommitId>) -> Result<Vec<Change>> {
        let changes = self.unfiltered_changes(base)?.into_iter();
        Ok(changes
            .filter_map(|change| self.within_workspace(change))
            .collect())
    }
}

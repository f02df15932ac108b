//! Reads commits from git, and remembers what was learnt of them. A commit never changes, so that
//! holds across snapshots and processes.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use super::FileVersion;
use super::definitions::Sightings;
use super::timeline::TimelineCache;
use crate::files::{BlobChange, BlobId, Change, CommitId, Git, SOURCE_LIMIT, Side, Text};
use crate::store::{Key, MemoryCache, Store};

#[derive(Clone)]
pub(crate) struct Commits {
    pub git: Arc<Git>,
    pub store: Arc<Store>,
    pub cache: Arc<CommitCache>,
    /// The workspace's folder in the repository, and what its config excludes. Answers hold for those.
    pub workspace: String,
}

/// Shared by all the snapshots of one workspace.
#[derive(Default)]
pub(crate) struct CommitCache {
    answers: MemoryCache<Key, Arc<Mutex<Answers>>, 20_000>,
    /// By a commit or a blob, and a path.
    pub(super) files: MemoryCache<(CommitId, Arc<str>), Option<Arc<FileVersion>>, 1024>,
    changes: MemoryCache<(CommitId, CommitId), Arc<[BlobChange]>, 20_000>,
    renames: MemoryCache<(CommitId, CommitId), Arc<[Change]>, 64>,
    /// By blob.
    pub(super) sightings: MemoryCache<BlobId, Sightings, 50_000>,
    pub(super) timelines: TimelineCache,
}

/// All that is known of one commit is one value in the store, so that thousands of anchors cost one
/// read, and do not crowd out the facts of source files.
#[derive(Default)]
struct Answers {
    /// By the hash of the question; `None` until the store has been read.
    known: Option<FxHashMap<u128, Box<[u8]>>>,
    is_unsaved: bool,
}

impl Commits {
    /// The answer to a question about a commit, worked out once. A failure is not remembered.
    pub(crate) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        commit: &CommitId,
        question: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (key, question) = (self.key(commit.as_str()), xxh3_128(question.as_bytes()));
        let answers = self.cache.answers.get_or_insert(key);
        let load = || self.store.get(key).unwrap_or_default();
        if let Some(bytes) = answers.lock().known.get_or_insert_with(load).get(&question) {
            return Ok(postcard::from_bytes(bytes)?);
        }
        let answer = work()?;
        let bytes = postcard::to_stdvec(&answer)?.into();
        let mut answers = answers.lock();
        answers
            .known
            .get_or_insert_default()
            .insert(question, bytes);
        answers.is_unsaved = true;
        Ok(answer)
    }

    /// Hands the new answers to the store.
    pub(crate) fn save(&self) {
        for (key, answers) in self.cache.answers.entries() {
            let mut answers = answers.lock();
            if let (true, Some(known)) = (std::mem::take(&mut answers.is_unsaved), &answers.known) {
                self.store.put(key, known);
            }
        }
    }

    /// The files that differ between two commits, by path. A moved file is removed and added.
    pub(crate) fn changes(&self, old: &CommitId, new: &CommitId) -> Result<Arc<[BlobChange]>> {
        let ask = || Ok(self.git.blob_changes(old, new)?.into());
        (self.cache.changes).try_get_or((old.clone(), new.clone()), ask)
    }

    /// The files that git takes to have moved between two commits.
    pub(crate) fn renames(&self, old: &CommitId, new: &CommitId) -> Result<Arc<[Change]>> {
        let ask = || {
            let has_removal = self.changes(old, new)?.iter().any(|it| it.new.is_none());
            let changes =
                has_removal.then(|| self.git.changes(Some(old), &Side::Commit(new.clone())));
            let changes = changes.transpose()?.into_iter().flatten();
            Ok(changes.filter(|it| it.rename().is_some()).collect())
        };
        (self.cache.renames).try_get_or((old.clone(), new.clone()), ask)
    }

    /// The text of a blob that is, or was, at `path`.
    pub(crate) fn text(&self, path: &str, blob: &BlobId) -> Result<Arc<str>> {
        Ok(Text::decode(&self.git.blob_of(path, blob, SOURCE_LIMIT)?)?.text)
    }

    pub(super) fn key(&self, subject: &str) -> Key {
        Key::new("history", &[self.workspace.as_bytes(), subject.as_bytes()])
    }
}

//! What outlives a snapshot: answers that depend only on their keys.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::anchors::catalog::Catalog;
use super::anchors::follow::Shapes;
use super::anchors::lost::Witnesses;
use super::history::answers::Answers;
use super::history::old_files::OldFile;
use super::history::origins::Histories;
use super::history::renames::Renames;
use super::rules::PatternMemo;
use crate::files::CommitId;
use crate::notes::NoteSet;
use crate::syntax::Name;

/// A sorted list of paths, which a source keeps for as long as no file is added or removed.
pub(super) type Files = Arc<[Arc<str>]>;

/// A value that one thread works out while the others wait. The work must not be parallel.
pub(super) type Shared<T> = Arc<OnceLock<T>>;

/// Shared by all the snapshots of one workspace.
#[derive(Default)]
pub(crate) struct Memo {
    /// The latest first: a snapshot's, and that of a base or a proposed edit.
    catalogs: Mutex<Vec<Arc<Catalog>>>,
    pub(super) answers: Table<CommitId, Arc<Mutex<Answers>>, 20_000>,
    /// By HEAD, the hash of the folders of notes, and whether the clone is shallow.
    pub(super) histories: Table<(CommitId, u64, bool), Shared<Option<Histories>>, 8>,
    pub(super) old_files: Table<(CommitId, Arc<str>), Option<Arc<OldFile>>, 512>,
    pub(super) renames: Table<(CommitId, CommitId), Arc<Renames>, 64>,
    pub(super) uncommitted_renames: Mutex<Option<(CommitId, Files, Arc<Renames>)>>,
    pub(super) shapes: Table<[u8; 32], Arc<Shapes>, 100_000>,
    /// The names that a version of a file defines, in lower case and sorted.
    pub(super) folded_names: Table<[u8; 32], Arc<[Name]>, 100_000>,
    pub(super) witnesses: Mutex<Witnesses>,
    pub(super) patterns: PatternMemo,
}

impl Memo {
    pub(super) fn catalog(&self, notes: &NoteSet, files: Files) -> Arc<Catalog> {
        let mut catalogs = self.catalogs.lock();
        let known = catalogs.iter().position(|it| it.is_of(notes, &files));
        let catalog = match known {
            Some(at) => catalogs.remove(at),
            None => Arc::new(Catalog::new(notes, files, catalogs.first().map(|it| &**it))),
        };
        catalogs.insert(0, catalog.clone());
        catalogs.truncate(2);
        catalog
    }
}

/// A shared map that starts afresh when it holds `LIMIT` entries, so that memory stays flat.
///
/// No lock is held while a value is worked out: the work may be parallel, and may come back here.
pub(super) struct Table<K, V, const LIMIT: usize = { usize::MAX }>(Mutex<FxHashMap<K, V>>);

impl<K, V, const LIMIT: usize> Default for Table<K, V, LIMIT> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone, const LIMIT: usize> Table<K, V, LIMIT> {
    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.lock().get(key).cloned()
    }

    fn insert(&self, key: K, value: V) {
        self.with_room().insert(key, value);
    }

    /// Every asker gets the same value, so it can be a cell that only one of them fills.
    pub(crate) fn get_or_insert(&self, key: K) -> V
    where
        V: Default,
    {
        self.get(&key)
            .unwrap_or_else(|| self.with_room().entry(key).or_default().clone())
    }

    pub(crate) fn entries(&self) -> Vec<(K, V)>
    where
        K: Clone,
    {
        self.0
            .lock()
            .iter()
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    fn with_room(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        let mut map = self.0.lock();
        if map.len() >= LIMIT {
            map.clear();
        }
        map
    }

    pub(crate) fn get_or(&self, key: K, work: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| {
            let value = work();
            self.insert(key, value.clone());
            value
        })
    }

    pub(crate) fn try_get_or<E>(
        &self,
        key: K,
        work: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        if let Some(value) = self.get(&key) {
            return Ok(value);
        }
        let value = work()?;
        self.insert(key, value.clone());
        Ok(value)
    }
}

/// Like `OnceLock::get_or_init`, but safe for parallel work, whose thread may be lent to a job that
/// asks for the same cell.
pub(super) fn once<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = work();
        cell.get_or_init(|| value)
    })
}

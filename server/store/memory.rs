//! Caches that live in memory alone.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::OnceLock;

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

/// A shared map that starts afresh when it holds `LIMIT` entries, so that memory stays flat.
///
/// No lock is held while a value is worked out: the work may be parallel, and may come back here.
pub(crate) struct MemoryCache<K, V, const LIMIT: usize = { usize::MAX }>(Mutex<FxHashMap<K, V>>);

impl<K, V, const LIMIT: usize> Default for MemoryCache<K, V, LIMIT> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone, const LIMIT: usize> MemoryCache<K, V, LIMIT> {
    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.lock().get(key).cloned()
    }

    pub(crate) fn insert(&self, key: K, value: V) {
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
pub(crate) fn once<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = work();
        cell.get_or_init(|| value)
    })
}

/// Like [`once`], for work that can fail. A failure is not remembered.
pub(crate) fn try_once<T, E>(
    cell: &OnceLock<T>,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<&T, E> {
    match cell.get() {
        Some(value) => Ok(value),
        None => work().map(|value| cell.get_or_init(|| value)),
    }
}

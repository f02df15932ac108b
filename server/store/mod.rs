//! The SQLite cache: a table of values under content-derived keys, one file per repository.
//!
//! Invariant: nothing here can fail its caller. A cache that is missing, corrupt, locked, full or
//! unwritable only misses, so whatever is stored must be something the caller can compute again.

mod database;
mod facts;
mod folder;
mod memory;

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use database::Database;
pub(crate) use facts::{content_hash, facts_key, guarded};
pub(crate) use folder::{cache_folder, page_path};
pub(crate) use memory::{MemoryCache, once, try_once};

/// Unwritten values are kept until they fill a transaction worth its cost.
const BATCH_BYTES: usize = 1 << 20;

/// Names a value by its kind and by everything that it is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key([u8; 16]);

impl Key {
    pub(crate) fn new(kind: &str, parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in [kind.as_bytes()].iter().chain(parts) {
            hasher
                .update(&(part.len() as u64).to_le_bytes())
                .update(part);
        }
        let mut key = [0; 16];
        hasher.finalize_xof().fill(&mut key);
        Self(key)
    }
}

pub(crate) struct Store {
    database: Mutex<Database>,
    unwritten: Mutex<Batch>,
    /// Each is handed out once.
    fetched: Mutex<FxHashMap<Key, Vec<u8>>>,
}

#[derive(Default)]
struct Batch {
    values: FxHashMap<Key, Vec<u8>>,
    bytes: usize,
}

impl Store {
    /// The cache of `repository`. Each `version`, and each build of the program, has its own.
    pub(crate) fn open(repository: &Path, version: &str) -> Self {
        let database = Database::new(folder::database_path(repository, version));
        Self {
            database: Mutex::new(database),
            unwritten: Mutex::default(),
            fetched: Mutex::default(),
        }
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let unwritten = self.unwritten.lock().values.get(&key).cloned();
        let at_hand = unwritten.or_else(|| self.fetched.lock().remove(&key));
        let sealed = at_hand.or_else(|| self.database.lock().get(key))?;
        // SQLite notices damage to its own structure, but not to the values in it.
        let (bytes, checksum) = sealed.split_last_chunk()?;
        (xxh3_64(bytes) == u64::from_le_bytes(*checksum))
            .then(|| postcard::from_bytes(bytes).ok())?
    }

    /// Reads at once what is about to be asked for. Locking the file takes most of a single read's time.
    pub(crate) fn prefetch(&self, keys: &[Key]) {
        let values = self.database.lock().get_all(keys);
        *self.fetched.lock() = values;
    }

    /// Remembers `value`, which reaches the disk with its batch or at [`Store::flush`].
    pub(crate) fn put<T: Serialize + ?Sized>(&self, key: Key, value: &T) {
        let Ok(mut sealed) = postcard::to_stdvec(value) else {
            return;
        };
        sealed.extend(xxh3_64(&sealed).to_le_bytes());
        let is_full = {
            let mut batch = self.unwritten.lock();
            batch.bytes += sealed.len();
            batch.values.insert(key, sealed);
            batch.bytes > BATCH_BYTES
        };
        if is_full {
            self.flush();
        }
    }

    pub(crate) fn flush(&self) {
        let mut database = self.database.lock();
        let batch = std::mem::take(&mut *self.unwritten.lock());
        if !batch.values.is_empty() {
            database.put_all(&batch.values);
        }
    }

    /// Once there are many more values than the `live_count` in use, drops the oldest of the rest.
    pub(crate) fn prune(&self, live_count: usize, live: impl FnOnce() -> FxHashSet<Key>) {
        let spare = live_count / 2 + 2_000;
        let mut database = self.database.lock();
        if database.count() > live_count + 2 * spare {
            database.retain(&live(), spare);
        }
    }

    /// Forgets everything.
    pub(crate) fn clear(&self) {
        *self.unwritten.lock() = Batch::default();
        self.database.lock().delete();
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.database.lock().path().to_owned()
    }

    /// Why the cache is not in use at the moment, if it is not.
    pub(crate) fn problem(&self) -> Option<String> {
        self.database.lock().problem()
    }
}

//! One SQLite file, and what to do when it misbehaves.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Key, folder};

/// Writers hold the lock for milliseconds; past this, computing is quicker than waiting.
const LOCK_WAIT: Duration = Duration::from_millis(500);
/// How long a cache that failed is left alone.
const REST: Duration = Duration::from_secs(10);

// A rollback journal writes new pages once, where WAL writes them twice, and it survives a killed
// process without syncing. What a power cut damages is caught by checksums.
const SETTINGS: &str = "PRAGMA synchronous = OFF; PRAGMA cache_size = -1500;";
const SCHEMA: &str = "PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS entries (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL);";

pub(super) struct Database {
    path: PathBuf,
    connection: Option<Connection>,
    failure: Option<(Instant, String)>,
}

impl Database {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self {
            path,
            connection: None,
            failure: None,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn problem(&self) -> Option<String> {
        self.failure.as_ref().map(|(_, cause)| cause.clone())
    }

    pub(crate) fn get(&mut self, key: Key) -> Option<Vec<u8>> {
        self.attempt(|connection| select(connection, key))?
    }

    pub(crate) fn get_all(&mut self, keys: &[Key]) -> FxHashMap<Key, Vec<u8>> {
        let values = self.attempt(|connection| {
            let (transaction, mut values) = (connection.transaction()?, FxHashMap::default());
            for &key in keys {
                values.extend(select(&transaction, key)?.map(|it| (key, it)));
            }
            Ok(values)
        });
        values.unwrap_or_default()
    }

    pub(crate) fn put_all(&mut self, values: &FxHashMap<Key, Vec<u8>>) {
        if !self.path.exists() {
            self.connection = None;
        }
        self.attempt(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (key, value) in values {
                transaction
                    .prepare_cached("REPLACE INTO entries VALUES (?, ?)")?
                    .execute((key.0, value))?;
            }
            transaction.commit()
        });
    }

    pub(crate) fn count(&mut self) -> usize {
        let count = |connection: &mut Connection| {
            connection.query_row("SELECT count(*) FROM entries", [], |row| row.get(0))
        };
        self.attempt::<u32>(count).unwrap_or_default() as usize
    }

    /// Keeps the `live` values and the newest `spare` of the others.
    pub(crate) fn retain(&mut self, live: &FxHashSet<Key>, spare: usize) {
        self.attempt(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let newest_first = (transaction
                .prepare("SELECT key FROM entries ORDER BY rowid DESC")?)
            .query_map([], |row| row.get(0).map(Key))?
            .collect::<rusqlite::Result<Vec<_>>>()?;
            for key in newest_first
                .iter()
                .filter(|key| !live.contains(key))
                .skip(spare)
            {
                transaction
                    .prepare_cached("DELETE FROM entries WHERE key = ?")?
                    .execute([key.0])?;
            }
            transaction.commit()
        });
    }

    pub(crate) fn delete(&mut self) {
        self.connection = None;
        folder::remove_database(&self.path);
    }

    fn attempt<T>(&mut self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        if self
            .failure
            .as_ref()
            .is_some_and(|(when, _)| when.elapsed() < REST)
        {
            return None;
        }
        let mut outcome = self.run(&work);
        if outcome.as_ref().is_err_and(is_damage) {
            self.delete();
            outcome = self.run(&work);
        }
        self.failure = outcome
            .as_ref()
            .err()
            .map(|error| (Instant::now(), error.to_string()));
        outcome.ok()
    }

    fn run<T>(&mut self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        let value = work(&mut connection)?;
        self.connection = Some(connection);
        Ok(value)
    }

    fn connect(&self) -> Result<Connection> {
        let is_new = fs::metadata(&self.path).map_or(true, |file| file.len() == 0);
        folder::prepare(&self.path)?;
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(LOCK_WAIT)?;
        connection.execute_batch(SETTINGS)?;
        if is_new || !connection.table_exists(None, "entries")? {
            connection.execute_batch(SCHEMA)?;
        }
        Ok(connection)
    }
}

fn select(connection: &Connection, key: Key) -> rusqlite::Result<Option<Vec<u8>>> {
    let mut select = connection.prepare_cached("SELECT value FROM entries WHERE key = ?")?;
    select.query_row([key.0], |row| row.get(0)).optional()
}

/// Whether the file itself is bad, as opposed to busy, unwritable or on a full disk.
fn is_damage(error: &anyhow::Error) -> bool {
    match error.downcast_ref::<rusqlite::Error>() {
        Some(rusqlite::Error::SqliteFailure(failure, _)) => {
            matches!(
                failure.code,
                ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown
            )
        }
        other => other.is_some(),
    }
}

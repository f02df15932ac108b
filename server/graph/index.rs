//! Finds the files whose summaries have a key.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::{FileId, SourceFile};
use crate::syntax::{Key, Keys, Summary};

pub(crate) type FileIds = SmallVec<[FileId; 8]>;

/// Building the table costs about as much as this many scans, so a short command never builds it.
const SCANS_BEFORE_BUILDING: u32 = 8;
/// More changed files than this, and a new table is cheaper than scanning them.
const MOST_CHANGED: usize = 64;

pub(crate) struct KeyIndex {
    keys: fn(&Summary) -> &Keys,
    table: OnceLock<Arc<Buckets>>,
    /// Files whose keys the table has wrong.
    changed: Vec<FileId>,
    scans: AtomicU32,
}

/// Every key with its file, grouped by the key's leading bits.
struct Buckets {
    shift: u32,
    starts: Vec<u32>,
    rows: Vec<(Key, FileId)>,
}

impl KeyIndex {
    pub(crate) fn new(keys: fn(&Summary) -> &Keys) -> Self {
        Self {
            keys,
            table: OnceLock::new(),
            changed: Vec::new(),
            scans: AtomicU32::new(0),
        }
    }

    /// The index after these files got new versions.
    pub(crate) fn after(&self, written: &[FileId]) -> Self {
        let mut changed = [&self.changed, written].concat();
        changed.sort_unstable();
        changed.dedup();
        match self.table.get() {
            Some(table) if changed.len() <= MOST_CHANGED => Self {
                table: table.clone().into(),
                changed,
                ..Self::new(self.keys)
            },
            _ => Self {
                scans: self.scans.load(Ordering::Relaxed).into(),
                ..Self::new(self.keys)
            },
        }
    }

    /// In path order.
    pub(crate) fn files(&self, files: &[Arc<SourceFile>], key: Key) -> FileIds {
        let mut found = FileIds::new();
        self.find(files, key).for_each(|file| found.push(file));
        found.sort_unstable();
        found
    }

    /// In no order.
    pub(crate) fn find<'a>(
        &'a self,
        files: &'a [Arc<SourceFile>],
        key: Key,
    ) -> impl Iterator<Item = FileId> + 'a {
        let has_key = move |id: &FileId| {
            let summary = files[id.0 as usize].summary.as_deref();
            summary.is_some_and(|it| (self.keys)(it).has(key))
        };
        let scans = self.table.get().is_none()
            && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_BUILDING;
        let build = || Arc::new(Buckets::of(files, self.keys));
        let table = (!scans).then(|| self.table.get_or_init(build));
        let listed = table.into_iter().flat_map(move |table| table.get(key));
        let scanned = (0..if scans { files.len() as u32 } else { 0 }).map(FileId);
        listed
            .filter(|id| self.changed.binary_search(id).is_err())
            .chain(scanned.chain(self.changed.iter().copied()).filter(has_key))
    }
}

impl Buckets {
    fn of(files: &[Arc<SourceFile>], keys: fn(&Summary) -> &Keys) -> Self {
        let each_file = || {
            (0..)
                .zip(files)
                .filter_map(|(id, file)| Some((FileId(id), keys(file.summary.as_deref()?))))
        };
        let total: usize = each_file().map(|(_, keys)| keys.iter().len()).sum();
        let shift = 32 - (total / 8 + 2).ilog2();
        let mut starts = vec![0_u32; (1 << (32 - shift)) + 2];
        each_file()
            .flat_map(|(_, keys)| keys.iter())
            .for_each(|key| starts[(key.0 >> shift) as usize + 2] += 1);
        (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let mut rows = vec![(Key(0), FileId(0)); total];
        for (file, keys) in each_file() {
            for key in keys.iter() {
                let next = &mut starts[(key.0 >> shift) as usize + 1];
                rows[*next as usize] = (key, file);
                *next += 1;
            }
        }
        Self {
            shift,
            starts,
            rows,
        }
    }

    fn get(&self, key: Key) -> impl Iterator<Item = FileId> + '_ {
        let bucket = (key.0 >> self.shift) as usize;
        let rows = &self.rows[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
        rows.iter().filter(move |row| row.0 == key).map(|row| row.1)
    }
}

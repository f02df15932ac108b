//! Tells from a file's metadata, without reading it, that it has not changed.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// A digest of a file's or folder's size, times and identity. Take it before reading the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp([u8; 8]);

impl Stamp {
    /// Matches no stamp, so the content has to be read again.
    pub(crate) const UNKNOWN: Self = Self([0; 8]);
    pub(super) const MISSING: Self = Self([0xff; 8]);

    pub(crate) fn of(path: &Path) -> Self {
        let Ok(metadata) = path.metadata() else {
            return Self::MISSING;
        };
        let (changed, identity) = change_time_and_identity(&metadata);
        // A second write within one tick of the file system's clock would leave the same times.
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 {
            2000
        } else {
            20
        });
        if since_epoch(SystemTime::now()).abs_diff(changed) < tick {
            return Self::UNKNOWN;
        }
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        let fields = [
            metadata.len(),
            identity,
            changed.as_nanos() as u64,
            modified.as_nanos() as u64,
        ];
        Self(xxhash_rust::xxh3::xxh3_64(fields.map(u64::to_le_bytes).as_flattened()).to_le_bytes())
    }

    /// For what is not on disk, and is known by an id that changes with it.
    pub(super) fn of_id(id: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(id.as_bytes()).to_le_bytes())
    }

    /// Whether the file is certainly as it was when `earlier` was taken.
    pub(crate) fn matches(self, earlier: Self) -> bool {
        self == earlier && self != Self::UNKNOWN
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
}

#[cfg(unix)]
fn change_time_and_identity(metadata: &Metadata) -> (Duration, u64) {
    use std::os::unix::fs::MetadataExt;
    (
        Duration::new(
            metadata.ctime().unsigned_abs(),
            metadata.ctime_nsec() as u32,
        ),
        metadata.ino(),
    )
}

#[cfg(not(unix))]
fn change_time_and_identity(metadata: &Metadata) -> (Duration, u64) {
    let created = metadata.created().map(since_epoch).unwrap_or_default();
    (
        metadata.modified().map(since_epoch).unwrap_or_default(),
        created.as_nanos() as u64,
    )
}

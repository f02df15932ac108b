//! Writes that are atomic and lose no concurrent write.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::{Disk, ReadError, SOURCE_LIMIT, paths};

/// The right to write in one workspace, held against every other thread and process until dropped.
///
/// Read what you are about to change through the writer: a snapshot may be older than the lock.
/// It is not reentrant, so pass it down rather than taking it twice.
pub(crate) struct Writer {
    disk: Disk,
    _lock: File,
}

impl Writer {
    /// Waits for the lock of the workspace at the canonical `root`.
    pub(crate) fn lock(root: &Path) -> Result<Self> {
        let lock = lock_file(root).and_then(|file| file.lock().map(|()| file));
        let lock = lock.with_context(|| format!("cannot lock {} for writing", root.display()))?;
        Ok(Self {
            disk: Disk::new(root),
            _lock: lock,
        })
    }

    /// The file's bytes as they are now, or `None` if it does not exist.
    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let on_disk = Disk::read_file(&self.locate(path)?, SOURCE_LIMIT);
        let bytes = on_disk.or_else(|error| match error {
            ReadError::NotFound => self.disk.ignores().read_sparse(path, SOURCE_LIMIT),
            error => Err(error),
        });
        match bytes {
            Err(ReadError::NotFound) => Ok(None),
            bytes => bytes
                .map(Some)
                .with_context(|| format!("cannot read {path}")),
        }
    }

    /// Replaces or creates the file, and its folders.
    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        replace(&self.locate(path)?, bytes.as_ref(), true)
            .with_context(|| format!("cannot write {path}"))
    }

    /// Deletes the file if it exists.
    pub(crate) fn remove(&self, path: &str) -> Result<()> {
        anyhow::ensure!(
            !self.disk.is_sparse(path),
            "{path}: is outside the sparse checkout; add its folder with `git sparse-checkout add`"
        );
        match fs::remove_file(self.locate(path)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove {path}")),
        }
    }

    fn locate(&self, path: &str) -> Result<PathBuf> {
        let real = paths::safe_join(self.disk.root(), path).with_context(|| path.to_owned())?;
        // A link named like a note or a record must not let a write land on code or secrets.
        anyhow::ensure!(
            real.extension() == Path::new(path).extension(),
            "{path}: is a link to another kind of file"
        );
        Ok(real)
    }
}

/// Replaces the file at `location` whole or not at all, and keeps its permissions.
pub(crate) fn write_atomic(location: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(location, bytes, false)
}

/// Under the lock, a file's temporary copy always has the same name, so the next write removes
/// whatever a killed process left behind.
fn replace(location: &Path, bytes: &[u8], is_locked: bool) -> io::Result<()> {
    let (folder, name) =
        (location.parent().zip(location.file_name())).ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let prefix = format!(".precedent-{:x}", xxh3_64(name.as_encoded_bytes()));
    let create = |draft: &Path| {
        if is_locked {
            fs::remove_file(draft).ok();
        }
        File::create_new(draft)
    };
    let mut draft = (tempfile::Builder::new().prefix(&prefix).suffix(".tmp"))
        .rand_bytes(if is_locked { 0 } else { 6 })
        .make_in(folder, create)?;
    if let Ok(existing) = location.metadata() {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist(location)?;
    Ok(())
}

/// Locking the folder itself leaves nothing behind in it.
#[cfg(unix)]
fn lock_file(root: &Path) -> io::Result<File> {
    File::open(root)
}

#[cfg(not(unix))]
fn lock_file(root: &Path) -> io::Result<File> {
    let key = blake3::hash(root.as_os_str().as_encoded_bytes());
    File::create(std::env::temp_dir().join(format!("precedent-{key}.lock")))
}

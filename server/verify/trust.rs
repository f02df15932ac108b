//! Remembers which blocks the user has trusted.
//!
//! A block can do all that the user can. So trust is given to an exact text in one repository, and
//! is kept outside every repository.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub(crate) fn is_trusted(root: &Path, script: &str) -> bool {
    trust_mark(root, script).is_ok_and(|mark| mark.is_file())
}

pub(crate) fn trust(root: &Path, script: &str) -> Result<()> {
    let mark = trust_mark(root, script)?;
    let record = format!("# Trusted in {}\n{script}\n", root.display());
    crate::files::write_atomic(&mark, record.as_bytes())
        .with_context(|| format!("cannot write {}", mark.display()))
}

/// Not in the cache, which CI restores from other branches' runs.
fn trust_mark(root: &Path, script: &str) -> Result<PathBuf> {
    let data = dirs::data_local_dir().context("there is no home folder to keep trust in")?;
    let repository = blake3::hash(root.as_os_str().as_encoded_bytes());
    let mark = blake3::keyed_hash(repository.as_bytes(), script.as_bytes());
    Ok(data.join("precedent/trusted").join(mark.to_hex().as_str()))
}

//! Where caches live, and the removal of those that nobody uses any more.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_UNUSED: Duration = DAY.saturating_mul(30);
const MAX_TOTAL_BYTES: u64 = 2 << 30;
/// Only files that end in one of these are ever removed, whatever else shares the folder.
const DATABASE: &str = ".precedent.sqlite";
const PAGE: &str = ".precedent.html";

/// `PRECEDENT_CACHE_DIR`, or else `precedent` in the user's cache folder.
pub(crate) fn cache_folder() -> PathBuf {
    match env::var_os("PRECEDENT_CACHE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.into(),
        None => dirs::cache_dir()
            .unwrap_or_else(env::temp_dir)
            .join("precedent"),
    }
}

/// Where the explorer of the workspace at `root` goes, to be swept away like a cache.
pub(crate) fn page_path(root: &Path) -> PathBuf {
    let name = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
    cache_folder().join(format!("explorer-{}{PAGE}", &name[..12]))
}

pub(super) fn database_path(repository: &Path, version: &str) -> PathBuf {
    // The size tells apart two builds of one version, whose formats may differ.
    let build = env::current_exe()
        .and_then(fs::metadata)
        .map_or(0, |program| program.len());
    let identity = format!(
        "{}\0{}\0{version}\0{build}",
        repository.display(),
        env!("CARGO_PKG_VERSION")
    );
    cache_folder().join(format!(
        "{}{DATABASE}",
        &blake3::hash(identity.as_bytes()).to_hex()[..24]
    ))
}

/// Makes a place for the database. Once a day, marks it as used and sweeps the others.
pub(super) fn prepare(database: &Path) -> io::Result<()> {
    if age(database).is_some_and(|age| age < DAY) {
        return Ok(());
    }
    let folder = database.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private_folder(folder)?;
    let file = fs::File::options().write(true).open(database);
    file.and_then(|file| file.set_modified(SystemTime::now()))
        .ok();
    sweep(folder)
}

/// The cache names everything in the user's code, so others may not read it.
fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub(super) fn remove_database(database: &Path) {
    fs::remove_file(database).ok();
    fs::remove_file(database.with_extension("sqlite-journal")).ok();
}

fn sweep(folder: &Path) -> io::Result<()> {
    let caches = folder.read_dir()?.flatten().filter(|entry| {
        [DATABASE, PAGE]
            .iter()
            .any(|end| entry.file_name().to_string_lossy().ends_with(end))
    });
    let mut caches: Vec<_> = caches
        .filter_map(|entry| Some((entry.metadata().ok()?, entry.path())))
        .collect();
    caches.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut total = 0;
    for (rank, (metadata, path)) in caches.iter().enumerate() {
        total += metadata.len();
        if (rank > 0 && total > MAX_TOTAL_BYTES) || age(path).is_some_and(|age| age > KEPT_UNUSED) {
            remove_database(path);
        }
    }
    Ok(())
}

fn age(file: &Path) -> Option<Duration> {
    Some(
        file.metadata()
            .ok()?
            .modified()
            .ok()?
            .elapsed()
            .unwrap_or_default(),
    )
}

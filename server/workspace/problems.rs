//! What keeps a snapshot from being whole. Every door names these, and no gate passes on one.

use anyhow::{Result, ensure};

use super::Snapshot;
use crate::files::CONFIG_PATH;
use crate::files::{ReadError, SOURCE_LIMIT, Source, paths};
use crate::notes::unread_folders;

impl Snapshot {
    /// Each says what could not be read, why, and what to do.
    pub(crate) fn problems(&self) -> Vec<String> {
        let disk = self.context.disk.lock().clone();
        let config = self.config();
        let mut problems = Vec::from_iter(config.problem.clone());
        problems.extend(disk.git_problem().map(str::to_owned));
        problems.extend(self.context.unread_folders.lock().iter().cloned());

        let named = || config.notes.iter().chain(&config.shared);
        let unread = unread_folders(self.root(), named()).into_iter();
        problems.extend(unread.map(|folder| format!("notes not read: {folder}")));
        problems.extend(named().filter(|it| is_missing(&*disk, it)).map(|entry| {
            format!(
                "notes not read: {entry} is missing or empty; if it is a submodule, run \
                 `git submodule update --init`, or else correct {CONFIG_PATH}"
            )
        }));

        let unfetched = self.skipped().keys().find_map(|path| {
            let error = disk
                .is_sparse(path)
                .then(|| disk.bytes(path, SOURCE_LIMIT).err())??;
            matches!(error, ReadError::Absent | ReadError::Io(_))
                .then(|| format!("{path}: {error}"))
        });
        problems.extend(unfetched);
        problems
    }

    /// Fails if there are [`Self::problems`]: finding nothing would then prove nothing.
    pub(crate) fn require_readable(&self) -> Result<()> {
        let problems = self.problems();
        ensure!(problems.is_empty(), problems.join("; "));
        Ok(())
    }
}

/// Whether the config's folder or file of notes, or the fixed start of its glob, holds nothing.
fn is_missing(source: &dyn Source, entry: &str) -> bool {
    let Some(path) = paths::normalize(entry) else {
        return false;
    };
    let fixed = match path.find(['*', '{', '?']) {
        Some(wildcard) => paths::parent(&path[..wildcard]),
        None => &path,
    };
    let is_ignored_file = || {
        matches!(
            source.bytes(fixed, 0),
            Ok(_) | Err(ReadError::TooLarge { .. })
        )
    };
    !source
        .list()
        .iter()
        .any(|file| paths::is_within(file, fixed))
        && source.list_folder(fixed).is_empty()
        && !is_ignored_file()
}

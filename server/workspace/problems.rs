//! What keeps a snapshot from being whole. Every door names these, and no gate passes on one.

use anyhow::{Result, ensure};

use super::Snapshot;
use crate::files::CONFIG_PATH;
use crate::files::{ReadError, SOURCE_LIMIT, Source, paths};
use crate::notes::{folder_of_entry, unread_folders};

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
        let of_submodules = self.submodule_problems();
        let missing = named().filter(|it| of_submodules.is_empty() && is_missing(&*disk, it));
        problems.extend(missing.map(|entry| {
            format!(
                "notes not read: {entry} is missing or empty; if it is a submodule, run \
                 `git submodule update --init`, or else correct {CONFIG_PATH}"
            )
        }));
        problems.extend(of_submodules);
        problems.extend(self.missing_name());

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

    fn submodule_problems(&self) -> Vec<String> {
        let Some(git) = self.git().filter(|git| git.settings().is_usable) else {
            return Vec::new();
        };
        let submodules = match git.submodules_at(&self.note_settings().named_folders()) {
            Ok(submodules) => submodules,
            Err(error) => return vec![format!("submodules not read: {error:#}")],
        };
        let problem = |(folder, commit): (&std::sync::Arc<str>, _)| {
            let cause = git.submodule_problem(folder, commit)?;
            Some(format!(
                "notes not read: the submodule {folder} {cause}; run `git submodule update --init`"
            ))
        };
        submodules.iter().filter_map(problem).collect()
    }

    fn missing_name(&self) -> Option<String> {
        if !self.note_settings().has_unnamed_reader() {
            return None;
        }
        let note = self.notes().iter().find(|it| it.needs_repository_name())?;
        Some(format!(
            "{} is for some repositories only, and this one has no remote to be known by; set `name` in {CONFIG_PATH}",
            note.label()
        ))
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
    let is_glob = path.contains(['*', '{', '?']);
    let fixed = if is_glob {
        folder_of_entry(&path)
    } else {
        &path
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
        && source
            .list_folder(fixed)
            .iter()
            .all(|it| paths::file_name(it) == ".git")
        && !is_ignored_file()
}

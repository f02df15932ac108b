//! Finds the project's files, reading again only the folders that changed since the last walk.
//!
//! Symlinks are not followed, so a loop costs nothing and no file is listed twice.

use std::fs::FileType;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Disk, Ignores, Stamp, paths};

/// The result of a walk, with what is needed to repeat it cheaply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    folders: FxHashMap<Arc<str>, Arc<Folder>>,
    exclude: Vec<String>,
    /// See [`Ignores::entered`].
    pub entered: Vec<Arc<str>>,
    outer_rules: Vec<Stamp>,
    ignores_case: bool,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Folder {
    stamp: Stamp,
    /// The stamp of its `.gitignore`, if it has one.
    rules: Option<Stamp>,
    /// The stamp of git's index, if a rule matched an entry, which then stays only if it is tracked.
    index: Option<Stamp>,
    /// Why it could not be read.
    failure: Option<String>,
    files: Vec<Arc<str>>,
    folders: Vec<Arc<str>>,
    /// It is another repository, not just another checkout of this one.
    is_clone: bool,
    /// It is part of this repository, but a workspace of its own.
    is_workspace: bool,
}

impl Listing {
    /// Walks the disk, taking from `self` each folder that is as it was.
    pub(crate) fn refreshed(&self, ignores: &Ignores) -> Self {
        let mut next = Self {
            folders: FxHashMap::with_capacity_and_hasher(self.folders.len(), Default::default()),
            exclude: ignores.exclude().to_vec(),
            entered: ignores.entered().to_vec(),
            outer_rules: ignores.unwalked_rule_stamps(),
            ignores_case: ignores.ignores_case(),
        };
        let same_rules = next.exclude == self.exclude
            && next.entered == self.entered
            && next.ignores_case == self.ignores_case
            && next.outer_rules == self.outer_rules
            && !next.outer_rules.contains(&Stamp::UNKNOWN);
        let git = ignores.git().filter(|git| git.settings().is_usable);
        let index = git.map_or(Stamp::MISSING, |git| git.index_stamp());
        let mut level = vec![(Arc::<str>::from(""), same_rules)];
        while !level.is_empty() {
            let visited: Vec<_> = (level.par_drain(..).with_min_len(64))
                .map(|(path, same_rules)| (self.visit(&path, same_rules, index, ignores), path))
                .collect();
            for ((folder, same_rules), path) in visited {
                level.extend(
                    folder
                        .folders
                        .iter()
                        .map(|child| (child.clone(), same_rules)),
                );
                next.folders.insert(path, folder);
            }
        }
        next
    }

    /// Every file, sorted, with those that a sparse checkout keeps off the disk.
    pub(crate) fn files(&self, ignores: &Ignores) -> Arc<[Arc<str>]> {
        let on_disk = self.folders.values().flat_map(|folder| &folder.files);
        let mut files: Vec<_> = on_disk.chain(ignores.sparse().keys()).cloned().collect();
        files.sort_unstable();
        if !ignores.sparse().is_empty() {
            files.dedup();
            // The walk has not judged those files, nor seen the markers among them.
            let mut barred = FxHashMap::default();
            files.retain(|path| {
                let folder = barred.entry(paths::parent(path).to_owned());
                !*folder.or_insert_with_key(|folder| ignores.bars_folder(folder))
                    && !ignores.bars_entry(path, false)
            });
        }
        files.into()
    }

    /// The repositories inside this one, sorted.
    pub(crate) fn clones(&self) -> Vec<Arc<str>> {
        self.folders_where(|it| it.is_clone)
    }

    /// The workspaces inside this one, sorted, with those that a sparse checkout keeps off the disk.
    pub(crate) fn workspaces(&self, ignores: &Ignores) -> Vec<Arc<str>> {
        let markers = ignores
            .sparse()
            .keys()
            .filter_map(|it| Ignores::marker_in(it));
        let absent = markers
            .filter_map(|it| it.strip_suffix("/.precedent"))
            .filter(|it| !ignores.bars_folder(paths::parent(it)) && !ignores.bars_entry(it, true));
        let mut folders = self.folders_where(|it| it.is_workspace);
        folders.extend(absent.map(Arc::from));
        folders.sort_unstable();
        folders.dedup();
        folders
    }

    fn folders_where(&self, is_wanted: fn(&Folder) -> bool) -> Vec<Arc<str>> {
        let wanted = self.folders.iter().filter(|(_, it)| is_wanted(it));
        let mut paths: Vec<_> = wanted.map(|(path, _)| path.clone()).collect();
        paths.sort_unstable();
        paths
    }

    /// What is wrong with each folder that could not be read, unless git tracks nothing in it.
    pub(crate) fn failures(&self, ignores: &Ignores) -> Vec<String> {
        let matters = |path: &str| ignores.git().is_none() || ignores.is_tracked(path, true);
        let mut failures: Vec<_> = (self.folders.iter())
            .filter_map(|(path, folder)| Some((path, folder.failure.as_ref()?)))
            .filter(|(path, _)| matters(path))
            .map(|(path, cause)| {
                format!("{path}/: {cause}; make it readable, or add it to `exclude`")
            })
            .collect();
        failures.sort_unstable();
        failures
    }

    /// Every folder, the root included, in no order.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Arc<str>> {
        self.folders.keys()
    }

    pub(crate) fn has_folder(&self, path: &str) -> bool {
        self.folders.contains_key(path)
    }

    /// The folder at `path` as it is now, and whether the rules for its children are unchanged.
    fn visit(
        &self,
        path: &str,
        same_rules: bool,
        index: Stamp,
        ignores: &Ignores,
    ) -> (Arc<Folder>, bool) {
        let location = ignores.root().join(path);
        let stamp = Stamp::of(&location);
        let known = self.folders.get(path).filter(|_| same_rules);
        let known = known.filter(|folder| {
            folder
                .rules
                .is_none_or(|old| rules_stamp(&location).matches(old))
        });
        let is_current = |folder: &&Arc<Folder>| {
            folder.failure.is_none()
                && stamp.matches(folder.stamp)
                && folder.index.is_none_or(|old| index.matches(old))
        };
        if let Some(folder) = known.filter(is_current) {
            return (folder.clone(), true);
        }
        let folder = Folder {
            stamp,
            ..read_folder(path, &location, index, ignores)
        };
        let same_rules = known.is_some_and(|known| known.rules == folder.rules);
        (Arc::new(folder), same_rules)
    }
}

fn rules_stamp(folder: &Path) -> Stamp {
    Stamp::of(&folder.join(".gitignore"))
}

fn read_folder(path: &str, location: &Path, index: Stamp, ignores: &Ignores) -> Folder {
    let mut folder = Folder::default();
    let mut entries = entries(location).unwrap_or_else(|error| {
        folder.failure = (error.kind() != io::ErrorKind::NotFound).then(|| error.to_string());
        Vec::new()
    });
    let holds = |marker: &str| entries.iter().any(|(name, _)| name == marker);
    folder.is_workspace = !path.is_empty() && holds(".precedent") && !holds(".git");
    if entries
        .iter()
        .any(|(name, _)| ignores.marks_foreign(path, name))
    {
        let link = Disk::read_file(&location.join(".git"), 4096).unwrap_or_default();
        folder.is_clone = entries.iter().any(|(name, _)| name == ".git")
            && !String::from_utf8_lossy(&link).contains("/worktrees/");
        return folder;
    }
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    folder.rules = entries
        .iter()
        .any(|(name, _)| name == ".gitignore")
        .then(|| rules_stamp(location));
    let rules = ignores.rules_in(path, folder.rules.is_some());
    for (name, kind) in entries {
        let child = paths::child(path, &name);
        let is_folder = kind.is_dir();
        if !(is_folder || kind.is_file()) || ignores.bars_entry(&child, is_folder) {
            continue;
        }
        if ignores.rules_match(&rules, &child, is_folder) {
            let is_tracked = ignores.is_tracked(&child, is_folder);
            folder.index = Some(ignores.failure().map_or(index, |_| Stamp::UNKNOWN));
            if !is_tracked {
                continue;
            }
        }
        let siblings = if is_folder {
            &mut folder.folders
        } else {
            &mut folder.files
        };
        siblings.push(child.into());
    }
    folder
}

/// The names and kinds in a folder, less the names that are not Unicode.
pub(super) fn entries(folder: &Path) -> io::Result<Vec<(String, FileType)>> {
    let mut entries = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        // Only an entry that has just been removed has no kind.
        entries.extend(
            entry
                .file_name()
                .into_string()
                .ok()
                .zip(entry.file_type().ok()),
        );
    }
    Ok(entries)
}

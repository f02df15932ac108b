//! Finds the project's files, reading again only the folders that changed since the last walk.
//!
//! Symlinks are not followed, so a loop costs nothing and no file is listed twice.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ignores::rules_match;
use super::{Disk, Ignores, Stamp, paths};

/// The result of a walk, with what is needed to repeat it cheaply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    folders: FxHashMap<Arc<str>, Arc<Folder>>,
    exclude: Vec<String>,
    outer_rules: Vec<Stamp>,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Folder {
    stamp: Stamp,
    /// The stamp of its `.gitignore`, if it has one.
    rules: Option<Stamp>,
    /// The stamp of git's index, if a rule matched an entry, which then stays only if it is tracked.
    index: Option<Stamp>,
    files: Vec<Arc<str>>,
    folders: Vec<Arc<str>>,
    /// It is another repository, not just another checkout of this one.
    is_clone: bool,
}

impl Listing {
    /// Walks the disk, taking from `self` each folder that is as it was.
    pub(crate) fn refreshed(&self, ignores: &Ignores) -> Self {
        let mut next = Self {
            folders: FxHashMap::with_capacity_and_hasher(self.folders.len(), Default::default()),
            exclude: ignores.exclude().to_vec(),
            outer_rules: ignores
                .outer_rule_files()
                .iter()
                .map(|(file, _)| Stamp::of(file))
                .collect(),
        };
        let same_rules = next.exclude == self.exclude
            && next.outer_rules == self.outer_rules
            && !next.outer_rules.contains(&Stamp::UNKNOWN);
        let index = ignores
            .git()
            .map_or(Stamp::MISSING, |git| git.index_stamp());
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

    /// Every file, sorted.
    pub(crate) fn files(&self) -> Arc<[Arc<str>]> {
        let mut files: Vec<_> = self
            .folders
            .values()
            .flat_map(|folder| &folder.files)
            .cloned()
            .collect();
        files.sort_unstable();
        files.into()
    }

    /// The repositories inside this one, sorted.
    pub(crate) fn clones(&self) -> Vec<Arc<str>> {
        let clones = self.folders.iter().filter(|(_, it)| it.is_clone);
        let mut paths: Vec<_> = clones.map(|(path, _)| path.clone()).collect();
        paths.sort_unstable();
        paths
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
            stamp.matches(folder.stamp) && folder.index.is_none_or(|old| index.matches(old))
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
    let mut entries: Vec<_> = entries(location).collect();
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
        if rules_match(&rules, &child, is_folder) {
            folder.index = Some(index);
            if !ignores.is_tracked(&child, is_folder) {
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

/// The names and kinds in a folder. One that cannot be read is empty.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = (String, std::fs::FileType)> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        Some((
            entry.file_name().into_string().ok()?,
            entry.file_type().ok()?,
        ))
    })
}

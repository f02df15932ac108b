//! Follows what matters where the walk does not go: notes and records that git ignores, and notes
//! outside the workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::files::{Disk, Source, Stamp, paths};
use crate::notes::{KEPT_FOLDERS, NoteSet};

#[derive(Default)]
pub(super) struct UnwalkedNotes {
    /// Every folder that may hold notes or records, listed or not.
    note_folders: BTreeSet<String>,
    stamps: BTreeMap<PathBuf, Stamp>,
    folders: BTreeSet<PathBuf>,
}

impl UnwalkedNotes {
    /// Looks where `notes` are from now on. True if that is somewhere else than before.
    pub(crate) fn follow(&mut self, notes: &NoteSet) -> bool {
        let homes = notes
            .layout()
            .homes()
            .iter()
            .map(|home| home.folder.as_str());

        let note_folders: BTreeSet<_> = homes
            .chain(KEPT_FOLDERS.iter().copied())
            .chain([".precedent"])
            .collect();
        let is_same = note_folders.iter().eq(&self.note_folders);
        self.note_folders = note_folders.into_iter().map(str::to_owned).collect();

        !is_same
    }

    /// Looks again. True if any file may have changed.
    pub(crate) fn scan(&mut self, disk: &Disk) -> bool {
        let root = disk.root();
        let (mut stamps, mut folders) = (BTreeMap::new(), BTreeSet::new());
        for top in self.note_folders.iter().filter(|top| !top.is_empty()) {
            // Only a folder that the user named is absolute.
            let named = Path::new(top).is_absolute().then(|| PathBuf::from(top));
            let Some(location) = named.or_else(|| paths::safe_join(root, top).ok()) else {
                continue;
            };
            // Its creation shows in the nearest folder above it.
            folders.extend(
                location
                    .ancestors()
                    .find(|above| above.is_dir())
                    .map(Path::to_owned),
            );
            let mut walk = ignore::WalkBuilder::new(location);
            walk.standard_filters(false).filter_entry(|entry| {
                entry.file_name() != ".git" && entry.file_name() != "node_modules"
            });
            for entry in walk.build().flatten() {
                if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                    folders.insert(entry.into_path());
                } else if !paths::relative(root, entry.path())
                    .is_some_and(|path| disk.contains(&path))
                {
                    stamps.insert(entry.path().to_owned(), Stamp::of(entry.path()));
                }
            }
        }
        let is_same =
            stamps == self.stamps && stamps.values().all(|stamp| *stamp != Stamp::UNKNOWN);
        (self.stamps, self.folders) = (stamps, folders);
        !is_same
    }

    /// The folders to watch.
    pub(crate) fn folders(&self) -> &BTreeSet<PathBuf> {
        &self.folders
    }
}

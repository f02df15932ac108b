//! The pages that exist, and where new ones go.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::paths;
use crate::graph::Symbol;
use crate::notes::{Format, Note};
use crate::workspace::Snapshot;

const FOLDER: &str = "docs/okf";
const BUDDHI_FOLDER: &str = ".buddhi/docs";

pub(super) fn pages(snapshot: &Snapshot) -> impl Iterator<Item = &Arc<Note>> {
    let notes = snapshot.notes();
    notes
        .iter()
        .filter(|note| note.format == Format::Okf && notes.governs(note))
}

/// The path of each symbol's page, by the symbol's address.
pub(super) fn documented(snapshot: &Snapshot) -> FxHashMap<String, &str> {
    let mut found = FxHashMap::default();
    for note in pages(snapshot) {
        for anchor in snapshot.governance().anchors.of_note(note) {
            found.extend(
                anchor
                    .governed()
                    .iter()
                    .map(|target| (target.address(), note.path.as_str())),
            );
        }
    }
    found
}

/// Hands out paths for new pages, which mirror the source tree.
pub(super) struct Places {
    folder: &'static str,
    /// In lower case, since some file systems ignore case.
    taken: FxHashSet<String>,
}

impl Places {
    pub(crate) fn new(snapshot: &Snapshot) -> Self {
        let uses_buddhi = pages(snapshot).any(|note| paths::is_under(&note.path, BUDDHI_FOLDER));
        let folder = if uses_buddhi { BUDDHI_FOLDER } else { FOLDER };
        Self {
            folder,
            taken: snapshot
                .source()
                .list_folder(folder)
                .iter()
                .map(|path| path.to_lowercase())
                .collect(),
        }
    }

    pub(crate) fn take(&mut self, symbol: Symbol<'_>) -> String {
        let stem = symbol
            .path
            .rsplit_once('.')
            .map_or(symbol.path, |(stem, _)| stem);
        let mut name = symbol
            .qualified_name()
            .replace(|it: char| !it.is_alphanumeric() && !"_.-".contains(it), "_");
        loop {
            let path = format!("{}/{stem}/{name}.md", self.folder);
            // In OKF, these two files are a folder's index and its history.
            if !matches!(name.to_lowercase().as_str(), "index" | "log")
                && self.taken.insert(path.to_lowercase())
            {
                return path;
            }
            name.push('_');
        }
    }
}

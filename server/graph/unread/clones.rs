//! Looks for a name in a repository that lies inside this one, without indexing it.

use std::path::Path;

use super::{Names, can_call, first_use};
use crate::files::{Disk, SOURCE_LIMIT};

/// A clone with more source files than this is not searched, and so may use any name.
const MOST_FILES: usize = 2_000;

pub(super) fn may_use(clone: &Path, names: &Names) -> bool {
    let mut languages: Vec<_> = names.values().flatten().copied().collect();
    languages.sort_unstable();
    languages.dedup();
    let files = ignore::Walk::new(clone).flatten().filter_map(|entry| {
        let path = entry.path().to_string_lossy().into_owned();
        languages
            .iter()
            .any(|&it| can_call(&path, it))
            .then_some(path)
    });
    files.enumerate().any(|(count, path)| {
        let bytes = Disk::read_file(Path::new(&path), SOURCE_LIMIT).unwrap_or_default();
        count >= MOST_FILES || first_use(&path, &String::from_utf8_lossy(&bytes), names).is_some()
    })
}

//! The files of a folder on disk, as a [`Source`].

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::source::is_listed;
use super::{Git, Ignores, Listing, ReadError, Source, listing, paths};

/// A folder on disk. It is walked at most once, and only when the list of files is asked for.
pub struct Disk {
    ignores: Ignores,
    files: OnceLock<Arc<[Arc<str>]>>,
    clones: Vec<Arc<str>>,
}

impl Disk {
    /// The folder at `root` under git's ignore rules.
    pub fn new(root: &Path) -> Self {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        Self::unlisted(Ignores::new(&root, Git::discover(&root).map(Arc::new), &[]))
    }

    /// The folder that `ignores` was made for, yet to be walked.
    pub fn unlisted(ignores: Ignores) -> Self {
        Self {
            ignores,
            files: OnceLock::new(),
            clones: Vec::new(),
        }
    }

    /// The folder that `ignores` was made for, as `listing` found it.
    pub(crate) fn listed(ignores: Ignores, listing: &Listing) -> Self {
        Self {
            ignores,
            files: listing.files().into(),
            clones: listing.clones(),
        }
    }

    pub fn root(&self) -> &Path {
        self.ignores.root()
    }

    pub fn ignores(&self) -> &Ignores {
        &self.ignores
    }

    /// Whether a file at `path` is, or would be, left out of the list.
    pub fn hides(&self, path: &str) -> bool {
        self.ignores.hides(path)
    }

    /// Reads a regular file of at most `limit` bytes from a location already known to be safe.
    pub fn read_file(location: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
        let metadata = location.symlink_metadata()?;
        if !metadata.is_file() {
            return Err(ReadError::Io("not a regular file".to_owned()));
        }
        if metadata.len() > limit {
            return Err(ReadError::TooLarge { limit });
        }
        Ok(fs::read(location)?)
    }
}

impl Source for Disk {
    fn nested_clones(&self) -> Vec<(Arc<str>, PathBuf)> {
        let located = |path: &Arc<str>| (path.clone(), self.root().join(&**path));
        self.clones.iter().map(located).collect()
    }

    fn list(&self) -> Arc<[Arc<str>]> {
        self.files
            .get_or_init(|| Listing::default().refreshed(&self.ignores).files())
            .clone()
    }

    fn list_folder(&self, folder: &str) -> Vec<Arc<str>> {
        let Ok(location) = paths::safe_join(self.root(), folder) else {
            return Vec::new();
        };
        let mut files: Vec<Arc<str>> = Vec::new();
        let mut pending = vec![(paths::normalize(folder).unwrap_or_default(), location)];
        while let Some((folder, location)) = pending.pop() {
            for (name, kind) in listing::entries(&location) {
                let path = paths::child(&folder, &name);
                if !kind.is_dir() {
                    files.push(path.into());
                } else if name != ".git" && name != "node_modules" {
                    pending.push((path, location.join(name)));
                }
            }
        }
        files.retain(|path| !self.ignores.excludes(path));
        files.sort_unstable();
        files
    }

    fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        let real = paths::safe_join(self.root(), path)?;
        // A link named like a note must not open a secret such as `.env`.
        let disguised = real.extension() != Path::new(path).extension();
        if disguised && paths::relative(self.root(), &real).is_none_or(|target| self.hides(&target))
        {
            return Err(ReadError::Outside);
        }
        Self::read_file(&real, limit)
    }

    fn contains(&self, path: &str) -> bool {
        if let Some(files) = self.files.get() {
            return is_listed(files, path);
        }
        let is_plain_file =
            |real: std::path::PathBuf| real == self.root().join(path) && real.is_file();
        paths::safe_join(self.root(), path).is_ok_and(is_plain_file) && !self.hides(path)
    }
}

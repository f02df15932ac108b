//! The files of a work tree, as a [`Source`].
//!
//! Every clone of one commit reads alike: what a sparse checkout leaves out comes from git, and a
//! file in Git LFS is its pointer.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::source::is_listed;
use super::{Git, Ignores, Listing, ReadError, SOURCE_LIMIT, Source, Stamp, listing, paths};

/// A folder on disk. It is walked at most once, and only when the list of files is asked for.
pub struct Disk {
    ignores: Ignores,
    /// A walk reads only the folders that have changed since this.
    earlier: Arc<Listing>,
    files: OnceLock<Arc<[Arc<str>]>>,
    clones: Vec<Arc<str>>,
    workspaces: Vec<Arc<str>>,
}

impl Disk {
    /// The folder at `root` under git's ignore rules.
    pub fn new(root: &Path) -> Self {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        Self::unlisted(Ignores::new(&root, Git::discover(&root).map(Arc::new), &[]))
    }

    /// The folder that `ignores` was made for, yet to be walked.
    pub(crate) fn unlisted(ignores: Ignores) -> Self {
        Self {
            ignores,
            earlier: Arc::default(),
            files: OnceLock::new(),
            clones: Vec::new(),
            workspaces: Vec::new(),
        }
    }

    /// The folder that `ignores` was made for, as `listing` found it.
    pub(crate) fn listed(ignores: Ignores, listing: &Arc<Listing>) -> Self {
        Self {
            earlier: listing.clone(),
            files: listing.files(&ignores).into(),
            workspaces: listing.workspaces(&ignores),
            ignores,
            clones: listing.clones(),
        }
    }

    /// The same folder as it is now, with nothing excluded.
    pub(crate) fn again(&self) -> Self {
        Self {
            earlier: self.earlier.clone(),
            ..Self::new(self.root())
        }
    }

    pub(crate) fn root(&self) -> &Path {
        self.ignores.root()
    }

    pub(crate) fn ignores(&self) -> &Ignores {
        &self.ignores
    }

    /// Whether a file at `path` is, or would be, left out of the list.
    pub(crate) fn hides(&self, path: &str) -> bool {
        self.ignores.hides(path)
    }

    /// Why git could not say which files there are.
    pub(crate) fn git_problem(&self) -> Option<&str> {
        self.ignores.git()?.problem().or(self.ignores.failure())
    }

    /// Whether the file at `path` is in git, and kept off the disk by a sparse checkout.
    pub(crate) fn is_sparse(&self, path: &str) -> bool {
        self.ignores.sparse().contains_key(path) && !self.root().join(path).exists()
    }

    /// Changes whenever the listed file at `path` does.
    pub(crate) fn stamp(&self, path: &str) -> Stamp {
        match (
            Stamp::of(&self.root().join(path)),
            self.ignores.sparse().get(path),
        ) {
            (Stamp::MISSING, Some(blob)) => Stamp::of_id(blob.as_str()),
            (stamp, _) => stamp,
        }
    }

    /// Reads a file that the walk listed, which needs no check of where its path leads.
    pub(crate) fn read_listed(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        self.read_at(path, &self.root().join(path), limit)
    }

    /// The first bytes of a listed file.
    pub(crate) fn read_start(&self, path: &str, length: u64) -> Result<Vec<u8>, ReadError> {
        let file: Box<dyn Read> = match fs::File::open(self.root().join(path)) {
            Ok(file) => Box::new(file),
            Err(_) => Box::new(Cursor::new(self.read_listed(path, SOURCE_LIMIT)?)),
        };
        let mut start = Vec::new();
        file.take(length).read_to_end(&mut start)?;
        Ok(start)
    }

    fn read_at(&self, path: &str, location: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
        if let Some(git) = self.ignores.git()
            && let Some(pointer) = git.lfs_pointer(path, location)?
        {
            return Ok(pointer);
        }
        match Self::read_file(location, limit) {
            Err(ReadError::NotFound) => self.ignores.read_sparse(path, limit),
            outcome => outcome,
        }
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
    fn nested_workspaces(&self) -> &[Arc<str>] {
        &self.workspaces
    }

    fn nested_clones(&self) -> Vec<(Arc<str>, PathBuf)> {
        let located = |path: &Arc<str>| (path.clone(), self.root().join(&**path));
        self.clones.iter().map(located).collect()
    }

    fn list(&self) -> Arc<[Arc<str>]> {
        self.files
            .get_or_init(|| self.earlier.refreshed(&self.ignores).files(&self.ignores))
            .clone()
    }

    fn list_folder(&self, folder: &str) -> Vec<Arc<str>> {
        let Ok(location) = paths::safe_join(self.root(), folder) else {
            return Vec::new();
        };
        let top = paths::normalize(folder).unwrap_or_default();
        let mut files: Vec<_> = self.ignores.sparse_within(&top).cloned().collect();
        files.retain(|path| **path != top);
        let mut pending = vec![(top, location)];
        while let Some((folder, location)) = pending.pop() {
            // The walk of the whole workspace reports a folder that cannot be read.
            for (name, kind) in listing::entries(&location).unwrap_or_default() {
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
        files.dedup();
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
        self.read_at(&paths::normalize(path).unwrap_or_default(), &real, limit)
    }

    fn contains(&self, path: &str) -> bool {
        if let Some(files) = self.files.get() {
            return is_listed(files, path);
        }
        let is_plain_file =
            |real: std::path::PathBuf| real == self.root().join(path) && real.is_file();
        let exists = paths::safe_join(self.root(), path).is_ok_and(is_plain_file);
        (exists || self.is_sparse(path)) && !self.hides(path)
    }
}

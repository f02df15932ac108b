//! A [`Source`] with some files replaced: open buffers, an edit that is only proposed, or what
//! differs in a commit or in git's staging area.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::{ReadError, Source, paths};

/// New text by path; `None` deletes the file.
pub(crate) type Edits = BTreeMap<Arc<str>, Option<Arc<str>>>;

type Reader = Box<dyn Fn(&str, u64) -> Result<Vec<u8>, ReadError> + Send + Sync>;

pub(crate) struct Overlay {
    base: Arc<dyn Source>,
    /// The replaced paths, and whether each exists.
    replaced: BTreeMap<Arc<str>, bool>,
    read: Reader,
    files: OnceLock<Arc<[Arc<str>]>>,
}

impl Overlay {
    pub(crate) fn new(base: Arc<dyn Source>, edits: Edits) -> Self {
        let replaced = edits
            .iter()
            .map(|(path, text)| (path.clone(), text.is_some()))
            .collect();
        let read = move |path: &str, limit| match edits.get(path).and_then(Option::as_ref) {
            Some(text) if text.len() as u64 > limit => Err(ReadError::TooLarge { limit }),
            text => Ok(text.ok_or(ReadError::NotFound)?.as_bytes().to_vec()),
        };
        Self::reading(base, replaced, read)
    }

    /// `base`, except that each `replaced` path comes from `read` if true and is gone if false.
    pub(crate) fn reading(
        base: Arc<dyn Source>,
        replaced: BTreeMap<Arc<str>, bool>,
        read: impl Fn(&str, u64) -> Result<Vec<u8>, ReadError> + Send + Sync + 'static,
    ) -> Self {
        Self {
            base,
            replaced,
            read: Box::new(read),
            files: OnceLock::new(),
        }
    }

    /// `files` of `folder`, with what the overlay adds and without what it deletes.
    fn apply(&self, mut files: Vec<Arc<str>>, folder: &str) -> Vec<Arc<str>> {
        files.retain(|path| !self.replaced.contains_key(path));
        let written = self
            .replaced
            .iter()
            .filter(|&(path, &exists)| exists && paths::is_under(path, folder));
        files.extend(written.map(|(path, _)| path.clone()));
        files.sort();
        files
    }
}

impl Source for Overlay {
    fn nested_workspaces(&self) -> &[Arc<str>] {
        self.base.nested_workspaces()
    }

    fn nested_clones(&self) -> Vec<(Arc<str>, std::path::PathBuf)> {
        self.base.nested_clones()
    }

    fn list(&self) -> Arc<[Arc<str>]> {
        let list = || {
            let files = self.base.list();
            let same = self
                .replaced
                .iter()
                .all(|(path, &exists)| exists == self.base.contains(path));
            if same {
                files
            } else {
                self.apply(files.to_vec(), "").into()
            }
        };
        self.files.get_or_init(list).clone()
    }

    fn list_folder(&self, folder: &str) -> Vec<Arc<str>> {
        self.apply(self.base.list_folder(folder), folder.trim_end_matches('/'))
    }

    fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        match self.replaced.get(path) {
            None => self.base.bytes(path, limit),
            Some(false) => Err(ReadError::NotFound),
            Some(true) => (self.read)(path, limit),
        }
    }

    fn contains(&self, path: &str) -> bool {
        self.replaced
            .get(path)
            .copied()
            .unwrap_or_else(|| self.base.contains(path))
    }
}

//! Git's index: which files are tracked, what is staged, and what a sparse checkout leaves out.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::{BlobId, Git, Gitlinks, ObjectId, fields};
use crate::files::Stamp;

/// The blob of each path.
pub(crate) type Blobs = BTreeMap<Arc<str>, BlobId>;

struct Entry {
    path: Arc<str>,
    blob: BlobId,
    /// Starts with 100 for a regular file, and with 160 for a submodule.
    mode: u32,
    is_conflicted: bool,
    skips_work_tree: bool,
}

impl Git {
    /// Changes whenever the index does.
    pub(crate) fn index_stamp(&self) -> Stamp {
        Stamp::of(&self.named_index().unwrap_or_else(|| self.dir.join("index")))
    }

    /// The paths in the index, sorted.
    pub(crate) fn tracked_files(&self) -> Result<Vec<String>> {
        let rows = self.run(["ls-files", "--deduplicate", "-z"])?;
        Ok(fields(&rows).map(String::from).collect())
    }

    /// The regular files that the next commit would hold. A merge with conflicts has no next commit.
    pub(crate) fn staged_files(&self) -> Result<Blobs> {
        let entries = self.entries(&[])?;
        if let Some(Entry { path, .. }) = entries.iter().find(|entry| entry.is_conflicted) {
            bail!(
                "{path}: has a merge conflict; resolve it and `git add` it, or leave out --staged"
            );
        }
        Ok(blobs(entries))
    }

    pub(super) fn staged_gitlinks(&self, pathspecs: &[String]) -> Result<Gitlinks> {
        let entries = self.entries(pathspecs)?.into_iter();
        let gitlinks = entries.filter(|entry| entry.mode / 1000 == 160);
        Ok(gitlinks.map(|entry| (entry.path, entry.blob)).collect())
    }

    /// The regular files that a sparse checkout keeps off the disk.
    pub(crate) fn sparse_files(&self) -> Result<Arc<Blobs>> {
        if !self.settings().is_sparse {
            return Ok(Arc::default());
        }
        let (stamp, mut known) = (self.index_stamp(), self.sparse.lock());
        if !stamp.matches(known.0) {
            let mut entries = self.entries(&[])?;
            entries.retain(|entry| entry.skips_work_tree);
            *known = (stamp, Arc::new(blobs(entries)));
        }
        Ok(known.1.clone())
    }

    /// The index that `GIT_INDEX_FILE` names, as git does in a commit hook. One in the git folder of
    /// another repository, worktree or submodule is not ours.
    pub(super) fn named_index(&self) -> Option<PathBuf> {
        let index = self.top.join(env::var_os("GIT_INDEX_FILE")?);
        let folder = dunce::canonicalize(index.parent()?).ok()?;
        let is_foreign = !folder.is_dir() || folder.join("HEAD").exists();
        (folder == self.dir || !is_foreign).then_some(index)
    }

    fn entries(&self, pathspecs: &[String]) -> Result<Vec<Entry>> {
        // Each row is `TAG MODE ID STAGE`, a tab and the path.
        let parse = |row: &str| {
            let (details, path) = row.split_once('\t')?;
            let mut details = details.split(' ');
            Some(Entry {
                path: path.into(),
                skips_work_tree: details.next()? == "S",
                mode: details.next()?.parse().ok()?,
                blob: ObjectId::parse(details.next()?)?,
                is_conflicted: details.next()? != "0",
            })
        };
        let options = ["ls-files", "--stage", "-t", "-z", "--"].into_iter();
        fields(&self.run(options.chain(pathspecs.iter().map(String::as_str)))?)
            .map(|row| parse(&row).with_context(|| format!("git listed `{row}` in its index")))
            .collect()
    }
}

fn blobs(entries: Vec<Entry>) -> Blobs {
    let files = entries.into_iter().filter(|entry| entry.mode / 1000 == 100);
    files.map(|entry| (entry.path, entry.blob)).collect()
}

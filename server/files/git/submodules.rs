//! Other repositories that hold notes: submodules, and checkouts that this one does not record.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Blobs, Change, CommitId, Git, ObjectId, Side, fields};
use crate::files::{Stamp, paths};

/// The commit of each submodule, by its path.
pub(crate) type Gitlinks = BTreeMap<Arc<str>, CommitId>;

#[derive(Default)]
pub(super) struct Checkouts {
    opened: Mutex<FxHashMap<String, Arc<Git>>>,
    /// By the folders that were asked about, with the stamp of the index.
    gitlinks: Mutex<FxHashMap<Vec<String>, StampedGitlinks>>,
}

type StampedGitlinks = (Stamp, Arc<Gitlinks>);

/// Another repository's work tree.
#[derive(Clone)]
pub(crate) struct OtherCheckout {
    /// From the workspace root, or absolute if it is outside.
    pub folder: String,
    pub git: Arc<Git>,
}

impl Git {
    /// The repository inside the workspace that is, or holds, `path`.
    pub(super) fn nested_checkout(&self, path: &str) -> Option<OtherCheckout> {
        let path = paths::normalize(path)?;
        let mut folders = std::iter::once(&*path).chain(paths::folders_above(&path));
        let folder =
            folders.find(|it| !it.is_empty() && self.root.join(it).join(".git").exists())?;
        self.open_checkout(folder, &paths::safe_join(&self.root, folder).ok()?)
    }

    /// The other repository that holds a note, which may lie outside the workspace.
    pub(crate) fn checkout_of_note(&self, path: &str) -> Option<OtherCheckout> {
        if !Path::new(path).is_absolute() {
            return self.nested_checkout(path);
        }
        let folder = paths::folders_above(path).find(|it| Path::new(it).join(".git").exists())?;
        self.open_checkout(folder, Path::new(folder))
    }

    fn open_checkout(&self, folder: &str, location: &Path) -> Option<OtherCheckout> {
        let mut opened = self.checkouts.opened.lock();
        if !opened.contains_key(folder) {
            opened.insert(folder.to_owned(), Arc::new(Self::discover(location)?));
        }
        Some(OtherCheckout {
            folder: folder.to_owned(),
            git: opened[folder].clone(),
        })
    }

    /// The submodules in the index that lie in one of `folders`, or are checked out around one.
    pub(crate) fn submodules_at(&self, folders: &[String]) -> Result<Arc<Gitlinks>> {
        let declares_any = self.top.join(".gitmodules").exists();
        let pathspec = |folder: &String| match self.nested_checkout(folder) {
            Some(checkout) => Some(checkout.folder),
            None => paths::normalize(folder).filter(|it| declares_any && !it.is_empty()),
        };
        let pathspecs: Vec<_> = folders.iter().filter_map(pathspec).collect();
        if pathspecs.is_empty() {
            return Ok(Arc::default());
        }
        let (stamp, mut known) = (self.index_stamp(), self.checkouts.gitlinks.lock());
        let (known_stamp, gitlinks) = known.entry(pathspecs.clone()).or_default();
        if !stamp.matches(*known_stamp) {
            (*known_stamp, *gitlinks) = (stamp, Arc::new(self.staged_gitlinks(&pathspecs)?));
        }
        Ok(gitlinks.clone())
    }

    /// What keeps a submodule from having the notes of the commit that the index records for it.
    pub(crate) fn submodule_problem(&self, folder: &str, recorded: &CommitId) -> Option<String> {
        let Some(OtherCheckout { git, .. }) = self.submodule(folder) else {
            return Some("is missing or empty".to_owned());
        };
        if let Some(problem) = git.problem() {
            return Some(format!("cannot be read: {problem}"));
        }
        let head = git.head().filter(|head| head != recorded)?;
        let is_ancestor = [
            "merge-base",
            "--is-ancestor",
            head.as_str(),
            recorded.as_str(),
        ];
        // Status 1 means that it is ahead or aside: an update that is not staged yet.
        let is_update = git
            .output(is_ancestor, &[])
            .is_ok_and(|it| it.status.code() == Some(1));
        (!is_update).then(|| "is behind the commit that this repository records".to_owned())
    }

    /// The files of the submodule at `folder` that differ between `from` and `to`.
    pub(crate) fn submodule_changes(
        &self,
        folder: &str,
        from: Option<&CommitId>,
        to: &Side,
    ) -> Result<Vec<Change>> {
        let Some(checkout) = self.submodule(folder) else {
            return Ok(Vec::new());
        };
        let gitlink = |commit: &CommitId| self.gitlink_at(commit, folder);
        let old = from.map(gitlink).transpose()?.flatten();
        let new = match to {
            Side::WorkTree => Some(Side::WorkTree),
            Side::Commit(commit) => gitlink(commit)?.map(Side::Commit),
            Side::Staged => {
                let staged = self.submodules_at(&[folder.to_owned()])?;
                staged.get(folder).cloned().map(Side::Commit)
            }
        };
        let changes = || match (&old, new) {
            (Some(old), Some(Side::Commit(new))) if *old == new => Ok(Vec::new()),
            (_, Some(new)) => checkout.git.changes(old.as_ref(), &new),
            (Some(old), None) => {
                let files = checkout.git.files_under(old, "")?.into_keys();
                Ok(files
                    .map(|path| Change {
                        old: Some(path),
                        new: None,
                    })
                    .collect())
            }
            (None, None) => Ok(Vec::new()),
        };
        let changes = changes().with_context(|| checkout.lacks_history())?;
        let outer = |path: Arc<str>| Arc::from(paths::child(folder, &path));
        let change = |it: Change| Change {
            old: it.old.map(outer),
            new: it.new.map(outer),
        };
        Ok(changes.into_iter().map(change).collect())
    }

    /// The files that one commit of the submodule at `folder` has, by their paths in the workspace.
    pub(crate) fn submodule_files(&self, folder: &str, commit: &CommitId) -> Result<Blobs> {
        let Some(checkout) = self.submodule(folder) else {
            return Ok(Blobs::new());
        };
        let files = checkout
            .git
            .files_under(commit, "")
            .with_context(|| checkout.lacks_history())?;
        let outer = |(path, blob): (Arc<str>, _)| (paths::child(folder, &path).into(), blob);
        Ok(files.into_iter().map(outer).collect())
    }

    /// The submodules that `commit` removed, each with the commit that it was at.
    pub(crate) fn removed_gitlinks(
        &self,
        parent: &CommitId,
        commit: &CommitId,
    ) -> Result<Gitlinks> {
        let options = "diff-tree -r -z --raw --relative --no-renames --diff-filter=D --ignore-submodules=none";
        let output = self.run(options.split(' ').chain([parent.as_str(), commit.as_str()]))?;
        let rows: Vec<_> = fields(&output).collect();
        let gitlink = |[row, path]: &[std::borrow::Cow<'_, str>; 2]| {
            let id = row.strip_prefix(":160000 ")?.split(' ').nth(1)?;
            Some((Arc::from(&**path), ObjectId::parse(id)?))
        };
        Ok(rows.as_chunks().0.iter().filter_map(gitlink).collect())
    }

    fn submodule(&self, folder: &str) -> Option<OtherCheckout> {
        self.nested_checkout(folder)
            .filter(|it| it.folder == folder)
    }
}

impl OtherCheckout {
    /// The path in this checkout of one in the workspace.
    pub(crate) fn inner<'a>(&self, path: &'a str) -> &'a str {
        let rest = path.strip_prefix(&self.folder);
        rest.unwrap_or(path).trim_start_matches('/')
    }

    pub(crate) fn lacks_history(&self) -> String {
        let option = if self.git.is_shallow() {
            " --unshallow"
        } else {
            ""
        };
        let folder = &self.folder;
        format!(
            "{folder} lacks an earlier version of its notes; run `git -C {folder} fetch{option}`"
        )
    }
}

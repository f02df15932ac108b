//! What all snapshots of one workspace share: its place, its cache and its progress.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;

use super::memo::Memos;
use crate::files::{Disk, Git};
use crate::store::Store;
use crate::syntax::EXTRACTOR_VERSION;

const ROOT_MARKERS: [&str; 2] = [".precedent", ".git"];

/// The canonical root of the workspace that holds `start`: the nearest folder with `.precedent` or
/// `.git`. Failing both, the nearest with notes in a default folder, or else `start` itself.
pub(crate) fn find_root(start: &Path) -> Result<PathBuf> {
    let start =
        dunce::canonicalize(start).with_context(|| format!("cannot open {}", start.display()))?;
    let folder = if start.is_file() {
        start.parent().unwrap_or(&start)
    } else {
        &start
    };
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let nearest = |markers: &[&str]| {
        folder
            .ancestors()
            .find(|above| markers.iter().any(|marker| above.join(marker).exists()))
    };
    let root = nearest(&ROOT_MARKERS)
        .or_else(|| nearest(&["docs/decisions", "docs/notes", "docs/adr", "doc/adr"]));
    Ok(root.unwrap_or(folder).to_owned())
}

/// The workspaces of the same repository that hold the one at `root`, the nearest first. Their rules
/// may hold in it too.
pub(crate) fn enclosing_roots(root: &Path) -> Vec<PathBuf> {
    let outer = |inner: &PathBuf| {
        let above = inner.parent().filter(|_| !inner.join(".git").exists())?;
        let root = above.ancestors().find(|it| is_marked_root(it))?;
        Some(root.to_owned())
    };
    std::iter::successors(outer(&root.to_owned()), outer).collect()
}

/// Whether `folder` is surely a project, as opposed to a root that [`find_root`] fell back on.
pub(crate) fn is_marked_root(folder: &Path) -> bool {
    ROOT_MARKERS
        .iter()
        .any(|marker| folder.join(marker).exists())
}

/// How many of the files being read have been. Equal when nothing is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Progress {
    pub done: usize,
    pub total: usize,
}

pub(super) struct WorkspaceContext {
    pub root: PathBuf,
    /// The folder that the user started from.
    pub start: PathBuf,

    /// The disk as it was last scanned.
    pub disk: Mutex<Arc<Disk>>,
    /// What is wrong with the folders that the last scan could not read.
    pub unread_folders: Mutex<Vec<String>>,
    pub store: Arc<Store>,
    pub shared: Memos,
    /// Files that changed on disk between the scan and the loading of their facts.
    pub changed_since_scan: Mutex<Vec<Arc<str>>>,
    pub files_read: AtomicUsize,
    pub files_to_read: AtomicUsize,
    pub is_closing: AtomicBool,
}

impl WorkspaceContext {
    pub(crate) fn open(start: &Path) -> Result<Arc<Self>> {
        let root = find_root(start)?;
        let git = Git::discover(&root);
        // Worktrees share one cache, so a new one finds most of its files there.
        let store = Store::open(
            git.as_ref().map_or(&root, |git| git.common_dir()),
            EXTRACTOR_VERSION,
        );
        Ok(Arc::new(Self {
            start: dunce::canonicalize(start)?,
            disk: Mutex::new(Arc::new(Disk::new(&root))),
            unread_folders: Mutex::default(),
            root,
            store: Arc::new(store),
            shared: Memos::default(),
            changed_since_scan: Mutex::default(),
            files_read: AtomicUsize::new(0),
            files_to_read: AtomicUsize::new(0),
            is_closing: AtomicBool::new(false),
        }))
    }

    /// Runs `work`, and tells `report` ten times a second how far the reading of files has come.
    pub(crate) fn reporting<T>(
        &self,
        report: Option<&(dyn Fn(Progress) + Sync)>,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(report) = report else { return work() };
        thread::scope(|scope| {
            let (_working, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                while finished.recv_timeout(Duration::from_millis(100))
                    == Err(mpsc::RecvTimeoutError::Timeout)
                {
                    report(self.progress());
                }
            });
            work()
        })
    }

    pub(crate) fn progress(&self) -> Progress {
        let total = self.files_to_read.load(Relaxed);
        Progress {
            done: self.files_read.load(Relaxed).min(total),
            total,
        }
    }
}

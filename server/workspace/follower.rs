//! Joins the watcher to the scanner, and turns what they find into updates for a live workspace.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::context::WorkspaceContext;
use super::extractor::Version;
use super::scanner::{Reading, Scanner};
use super::snapshot::Snapshot;
use super::unwalked_notes::UnwalkedNotes;
use super::watcher::{Touched, Watcher};
use crate::files::{Source, Stamp, paths};
use crate::revision::Checkout;

/// Reading more files than this is worth showing.
const MANY: usize = 100;

/// A new state of the disk.
pub(super) struct Update {
    pub checkout: Checkout,
    /// Every path that may have changed.
    pub versions: BTreeMap<Arc<str>, Version>,
    /// Notes have changed where the walk does not go.
    pub reloads_notes: bool,
}

/// Where updates go.
pub(super) trait UpdateSink: Sync {
    /// Returns the snapshot that has the update.
    fn publish(&self, update: Update) -> Arc<Snapshot>;
    /// Tells that more files have been read.
    fn report(&self);
}

enum Watching {
    /// Setting up watches is put off until the first answer is out.
    NotYet(Box<dyn Fn() + Send>),
    Yes(Box<Watcher>),
    /// The system refused, as it does at its limit of watches.
    No,
}

pub(super) struct Follower {
    context: Arc<WorkspaceContext>,
    scanner: Scanner,
    unwalked_notes: UnwalkedNotes,
    watching: Watching,
    git_index: Stamp,
    /// The watcher's list is not enough for the next update.
    must_scan: bool,
    /// Changed paths that no snapshot has yet, which only a panic leaves behind.
    unpublished: Vec<Arc<str>>,
    is_indexed: bool,
    scan_time: Duration,
}

impl Follower {
    /// Lists the files and makes the first snapshot, in which most may still be pending.
    pub(crate) fn start(
        context: Arc<WorkspaceContext>,
        wake: impl Fn() + Send + 'static,
    ) -> (Self, Snapshot) {
        let mut scanner = Scanner::restore(context.clone(), true);
        scanner.scan();
        scanner.read_pending(Reading::Defer);
        let snapshot = Snapshot::first(context.clone(), &scanner);
        let mut follower = Self {
            context,
            scanner,
            unwalked_notes: UnwalkedNotes::default(),
            watching: Watching::NotYet(Box::new(wake)),
            git_index: Stamp::UNKNOWN,
            must_scan: true,
            unpublished: Vec::new(),
            is_indexed: snapshot.source_graph().is_complete(),
            scan_time: Duration::ZERO,
        };
        follower.unwalked_notes.follow(snapshot.notes());
        follower.has_git_index_changed();
        (follower, snapshot)
    }

    /// Sets up the watcher, unless that has been tried.
    pub(crate) fn start_watching(&mut self) {
        self.must_scan |= matches!(self.watching, Watching::NotYet(_));
        self.watching = match mem::replace(&mut self.watching, Watching::No) {
            Watching::NotYet(wake) => match Watcher::new(wake) {
                Ok(watcher) => Watching::Yes(Box::new(watcher)),
                Err(error) => self.give_up(&error),
            },
            other => other,
        };
    }

    /// How often to scan, where there is no watcher to say when.
    pub(crate) fn poll_interval(&self) -> Option<Duration> {
        matches!(self.watching, Watching::No)
            .then(|| (self.scan_time * 100).max(Duration::from_secs(1)))
    }

    pub(crate) fn save(&mut self) {
        self.scanner.save();
    }

    /// Reads the files that the first snapshot left pending.
    pub(crate) fn index(&mut self, sink: &impl UpdateSink) {
        if !self.is_indexed {
            let read = self.read_pending(Some(sink));
            sink.publish(self.update(read, false));
            self.is_indexed = true;
        }
    }

    /// Publishes whatever has changed since `latest`; if `exactly`, up to this very moment.
    pub(crate) fn catch_up(
        &mut self,
        mut latest: Arc<Snapshot>,
        exactly: bool,
        sink: &impl UpdateSink,
    ) {
        self.index(sink);
        let had_stale_facts = self.drop_changed_since_scan(sink);
        // Stays set if anything below panics.
        let must_scan = mem::replace(&mut self.must_scan, true) || had_stale_facts;
        let mut touched = self.touched(exactly).filter(|_| !must_scan);
        let mut has_work = touched
            .as_ref()
            .is_none_or(|touched| !touched.paths.is_empty());
        while has_work {
            let (mut changed, reloads_notes) = self.scan(touched.take());
            changed.extend(self.read_pending((changed.len() > MANY).then_some(sink)));
            self.unpublished.append(&mut changed);
            let mut update = self.update(self.unpublished.clone(), reloads_notes);
            let has_same_git = self.scanner.git().map(Arc::as_ptr) == latest.git().map(Arc::as_ptr);
            let is_same = !self.has_git_index_changed()
                && has_same_git
                && update.checkout.is_like(&latest.checkout);
            if is_same
                && !reloads_notes
                && update.checkout.disk.list() == latest.checkout.disk.list()
            {
                update.checkout.changes =
                    Arc::new(latest.checkout.changes.after(&self.unpublished));
            }
            if !is_same || reloads_notes || !update.versions.is_empty() {
                latest = sink.publish(update);
            }
            self.unpublished.clear();
            has_work = self.unwalked_notes.follow(latest.notes());
        }
        // The remedy, such as `safe.directory`, lies in a file that is not watched.
        self.must_scan = self.scanner.disk.git_problem().is_some();
    }

    fn read_pending(&mut self, sink: Option<&impl UpdateSink>) -> Vec<Arc<str>> {
        let has_cache = self.context.store.problem().is_none();
        let reading = if has_cache {
            Reading::Cache
        } else {
            Reading::Keep
        };
        let report = |_| sink.iter().for_each(|sink| sink.report());
        self.context.reporting(sink.map(|_| &report as _), || {
            self.scanner.read_pending(reading)
        })
    }

    /// What the watcher saw, or `None` if it may have missed something.
    fn touched(&mut self, exactly: bool) -> Option<Touched> {
        let Watching::Yes(watcher) = &mut self.watching else {
            return None;
        };
        let is_whole = !exactly || watcher.pass_barrier();
        Some(watcher.take()).filter(|touched| is_whole && !touched.everything)
    }

    /// Takes out of the graph any files that hold another text's facts, until they are read again.
    fn drop_changed_since_scan(&mut self, sink: &impl UpdateSink) -> bool {
        let changed_since_scan = mem::take(&mut *self.context.changed_since_scan.lock());
        if changed_since_scan.is_empty() {
            return false;
        }
        changed_since_scan
            .iter()
            .for_each(|path| self.scanner.mark_changed(path));
        let versions = changed_since_scan
            .into_iter()
            .map(|path| (path, Version::NoCode))
            .collect();
        sink.publish(Update {
            versions,
            ..self.update(Vec::new(), false)
        });
        true
    }

    /// The changed paths, and whether a note has changed where the walk does not go.
    fn scan(&mut self, touched: Option<Touched>) -> (Vec<Arc<str>>, bool) {
        let (disk_before, note_folders_before) = (
            self.scanner.disk.clone(),
            self.unwalked_notes.folders().clone(),
        );
        let started = Instant::now();
        let is_all_listed = touched
            .as_ref()
            .is_some_and(|touched| touched.paths.iter().all(|path| self.is_listed(path)));
        let mut changed = match touched.and_then(|touched| self.workspace_paths(&touched)) {
            Some(paths) => self.scanner.scan_only(&paths),
            None => self.scanner.scan(),
        };
        let mut have_notes_changed = !is_all_listed && self.unwalked_notes.scan(&self.scanner.disk);
        self.scan_time = started.elapsed();
        let may_have_new_folders = !Arc::ptr_eq(&disk_before, &self.scanner.disk)
            || note_folders_before != *self.unwalked_notes.folders();
        while may_have_new_folders && self.watch_new_folders() {
            changed.extend(self.scanner.scan());
            have_notes_changed |= self.unwalked_notes.scan(&self.scanner.disk);
        }
        (changed, have_notes_changed)
    }

    fn is_listed(&self, location: &Path) -> bool {
        paths::relative(&self.context.root, location)
            .is_some_and(|path| self.scanner.disk.contains(&path))
    }

    /// The touched paths in the work tree; `None` if what happened in git's folder calls for a scan.
    fn workspace_paths(&self, touched: &Touched) -> Option<Vec<Arc<str>>> {
        let (root, git) = (&self.context.root, self.scanner.git());
        let is_in_git_folder =
            |path: &&PathBuf| git.is_some_and(|git| path.starts_with(git.common_dir()));
        let mut in_git = touched.paths.iter().filter(is_in_git_folder);
        // These decide which files are listed, and a new folder holds branches to watch.
        let state_files = ["config", "config.worktree", "index", "info/exclude"];
        if in_git.any(|path| state_files.iter().any(|name| path.ends_with(name)) || path.is_dir()) {
            return None;
        }
        let inside = touched
            .paths
            .iter()
            .filter(|path| path.starts_with(root) && !is_in_git_folder(path));
        Some(
            inside
                .filter_map(|path| paths::relative(root, path))
                .map(Arc::from)
                .collect(),
        )
    }

    /// Whether git's staging area has changed since this was last asked.
    fn has_git_index_changed(&mut self) -> bool {
        let Some(git) = self.scanner.git() else {
            return false;
        };
        let stamp = git.index_stamp();
        !stamp.matches(mem::replace(&mut self.git_index, stamp))
    }

    /// True if something may have changed unseen in a folder that was not watched until now.
    fn watch_new_folders(&mut self) -> bool {
        let Watching::Yes(watcher) = &mut self.watching else {
            return false;
        };
        let root = &self.context.root;
        let listed = self
            .scanner
            .listing()
            .folders()
            .filter(|path| !path.is_empty());
        let mut folders: BTreeSet<_> = listed.map(|path| root.join(&**path)).collect();
        folders.extend(self.unwalked_notes.folders().iter().chain([root]).cloned());
        folders.extend(
            self.scanner
                .git()
                .into_iter()
                .flat_map(|git| git.state_folders()),
        );
        watcher.watch(root, folders).unwrap_or_else(|error| {
            self.watching = self.give_up(&error);
            true
        })
    }

    fn give_up(&self, error: &notify::Error) -> Watching {
        let root = self.context.root.display();
        tracing::warn!("cannot watch {root} ({error}); scanning it now and then instead");
        Watching::No
    }

    fn update(&self, changed: Vec<Arc<str>>, reloads_notes: bool) -> Update {
        let versions = changed
            .into_iter()
            .map(|path| (path.clone(), self.scanner.version(&path)))
            .collect();
        Update {
            checkout: self.scanner.checkout(),
            versions,
            reloads_notes,
        }
    }
}

//! Learns from the operating system which paths were touched.
//!
//! It may report too much, never too little: whenever its list may be incomplete, it asks for
//! a full scan.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use parking_lot::{Condvar, Mutex};

/// Past this many paths, a scan is cheaper than the list.
const MAX_TOUCHED: usize = 10_000;
const BARRIER_WAIT: Duration = Duration::from_secs(2);
/// Inotify watches single folders and keeps all events in one queue; the others do neither.
const IS_INOTIFY: bool = cfg!(target_os = "linux");

/// What happened on disk since it was last asked.
#[derive(Default)]
pub(super) struct Touched {
    pub paths: BTreeSet<PathBuf>,
    /// Those of `paths` that were removed or renamed, which ends a folder's watch.
    pub vanished: BTreeSet<PathBuf>,
    /// Events were lost.
    pub everything: bool,
}

#[derive(Default)]
struct Events {
    touched: Mutex<Touched>,
    barriers_passed: Mutex<u64>,
    barrier_passed: Condvar,
}

pub(super) struct Watcher {
    backend: RecommendedWatcher,
    received: Arc<Events>,
    watched: BTreeSet<PathBuf>,
    /// A nameless file whose events mark a place in the queue, so nothing is put in the work tree.
    barrier: Option<File>,
}

impl Watcher {
    /// `wake` is called, on another thread, after each event.
    pub(crate) fn new(wake: impl Fn() + Send + 'static) -> notify::Result<Self> {
        let received = Arc::new(Events::default());
        let (barrier, barrier_path) = barrier_file().unzip();
        let (events, own_path) = (received.clone(), barrier_path.clone());
        let handle = move |event: notify::Result<Event>| {
            if event.as_ref().is_ok_and(|event| {
                own_path
                    .as_ref()
                    .is_some_and(|path| event.paths.contains(path))
            }) {
                *events.barriers_passed.lock() += 1;
                events.barrier_passed.notify_all();
            } else {
                events.touched.lock().record(event);
                wake();
            }
        };
        let mut backend = RecommendedWatcher::new(
            handle,
            Config::default().with_event_kinds(EventKindMask::CORE),
        )?;
        if let Some(path) = barrier_path {
            backend.watch(&path, RecursiveMode::NonRecursive)?;
        }
        Ok(Self {
            backend,
            received,
            watched: BTreeSet::new(),
            barrier,
        })
    }

    /// Watches exactly these folders. True if any is new, and so may have changed unseen.
    pub(crate) fn watch(
        &mut self,
        root: &Path,
        mut folders: BTreeSet<PathBuf>,
    ) -> notify::Result<bool> {
        if !IS_INOTIFY {
            folders.retain(|folder| folder == root || !folder.starts_with(root));
        }
        for folder in self
            .watched
            .extract_if(.., |folder| !folders.contains(folder))
        {
            self.backend.unwatch(&folder).ok();
        }
        let mut any_new = false;
        folders.retain(|folder| !self.watched.contains(folder));
        for folder in folders {
            let mode = if !IS_INOTIFY && folder == root {
                RecursiveMode::Recursive
            } else {
                RecursiveMode::NonRecursive
            };
            match self.backend.watch(&folder, mode) {
                Ok(()) => any_new |= self.watched.insert(folder),
                // Gone already, or unreadable: its parent's watch reports any change in that.
                Err(_) if folder.read_dir().is_err() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(any_new)
    }

    /// Waits until every write made so far has been reported. False if that cannot be known.
    pub(crate) fn pass_barrier(&mut self) -> bool {
        let mut passed = self.received.barriers_passed.lock();
        let before = *passed;
        let is_sent = self
            .barrier
            .as_ref()
            .is_some_and(|file| file.set_len(0).is_ok());
        let has_passed = is_sent
            && !self
                .received
                .barrier_passed
                .wait_while_for(&mut passed, |now| *now == before, BARRIER_WAIT)
                .timed_out();
        if !has_passed {
            // Its event, arriving late, would be taken for the next one's.
            self.barrier = None;
        }
        has_passed
    }

    pub(crate) fn take(&mut self) -> Touched {
        let touched = std::mem::take(&mut *self.received.touched.lock());
        let is_lost = |folder: &PathBuf| {
            touched.everything
                || folder
                    .ancestors()
                    .any(|above| touched.vanished.contains(above))
        };
        if touched.everything
            || touched
                .vanished
                .iter()
                .any(|path| self.watched.contains(path))
        {
            for folder in self.watched.extract_if(.., is_lost) {
                self.backend.unwatch(&folder).ok();
            }
        }
        touched
    }
}

impl Touched {
    fn record(&mut self, event: notify::Result<Event>) {
        match event {
            Ok(event) if !event.need_rescan() && self.paths.len() < MAX_TOUCHED => {
                if matches!(
                    event.kind,
                    EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                ) {
                    self.vanished.extend(event.paths.iter().cloned());
                }
                self.paths.extend(event.paths);
            }
            _ => self.everything = true,
        }
    }
}

#[cfg(target_os = "linux")]
fn barrier_file() -> Option<(File, PathBuf)> {
    use std::os::fd::AsRawFd;
    let file = tempfile::tempfile().ok()?;
    let path = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
    path.exists().then_some((file, path))
}

#[cfg(not(target_os = "linux"))]
fn barrier_file() -> Option<(File, PathBuf)> {
    None
}

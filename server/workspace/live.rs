//! A workspace that follows the disk and an editor's buffers.
//!
//! Three locks, always taken in this order. `follower` is held while the disk is scanned, which
//! can be long. `view` is held while one snapshot is made from the last. `inbox` is held only to
//! note an edit, so the editor never waits for either of the others.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use parking_lot::Mutex;
use ropey::Rope;
use tokio::sync::watch;

use super::document::{Position, char_index};

use super::context::{Progress, WorkspaceContext};
use super::follower::{Follower, Update, UpdateSink};
use super::snapshot::Snapshot;
use super::view::{EditorState, Inbox, Typed};

/// Lets a burst of writes, such as a checkout, become one update.
const SETTLE: Duration = Duration::from_millis(25);
/// Lets the first question be answered before every folder is watched.
const HEAD_START: Duration = Duration::from_millis(250);
/// The quiet time after which the cache is brought up to date.
const QUIET: Duration = Duration::from_secs(2);

/// Dropping it stops its threads and saves the cache.
pub(crate) struct Workspace {
    shared: Arc<Shared>,
}

struct Shared {
    context: Arc<WorkspaceContext>,
    follower: Mutex<Option<Follower>>,
    /// Set once the files are listed, before any is indexed.
    view: OnceLock<Mutex<EditorState>>,
    inbox: Mutex<Inbox>,
    changes: watch::Sender<()>,
    wake: SyncSender<()>,
}

impl Workspace {
    /// Opens the workspace that holds `start`. Returns at once, and indexes in the background.
    pub(crate) fn open(start: &Path) -> Result<Self> {
        let (wake, woken) = mpsc::sync_channel(1);
        let shared = Arc::new(Shared {
            context: WorkspaceContext::open(start)?,
            follower: Mutex::default(),
            view: OnceLock::new(),
            inbox: Mutex::default(),
            changes: watch::Sender::new(()),
            wake,
        });
        let background = shared.clone();
        thread::Builder::new()
            .stack_size(super::STACK_BYTES)
            .spawn(move || background.follow(&woken))?;
        Ok(Self { shared })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.shared.context.root
    }

    /// The editor's snapshot, with every buffer change made so far. Blocks to parse those, and at
    /// the start until the files are listed, but never for the index.
    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        self.shared.advance(None)
    }

    /// An agent's snapshot: complete, with every write that came before this call, and with only
    /// those buffers that are unsaved. Blocks for the index.
    pub(crate) fn fresh_snapshot(&self) -> Arc<Snapshot> {
        self.shared
            .catch_up(true)
            .expect("the index follows the disk");
        self.snapshot().for_agent()
    }

    /// Takes in every write made so far, such as a review record just written. Blocks for the index.
    pub(crate) fn refresh(&self) {
        self.shared.catch_up(true);
    }

    /// Makes the next snapshot a new one, for a change that is in no file.
    pub(crate) fn renew(&self) {
        self.shared.note_edit("", |_| ());
    }

    /// Signals whenever [`Self::snapshot`] or [`Self::progress`] would give something new.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.shared.changes.subscribe()
    }

    pub(crate) fn progress(&self) -> Progress {
        self.shared.context.progress()
    }

    /// Starts following a buffer, or replaces its whole text.
    pub(crate) fn set_buffer(&self, path: &str, text: &str) {
        let rope = Rope::from_str(text);
        self.shared.note_edit(path, |inbox| {
            if let Some(typed) = inbox.texts.get_mut(path) {
                typed.now = rope;
            } else {
                inbox.texts.insert(
                    path.into(),
                    Typed {
                        now: rope.clone(),
                        base: rope,
                    },
                );
                inbox.opened.insert(path.into());
            }
        });
    }

    /// Replaces a range of an open buffer. Positions past the end of a line or the text are clamped.
    pub(crate) fn edit_buffer(&self, path: &str, range: Range<Position>, text: &str) -> Result<()> {
        self.shared.note_edit(path, |inbox| {
            let Some(Typed { now: rope, .. }) = inbox.texts.get_mut(path) else {
                bail!("{path}: was edited but is not open")
            };
            ensure!(
                range.start <= range.end,
                "{path}: an edit ends before it starts, and was ignored"
            );
            let (start, end) = (char_index(rope, range.start), char_index(rope, range.end));
            rope.remove(start..end);
            rope.insert(start, text);
            Ok(())
        })
    }

    pub(crate) fn save_buffer(&self, path: &str) {
        self.shared.note_edit(path, |inbox| {
            if let Some(typed) = inbox.texts.get_mut(path) {
                typed.base = typed.now.clone();
                inbox.saved.insert(path.into());
            }
        });
        self.shared.wake.try_send(()).ok();
    }

    pub(crate) fn close_buffer(&self, path: &str) {
        self.shared
            .note_edit(path, |inbox| inbox.texts.remove(path));
    }

    /// The text of an open buffer, exactly as typed.
    pub(crate) fn buffer_text(&self, path: &str) -> Option<String> {
        Some(self.shared.inbox.lock().texts.get(path)?.now.to_string())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.shared.context.is_closing.store(true, Relaxed);
        self.shared.wake.try_send(()).ok();
        // Only a parse that is near its time limit holds the lock for longer.
        if let Some(Some(follower)) = self
            .shared
            .follower
            .try_lock_for(Duration::from_millis(300))
            .as_deref_mut()
        {
            follower.save();
        }
    }
}

impl Shared {
    fn note_edit<T>(&self, path: &str, edit: impl FnOnce(&mut Inbox) -> T) -> T {
        let mut inbox = self.inbox.lock();
        inbox.edited.insert(path.into());
        let outcome = edit(&mut inbox);
        self.changes.send_replace(());
        outcome
    }

    /// The background thread. Between events it sleeps without a timer.
    fn follow(&self, woken: &Receiver<()>) {
        self.with_follower(|follower| follower.index(self));
        woken.recv_timeout(HEAD_START).ok();
        while !self.context.is_closing.load(Relaxed) {
            self.with_follower(Follower::start_watching);
            self.catch_up(false);
            if woken.recv_timeout(QUIET).is_err() {
                self.with_follower(Follower::save);
                let poll = self
                    .with_follower(|follower| follower.poll_interval())
                    .flatten();
                woken.recv_timeout(poll.unwrap_or(Duration::MAX)).ok();
            }
            thread::sleep(SETTLE);
            woken.try_recv().ok();
        }
    }

    /// Brings the view up to date with the disk; if `exactly`, with every write made so far.
    fn catch_up(&self, exactly: bool) -> Option<()> {
        self.with_follower(|follower| {
            let latest = self.view().lock().snapshot.clone();
            follower.catch_up(latest, exactly, self);
        })
    }

    /// `None` if `work` panicked, after which the next update scans everything.
    fn with_follower<T>(&self, work: impl FnOnce(&mut Follower) -> T) -> Option<T> {
        let work = || {
            self.view();
            self.follower.lock().as_mut().map(work)
        };
        catch_unwind(AssertUnwindSafe(work)).ok()?
    }

    fn view(&self) -> &Mutex<EditorState> {
        self.view.get_or_init(|| {
            let wake = self.wake.clone();
            let (follower, snapshot) = Follower::start(self.context.clone(), move || {
                wake.try_send(()).unwrap_or_default()
            });
            *self.follower.lock() = Some(follower);
            self.changes.send_replace(());
            Mutex::new(EditorState::new(snapshot))
        })
    }

    /// Makes the next snapshot, if the disk or a buffer has changed, and returns the latest.
    fn advance(&self, update: Option<Update>) -> Arc<Snapshot> {
        let mut view = self.view().lock();
        let edits = self.inbox.lock().take();
        if update.is_some() || !edits.edited.is_empty() {
            view.advance(update, &edits);
        }
        view.snapshot.clone()
    }
}

impl UpdateSink for Shared {
    fn publish(&self, update: Update) -> Arc<Snapshot> {
        let snapshot = self.advance(Some(update));
        self.changes.send_replace(());
        snapshot
    }

    fn report(&self) {
        self.changes.send_replace(());
    }
}

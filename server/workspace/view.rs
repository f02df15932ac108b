//! Makes the editor's next snapshot from its last, the buffers that changed, and news of the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ropey::Rope;

use super::buffer::Buffer;
use super::extractor::Version;
use super::follower::Update;
use super::snapshot::Snapshot;
use crate::files::{Overlay, SOURCE_LIMIT};
use crate::revision::Checkout;

/// How far back in the reflog a deleted file is looked for.
const RECENT_CHECKOUTS: usize = 200;

/// The editor's side, as its notifications leave it.
#[derive(Default)]
pub(super) struct Inbox {
    pub texts: BTreeMap<Arc<str>, Typed>,
    /// Edited, opened, saved or closed since the last snapshot.
    pub edited: BTreeSet<Arc<str>>,
    pub opened: BTreeSet<Arc<str>>,
    pub saved: BTreeSet<Arc<str>>,
}

#[derive(Clone)]
pub(super) struct Typed {
    pub now: Rope,
    /// As it was when opened, or last saved.
    pub base: Rope,
}

impl Inbox {
    /// What has happened so far; only the texts stay.
    pub(crate) fn take(&mut self) -> Self {
        let texts = self.texts.clone();
        std::mem::replace(
            self,
            Self {
                texts,
                ..Self::default()
            },
        )
    }
}

pub(super) struct EditorState {
    pub snapshot: Arc<Snapshot>,
    /// The open files that are not ignored.
    buffers: BTreeMap<Arc<str>, Buffer>,
}

impl EditorState {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        Self {
            snapshot: Arc::new(snapshot),
            buffers: BTreeMap::new(),
        }
    }

    pub(crate) fn advance(&mut self, update: Option<Update>, inbox: &Inbox) {
        let old = self.snapshot.clone();
        let unchanged = || Update {
            checkout: old.checkout.clone(),
            versions: BTreeMap::new(),
            reloads_notes: false,
        };
        let Update {
            checkout,
            mut versions,
            reloads_notes,
        } = update.unwrap_or_else(unchanged);
        let disk = &*checkout.disk;
        let is_relisted = reloads_notes || !Arc::ptr_eq(&checkout.disk, &old.checkout.disk);
        let touched = inbox
            .texts
            .keys()
            .filter(|path| is_relisted || versions.contains_key(*path));
        let touched: BTreeSet<_> = touched.cloned().collect();
        for path in inbox.edited.union(&touched) {
            if inbox.texts.contains_key(path) && checkout.admits(path, || old.notes()) {
                let buffer = self.follow(path, inbox, &checkout, touched.contains(path));
                let version = if buffer.yields_to_disk() {
                    Version::NoCode
                } else {
                    buffer.version.clone()
                };
                versions.insert(path.clone(), version);
            } else if self.buffers.remove(path).is_some() {
                versions.insert(path.clone(), old.context.version_in(disk, path));
            }
        }
        let views = self
            .buffers
            .iter()
            .filter(|(_, buffer)| !buffer.yields_to_disk())
            .map(|(path, buffer)| (path.clone(), buffer.view.clone()));
        let views: BTreeMap<_, _> = views.collect();
        let texts = views
            .iter()
            .map(|(path, view)| (path.clone(), Some(view.indexed.clone())));
        let source = Arc::new(Overlay::new(checkout.disk.clone(), texts.collect()));
        let mut next = old.successor(checkout, source, versions.into_iter().collect());
        next.buffers = Arc::new(views);
        if reloads_notes {
            next.reload_notes();
        }
        next.keep_last_good_notes(&old);
        self.snapshot = Arc::new(next);
    }

    /// Brings one open buffer up to date.
    fn follow(
        &mut self,
        path: &Arc<str>,
        inbox: &Inbox,
        checkout: &Checkout,
        has_disk_changed: bool,
    ) -> &Buffer {
        let (typed, disk) = (&inbox.texts[path], &*checkout.disk);
        let (was_opened, was_saved) = (inbox.opened.contains(path), inbox.saved.contains(path));
        if was_opened {
            self.buffers.remove(path);
        }
        let buffer = self.buffers.entry(path.clone()).or_insert_with(|| {
            let mut buffer = Buffer::open(path.clone(), disk);
            // The editor read this text before the disk changed: while the file was ignored, or
            // before the server started. A new file is opened empty, or at a path that is new.
            let has_text = typed.base.len_bytes() > 0;
            if !was_opened || (has_text && !buffer.is_on_disk() && was_checked_out(checkout, path))
            {
                buffer.mark_saved(&typed.base);
            }
            // This is the last good text, even if the first edit is already half-typed.
            buffer.update(typed.base.clone());
            buffer
        });
        if has_disk_changed || was_saved {
            buffer.look_at_disk(disk);
        }
        if was_saved {
            buffer.mark_saved(&typed.base);
        }
        buffer.update(typed.now.clone());
        buffer
    }
}

/// Whether a commit that was lately checked out has a file at `path`.
fn was_checked_out(checkout: &Checkout, path: &str) -> bool {
    let Some(git) = checkout.git() else {
        return false;
    };
    let recent = git.reflog(RECENT_CHECKOUTS).unwrap_or_default();
    let mut commits = (checkout.head.iter()).chain(recent.iter().map(|it| &it.commit));
    commits.any(|commit| git.blob_at(commit, path, SOURCE_LIMIT).is_ok())
}

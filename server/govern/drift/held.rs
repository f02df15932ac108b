//! Confirmations of code that is unsaved in an editor.
//!
//! A record of text that is then discarded would make the untouched code drift. So such a
//! confirmation is held in memory, where it counts for exactly the code that was looked at, and is
//! recorded once that code is on disk.

use std::sync::Arc;

use anyhow::{Result, ensure};
use parking_lot::RwLock;

use super::DriftCheck;
use super::confirm::with_same_code;
use crate::govern::{Anchor, AnchorKind, Target};
use crate::notes::Note;
use crate::revision::Location;
use crate::syntax::Fingerprint;

/// Shared by all the snapshots of one workspace.
#[derive(Default)]
pub(in crate::govern) struct HeldConfirmations(RwLock<Vec<Arc<Held>>>);

#[derive(PartialEq)]
struct Held {
    /// The note's key.
    note: String,
    anchor: String,
    reason: String,
    /// The code that was looked at, for each target of the anchor.
    seen: Vec<Seen>,
    /// The files that hold that code and the note.
    files: Vec<Arc<str>>,
}

/// A target's own code, and what it rests on.
type Seen = Vec<(Location, Fingerprint)>;

impl DriftCheck {
    /// Holds a confirmation of one anchor, or of all, if it concerns an unsaved file, and gives that
    /// file. Only a later snapshot is sure to show it.
    pub(crate) fn hold_if_unsaved(
        &self,
        note: &Note,
        anchor: Option<&str>,
        reason: &str,
    ) -> Result<Option<Arc<str>>> {
        let mut anchors = self.tracked_anchors(note);
        if let Some(key) = anchor {
            anchors = with_same_code(anchors, key);
        }
        let new: Vec<_> = anchors.iter().map(|it| self.to_hold(it, reason)).collect();
        for path in new.iter().flat_map(|it| &it.files) {
            ensure!(
                !self.current.half_typed.contains(path),
                "{path} has a new syntax error; confirm when it parses again"
            );
        }
        let unsaved = new.iter().find_map(|it| self.unsaved_file(it));
        if unsaved.is_some() {
            let mut held = self.held.0.write();
            held.retain(|old| !new.iter().any(|it| old.is_for(&it.note, &it.anchor)));
            held.extend(new.into_iter().map(Arc::new));
        }
        Ok(unsaved)
    }

    /// Takes out the held confirmations whose files are saved, and gives those whose code is still as
    /// it was seen, each as its anchor and its reason. The caller records them.
    pub(crate) fn take_due_confirmations(&self) -> Vec<(Arc<Anchor>, String)> {
        let is_due = |it: &mut Arc<Held>| self.unsaved_file(it).is_none();
        let due: Vec<_> = self.held.0.write().extract_if(.., is_due).collect();
        let if_as_seen = |held: Arc<Held>| {
            let mut anchors = self
                .tracked_anchors(self.current.notes.get(&held.note)?)
                .into_iter();
            let anchor = anchors.find(|it| self.to_hold(it, &held.reason) == *held)?;
            Some((anchor, held.reason.clone()))
        };
        due.into_iter().filter_map(if_as_seen).collect()
    }

    pub(super) fn is_held(&self, anchor: &Anchor, target: &Target) -> bool {
        let is_own = |it: &&Arc<Held>| it.is_for(&anchor.note.key, anchor.key());
        let own = self.held.0.read().iter().find(is_own).cloned();
        own.is_some_and(|held| held.seen.contains(&self.seen(anchor, target)))
    }

    fn to_hold(&self, anchor: &Anchor, reason: &str) -> Held {
        let targets = anchor.governed().iter();
        let seen: Vec<_> = targets.map(|it| self.seen(anchor, it)).collect();
        let code = seen.iter().flatten().map(|(at, _)| at.path.clone());
        Held {
            note: anchor.note.key.clone(),
            anchor: anchor.key().to_owned(),
            reason: reason.to_owned(),
            files: code.chain([anchor.note.path.as_str().into()]).collect(),
            seen,
        }
    }

    fn seen(&self, anchor: &Anchor, target: &Target) -> Seen {
        let (today, location) = (self.current.revision(), target.location());
        let own = today.code(&location, anchor.kind.extent()).ok().flatten();
        let dependencies = (anchor.kind == AnchorKind::Symbol).then(|| {
            let dependencies = &self.baselines().dependencies;
            dependencies.lines(target, anchor.key(), &location, &today)
        });
        let dependencies = dependencies.into_iter().flatten().filter_map(|it| it.code);
        let all = own.into_iter().chain(dependencies);
        all.map(|it| (it.location, it.fingerprints.exact)).collect()
    }

    fn unsaved_file(&self, held: &Held) -> Option<Arc<str>> {
        let is_unsaved = |path: &&Arc<str>| self.current.overlaid.contains(path);
        held.files.iter().find(is_unsaved).cloned()
    }
}

impl Held {
    fn is_for(&self, note: &str, anchor: &str) -> bool {
        self.note == note && self.anchor == anchor
    }
}

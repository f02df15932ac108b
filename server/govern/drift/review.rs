//! Whether anchored code is as it was at its baseline.

use std::sync::Arc;

use super::baseline::Baseline;
use crate::govern::{Anchor, AnchorKind, Governance, Governing, Review, Target};
use crate::notes::Note;

impl Governance {
    pub(crate) fn review(&self, anchor: &Anchor, target: &Target) -> Review {
        match anchor.drift_severity() {
            Some(_) => self.compare(anchor, target).0,
            None => Review::Untracked,
        }
    }

    /// The review state behind a `Governing`. The first call may ask git.
    pub(crate) fn review_of(&self, governing: &Governing) -> Review {
        let links = self.links(&governing.path);
        let is_behind = |it: &&Arc<Anchor>| {
            Arc::ptr_eq(&it.note, &governing.note) && *it.key() == *governing.anchor
        };
        let anchor = links.tracked.iter().find(is_behind);
        let target = anchor.and_then(|it| {
            it.targets
                .iter()
                .find(|target| target.path == governing.path)
        });
        anchor
            .zip(target)
            .map_or(Review::Untracked, |(anchor, target)| {
                self.review(anchor, target)
            })
    }

    /// The most urgent state among a note's anchors.
    pub(crate) fn review_of_note(&self, note: &Arc<Note>) -> Review {
        let anchors = self.tracked_anchors(note);
        if anchors.iter().any(|it| !self.deleted_files(it).is_empty()) {
            return Review::NeedsReview;
        }
        let reviews = anchors
            .iter()
            .flat_map(|it| it.targets.iter().map(|target| self.review(it, target)));
        reviews.max().unwrap_or(Review::Untracked)
    }

    /// The anchors of a note that keep a baseline. Unlike `anchors`, it lists no other scope's files.
    pub(crate) fn tracked_anchors(&self, note: &Note) -> Vec<Arc<Anchor>> {
        let catalog = self.catalog();
        let tracks_scopes = AnchorKind::Scope.drift_severity(note).is_some();
        let entries = catalog
            .of_note(note)
            .filter(|&id| tracks_scopes || !self.is_wide(&catalog.entries[id]));
        let anchors = entries.filter_map(|id| self.anchor(id));
        anchors.filter(|it| it.drift_severity().is_some()).collect()
    }

    pub(super) fn compare(&self, anchor: &Anchor, target: &Target) -> (Review, Baseline) {
        let baseline = self.baseline(anchor, target);
        let differs = match &baseline {
            Baseline::Damaged(_) => return (Review::NeedsReview, baseline),
            Baseline::Unknown(_) => return (Review::Unconfirmed, baseline),
            Baseline::Absent => self.is_new_part(anchor, target),
            Baseline::Recorded(old) | Baseline::Committed(old) => {
                !self.is_unchanged(old, target, anchor.kind)
            }
        };
        let has_changed =
            differs && !self.only_traded_members(anchor, baseline.code(), Some(target));
        match has_changed || !self.lost_parts(anchor, target).is_empty() {
            true => (Review::NeedsReview, baseline),
            false => (Review::Current, baseline),
        }
    }
}

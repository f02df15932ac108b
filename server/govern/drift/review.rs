//! Whether anchored code is as it was at its baseline.

use std::sync::Arc;

use super::DriftCheck;
use crate::govern::baselines::{Baseline, DependencyChanges};
use crate::govern::{Anchor, AnchorKind, Code, Finding, Governing, Review, Target};
use crate::notes::Note;

/// How one target of an anchor compares with its baseline.
pub(super) struct TargetState {
    pub review: Review,
    pub baseline: Baseline,
    /// Whether its own code differs.
    pub has_changed: bool,
    pub dependencies: DependencyChanges,
}

impl DriftCheck {
    pub(crate) fn review(&self, anchor: &Anchor, target: &Target) -> Review {
        match anchor.drift_severity() {
            Some(_) => {
                let key = (
                    anchor.note.handle(),
                    anchor.entry.key.clone(),
                    target.location(),
                );
                self.reviews
                    .get_or(key, || self.compare(anchor, target).review)
            }
            None => Review::Untracked,
        }
    }

    /// The review state behind a `Governing`. The first call may ask git.
    pub(crate) fn review_of(&self, governing: &Governing) -> Review {
        let links = self.anchors.in_file(&governing.path);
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

    /// The tie behind a finding of drift in a symbol. A change to a constant or an import causes such
    /// drift without touching the symbol.
    pub(crate) fn governing_of(&self, finding: &Finding) -> Option<Governing> {
        let anchor = finding
            .anchor
            .as_deref()
            .filter(|_| finding.code == Code::NeedsReview)?;
        let is_behind = |it: &Governing| {
            Some(&it.note.key) == finding.note_key.as_ref() && *it.anchor == *anchor
        };
        self.anchors
            .governing_symbols(&finding.path)
            .into_iter()
            .find(is_behind)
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
        let catalog = &self.catalog;
        let tracks_scopes = AnchorKind::Scope.drift_severity(note).is_some();
        let entries = catalog
            .of_note(note)
            .filter(|&id| tracks_scopes || !self.anchors.is_wide(&catalog.entries[id]));
        let anchors = entries.filter_map(|id| self.anchors.anchor(id));
        anchors.filter(|it| it.drift_severity().is_some()).collect()
    }

    pub(super) fn compare(&self, anchor: &Anchor, target: &Target) -> TargetState {
        if self.is_held(anchor, target) {
            return TargetState {
                review: Review::Current,
                baseline: Baseline::New,
                has_changed: false,
                dependencies: DependencyChanges::default(),
            };
        }
        let baseline = self.baselines().of(anchor, target);
        let differs = match baseline.code() {
            Some(old) => !self.baselines().is_unchanged(old, target, anchor.kind),
            None => matches!(baseline, Baseline::New) && self.is_new_part(anchor, target),
        };
        let has_changed = (differs
            && !self.only_members_moved(anchor, baseline.code(), Some(target)))
            || (!matches!(baseline, Baseline::Unknown(_))
                && !self.lost_parts(anchor, target).is_empty());
        let dependencies = self
            .baselines()
            .changed_dependencies(anchor, target, &baseline);
        let review = match baseline {
            Baseline::Damaged(_) => Review::NeedsReview,
            Baseline::Unknown(_) => Review::Unconfirmed,
            _ if has_changed || !dependencies.changed.is_empty() => Review::NeedsReview,
            Baseline::Committed(..) if dependencies.unknown.is_some() => Review::Unconfirmed,
            _ => Review::Current,
        };
        TargetState {
            review,
            baseline,
            has_changed,
            dependencies,
        }
    }
}

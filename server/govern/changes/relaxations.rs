//! The ways in which a change makes the check ask for less, so that none of them passes unseen.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::weakening::weakened;
use crate::files::Change;
use crate::govern::drift::baseline::Baseline;
use crate::govern::drift::record::{RECORDS_FOLDER, record_path};
use crate::govern::rules::{Waiver, split_by_age};
use crate::govern::{Anchor, AnchorKind, Governance, Target};
use crate::notes::Note;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Relaxation {
    pub kind: RelaxationKind,
    /// The note's id.
    pub note: String,
    /// Whether the note had a blocking invariant.
    pub blocking: bool,
    pub path: Arc<str>,
    pub line: u32,
    /// A whole sentence, which names the note.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RelaxationKind {
    WeakenedNote,
    Waiver,
    Confirmation,
}

impl Relaxation {
    pub(in crate::govern) fn new(kind: RelaxationKind, note: &Note, how: &str) -> Self {
        Self {
            kind,
            note: note.id.clone(),
            blocking: note.is_blocking(),
            path: note.path.as_str().into(),
            line: note.title.line,
            message: format!("{} {how}", note.label()),
        }
    }
}

impl Governance {
    /// The weakened notes, waivers and confirmations that `base` does not have.
    pub(crate) fn relaxations_since(&self, base: &Governance) -> Result<Vec<Relaxation>> {
        let mut found = weakened(base.notes(), self.notes());
        // A waiver is only a comment, so its file may not count as changed.
        let changes = self.touched(base.head())?;
        found.extend(
            changes
                .iter()
                .flat_map(|change| self.new_waivers(change, base)),
        );
        found.extend(self.newly_hidden(&changes, base));
        let records: Vec<&str> = changes
            .iter()
            .map(|it| &**it.path())
            .filter(|it| it.starts_with(RECORDS_FOLDER))
            .collect();
        if !records.is_empty() {
            let confirmed = self
                .notes()
                .iter()
                .filter(|note| records.contains(&&*record_path(note)));
            found.extend(confirmed.filter_map(|note| self.new_confirmation(note, base)));
        }
        found.sort_by_key(|it| (!it.blocking, it.kind));
        Ok(found)
    }

    fn new_waivers(&self, change: &Change, base: &Governance) -> Vec<Relaxation> {
        let waivers = |view: &Governance, path: &Option<Arc<str>>| {
            let file = path.as_ref().and_then(|path| view.graph().file(path));
            file.map(|file| view.waivers(file)).unwrap_or_default()
        };
        let (_, new) = split_by_age(waivers(self, &change.new), &waivers(base, &change.old));
        let relaxation = |waiver: Waiver| {
            let how = format!("is waived: {}", waiver.reason);
            Some(Relaxation {
                path: waiver.place.path,
                line: waiver.place.line,
                ..Relaxation::new(RelaxationKind::Waiver, waiver.note.as_ref()?, &how)
            })
        };
        new.into_iter().filter_map(relaxation).collect()
    }

    /// Whether a target is a new file of members for a type that `base` tracks.
    fn adds_members(&self, base: &Governance, anchor: &Anchor, target: &Target) -> bool {
        let is_old = |it: &Target| base.exists(&it.path, it.name.as_deref());
        anchor.kind == AnchorKind::Symbol && !is_old(target) && anchor.targets.iter().any(is_old)
    }

    /// Pinning a baseline, or confirming code that had not changed, silences nothing.
    fn new_confirmation(&self, note: &Note, base: &Governance) -> Option<Relaxation> {
        let old = self.note_in(base, note)?;
        let record = self.record(note);
        let (mut labels, mut reasons) = (Vec::new(), Vec::new());
        for anchor in self.tracked_anchors(note) {
            let then = Anchor {
                note: old.clone(),
                ..(*anchor).clone()
            };
            if record.lines_of(anchor.key()).next().is_some() {
                let mut deleted = self.deleted_among(base.former_files(&then));
                deleted.retain(|path| record.get(anchor.key(), path, None).is_none());
                labels.extend(deleted.iter().map(|path| format!("the loss of `{path}`")));
            }
            for target in &anchor.targets {
                let name = target.name.as_deref();
                let Some(line) = record.get(anchor.key(), &target.path, name) else {
                    continue;
                };
                let Some(code) = &line.code else { continue };
                let was_so = match base.baseline(&then, target) {
                    Baseline::Absent => !self.adds_members(base, &anchor, target),
                    baseline => baseline
                        .code()
                        .is_some_and(|old| old.is_same_code(code.print)),
                };
                if !was_so {
                    labels.push(format!("`{}`", target.label()));
                    reasons.push(line.reason.as_str());
                }
            }
        }
        labels.dedup();
        reasons.dedup();
        let subject = match labels.len() {
            0 => return None,
            1..=3 => labels.join(", "),
            count => format!("{} and {} more", labels[..2].join(", "), count - 2),
        };
        let reason = Some(reasons.join("; ")).filter(|it| !it.is_empty());
        let how = format!(
            "is confirmed for {subject}: {}",
            reason.as_deref().unwrap_or("no reason given")
        );
        Some(Relaxation::new(RelaxationKind::Confirmation, note, &how))
    }
}

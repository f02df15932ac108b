//! The ways in which a change makes the check ask for less, so that none of them passes unseen.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::DiffCheck;
use crate::files::Change;
use crate::govern::baselines::Record;
use crate::govern::drift::Alteration;
use crate::govern::rules::{Waiver, split_by_age};
use crate::govern::{Anchor, AnchorKind, Governance, RECORDS_FOLDER, Review, record_path};
use crate::notes::Note;
use crate::text::counted;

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

    fn of_waiver(waiver: Waiver) -> Option<Self> {
        let how = format!("is waived: {}", waiver.reason);
        Some(Self {
            path: waiver.place.path,
            line: waiver.place.line,
            ..Self::new(RelaxationKind::Waiver, waiver.note.as_ref()?, &how)
        })
    }
}

impl Governance {
    /// Every waiver in code that a rule governs.
    pub(crate) fn waivers(&self) -> Vec<Relaxation> {
        let mut files = self.rules.files_under_rules(&|_| true);
        files.sort_unstable();
        files.dedup();
        let waivers = files.iter().flat_map(|path| self.rules.waivers(path));
        waivers.filter_map(Relaxation::of_waiver).collect()
    }
}

impl DiffCheck<'_> {
    /// The weakened notes, waivers and confirmations that the diff adds.
    pub(crate) fn relaxations(&self) -> Result<Vec<Relaxation>> {
        let Some(commit) = self.diff.old.commit() else {
            return Ok(Vec::new());
        };
        // A waiver is only a comment, so its file may not count as changed.
        let (changes, markers) = (
            self.diff.touched()?,
            self.new.current.markers_added_since(commit)?,
        );
        let waiving: Vec<_> = changes
            .iter()
            .filter(|it| !waivers(self.new, &it.new).is_empty())
            .collect();
        let mut found = self.newly_idle()?;
        if !self.touches_notes(changes) && markers.is_empty() && waiving.is_empty() {
            return Ok(found);
        }
        let base = (self.old)()?;
        found.extend(self.weakened(base));
        found.extend(self.dropped_by_config(base));
        found.extend(
            waiving
                .into_iter()
                .flat_map(|change| self.new_waivers(change, base)),
        );
        found.extend(self.newly_hidden(changes, &markers, base)?);
        let records: Vec<&str> = changes
            .iter()
            .map(|it| &**it.path())
            .filter(|it| it.starts_with(RECORDS_FOLDER))
            .collect();
        if !records.is_empty() {
            let confirmed = self
                .new
                .current
                .notes
                .iter()
                .filter(|note| records.contains(&&*record_path(note)));
            for note in confirmed {
                found.extend(self.new_confirmation(note, base));
                found.extend(self.newly_tolerated(note, base));
            }
        }
        found.sort_by_key(|it| (!it.blocking, it.kind));
        Ok(found)
    }

    fn new_waivers(&self, change: &Change, base: &Governance) -> Vec<Relaxation> {
        let (_, new) = split_by_age(waivers(self.new, &change.new), &waivers(base, &change.old));
        new.into_iter().filter_map(Relaxation::of_waiver).collect()
    }

    pub(super) fn old_record(&self, note: &Note, base: &Governance) -> Arc<Record> {
        let histories = &self.new.anchors.baselines.histories;
        let old_path = histories.path_in(&self.diff.old, note);
        let old = old_path.and_then(|it| {
            base.current
                .notes
                .get(&note.key.replacen(&note.path, &it, 1))
        });
        old.map(|it| base.anchors.baselines.records.of(it))
            .unwrap_or_default()
    }

    fn newly_tolerated(&self, note: &Note, base: &Governance) -> Option<Relaxation> {
        let old = self.old_record(note, base);
        let record = self.new.anchors.baselines.records.of(note);
        let added: Vec<_> = (record.lines())
            .filter(|it| it.is_tolerated_violation() && !old.has(&it.anchor))
            .collect();
        let reason = Some(&*added.first()?.reason).filter(|it| !it.is_empty());
        let how = format!(
            "now tolerates {}: {}",
            counted(added.len(), "violation"),
            reason.unwrap_or("no reason given")
        );
        Some(Relaxation::new(RelaxationKind::Waiver, note, &how))
    }

    /// To confirm code that had not changed silences nothing.
    fn new_confirmation(&self, note: &Note, base: &Governance) -> Option<Relaxation> {
        let (drift, baselines) = (&self.new.drift, &self.new.anchors.baselines);
        let old_path = baselines.histories.path_in(&self.diff.old, note)?;
        let old = base
            .current
            .notes
            .get(&note.key.replacen(&note.path, &old_path, 1))?;
        let (record, old_record) = (
            baselines.records.of(note),
            base.anchors.baselines.records.of(old),
        );
        let (mut labels, mut reasons) = (Vec::new(), Vec::new());
        let old_anchors = base.drift.tracked_anchors(old);
        for anchor in drift.tracked_anchors(note) {
            let is_new = |line: &&_| old_record.lines().all(|it| it != *line);
            let new_lines: Vec<_> = record
                .lines()
                .filter(|it| it.owner() == anchor.key())
                .filter(is_new)
                .collect();
            let is_same = |it: &&Arc<Anchor>| {
                it.key() == anchor.key()
                    || (!anchor.targets.is_empty()
                        && it.targets.first().map(|it| it.location())
                            == anchor.targets.first().map(|it| it.location()))
            };
            let then = old_anchors.iter().find(is_same);
            if record.lines_of(anchor.key()).next().is_none() {
                continue;
            }
            let lost = then
                .map(|then| self.files_lost(base, then, &anchor))
                .unwrap_or_default();
            labels.extend(lost.iter().map(|path| format!("the loss of `{path}`")));
            for target in &anchor.targets {
                let mut lines = new_lines.iter().filter(|line| {
                    line.is_dependency()
                        || line
                            .code
                            .as_ref()
                            .is_some_and(|it| it.location == target.location())
                });
                let Some(line) = lines
                    .next()
                    .filter(|_| drift.review(&anchor, target) == Review::Current)
                else {
                    continue;
                };
                let old_target = then.and_then(|it| {
                    Some((
                        it,
                        it.targets
                            .iter()
                            .find(|it| it.location() == target.location())?,
                    ))
                });
                let had_drifted = || {
                    old_target.is_some_and(|(then, target)| {
                        base.drift.review(then, target) > Review::Current
                    })
                };
                let is_silenced = match drift.alteration(self.diff, &anchor, target) {
                    Alteration::None => had_drifted(),
                    Alteration::Added => {
                        then.is_some_and(|it| !it.targets.is_empty())
                            && target.symbol.is_some()
                            && anchor.targets.len() > 1
                    }
                    Alteration::Changed(_) | Alteration::Unknown => true,
                };
                if is_silenced {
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

    /// The files that have left a scope, and for which it no longer needs review.
    fn files_lost(&self, base: &Governance, then: &Anchor, now: &Anchor) -> Vec<Arc<str>> {
        let touched = self.diff.touched().unwrap_or_default();
        let has = |anchor: &Anchor, path: &Option<Arc<str>>| {
            anchor
                .targets
                .iter()
                .any(|it| it.name.is_none() && Some(&it.path) == path.as_ref())
        };
        let left = touched
            .iter()
            .filter(|it| it.alters_listing() && has(then, &it.old) && !has(now, &it.new));
        let mut lost = base.drift.deleted_files(then);
        lost.extend(
            left.filter_map(|it| it.old.clone())
                .filter(|_| then.kind == AnchorKind::Scope),
        );
        let still = self.new.drift.deleted_files(now);
        lost.retain(|path| !still.contains(path) && !self.new.current.source.contains(path));
        lost
    }
}

fn waivers(view: &Governance, path: &Option<Arc<str>>) -> Vec<Waiver> {
    path.as_ref()
        .map(|path| view.rules.waivers(path))
        .unwrap_or_default()
}

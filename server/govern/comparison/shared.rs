//! The ways in which a change takes code from under a shared note, without an edit to the note.

use anyhow::Result;

use super::DiffCheck;
use crate::files::{CONFIG_PATH, Config, paths};
use crate::govern::{Governance, Relaxation, RelaxationKind, Resolution};
use crate::notes::folder_of_entry;

impl DiffCheck<'_> {
    /// An anchor that loses its code falls idle, which fails nothing.
    pub(super) fn newly_idle(&self) -> Result<Vec<Relaxation>> {
        let Governance {
            anchors, catalog, ..
        } = self.new;
        let mut found = Vec::new();
        for &id in anchors.lost() {
            let entry = &catalog.entries[id];
            let anchor = entry.note.shared.as_ref().and_then(|_| anchors.anchor(id));
            let Some(anchor) = anchor.filter(|it| it.resolution == Resolution::Missing) else {
                continue;
            };
            if let Some(code) = anchors.baselines.of_lost(entry, anchor.kind).code()
                && self
                    .diff
                    .old
                    .code(&code.location, anchor.kind.extent())?
                    .is_some()
            {
                let how = format!("no longer finds `{}` here", entry.key);
                found.push(Relaxation::new(
                    RelaxationKind::WeakenedNote,
                    &entry.note,
                    &how,
                ));
            }
        }
        Ok(found)
    }

    /// Both sides are read under today's config, so neither has the notes that it drops.
    pub(super) fn dropped_by_config(&self, base: &Governance) -> Vec<Relaxation> {
        let (old, current) = (Config::load(&*base.current.source), &self.new.current);
        let new = &current.checkout.config;
        let has_notes = |entry: &str| {
            let path = paths::normalize(entry).unwrap_or_default();
            let mut notes = current.notes.iter();
            notes.any(|it| paths::is_under(&it.path, folder_of_entry(&path)))
        };
        let dropped = old
            .shared
            .iter()
            .filter(|it| !new.shared.contains(it) && !has_notes(it));
        let mut found: Vec<_> = dropped
            .map(|entry| Relaxation {
                kind: RelaxationKind::WeakenedNote,
                note: entry.clone(),
                // Its notes were not read, so one may have been.
                blocking: true,
                path: CONFIG_PATH.into(),
                line: 1,
                message: format!("the shared notes of {entry} are no longer read"),
            })
            .collect();
        if old.name != new.name {
            let name = old.name.or_else(|| current.checkout.git()?.remote_name());
            let left = current.notes.for_other_repositories();
            let left = left.filter(|it| !it.status.is_retired() && it.is_for(name.as_deref()));
            let how = format!("no longer applies, since `name` in {CONFIG_PATH} has changed");
            found
                .extend(left.map(|note| Relaxation::new(RelaxationKind::WeakenedNote, note, &how)));
        }
        found
    }
}

//! The files that a scope with `drift: warning` has lost since its baseline.

use std::sync::Arc;

use anyhow::Result;

use super::DriftCheck;
use crate::files::Step;
use crate::govern::baselines::Record;
use crate::govern::catalog::{Form, PathPattern};
use crate::govern::{Anchor, AnchorKind};
use crate::revision::Location;

impl DriftCheck {
    /// Those that are gone, and not just moved within the scope, sorted. Where history cannot be read,
    /// the scope's other files are `unconfirmed`.
    pub(in crate::govern) fn deleted_files(&self, anchor: &Anchor) -> Vec<Arc<str>> {
        let record = self.baselines().records.of(&anchor.note);
        let is_tracked = anchor.kind == AnchorKind::Scope && anchor.drift_severity().is_some();
        let (Form::Path(pattern), true, None) = (&anchor.entry.form, is_tracked, &record.fault)
        else {
            return Vec::new();
        };
        let mut gone = match record.lines_of(anchor.key()).next() {
            Some(_) => self.deleted_since_record(anchor, &record),
            None => self.deleted_in_history(anchor, pattern).unwrap_or_default(),
        };
        gone.retain(|path| {
            pattern.matches(path)
                && !anchor.entry.within.excludes(path)
                && !self.current.source.contains(path)
                && !self.current.is_excluded(path)
        });
        gone.sort_unstable();
        gone.dedup();
        gone
    }

    fn deleted_since_record(&self, anchor: &Anchor, record: &Record) -> Vec<Arc<str>> {
        let lines = record.lines_of(anchor.key());
        let baselines =
            lines.filter_map(|it| self.baselines().recorded(it, anchor.kind).code().cloned());
        let mut gone: Vec<_> = baselines
            .filter(|it| !self.current.has(&it.location))
            .collect();
        // Git can be told that a file is only missing from the disk.
        let uncommitted = &self.anchors.uncommitted;
        let is_touched = |path: &Arc<str>| {
            uncommitted.touched().map_or(true, |all| {
                all.iter().any(|it| it.old.as_ref() == Some(path))
            })
        };
        gone.retain(|it| {
            !uncommitted.old.may_have(&it.location.path) || is_touched(&it.location.path)
        });
        let added =
            (anchor.targets.iter()).filter(|it| record.get(anchor.key(), &it.location()).is_none());
        for target in added {
            let moved = gone
                .iter()
                .position(|old| self.baselines().is_unchanged(old, target, anchor.kind));
            moved.map(|at| gone.swap_remove(at));
        }
        gone.into_iter()
            .map(|it| it.location)
            .map(|Location { path, .. }| path)
            .collect()
    }

    /// A deletion needs no review if the same change altered the note's words.
    fn deleted_in_history(&self, anchor: &Anchor, pattern: &PathPattern) -> Result<Vec<Arc<str>>> {
        let (histories, commits) = (&self.baselines().histories, self.current.require_commits()?);
        let (_, start) = self.baselines().written_in(&anchor.entry, anchor.kind)?;
        let edits = histories.edits(&anchor.note)?;
        let was_seen = |step: &Step| {
            let commit = Some(&step.commit);
            let edit = edits
                .iter()
                .find(|it| it.step.as_ref().map(|it| &it.commit) == commit);
            edit.map_or(Ok(false), |it| {
                anyhow::Ok(histories.change(&anchor.note, it)?.words_changed)
            })
        };
        let stays = |path: Option<&Arc<str>>| path.is_some_and(|it| pattern.matches(it));
        let mut gone = Vec::new();
        for (path, edits) in &histories.timeline_of(&[pattern.base()])?.files {
            let deletion = edits
                .last()
                .filter(|it| it.new.is_none() && it.position > start);
            let Some(step) = deletion
                .map(|it| &it.step)
                .filter(|_| pattern.matches(path))
            else {
                continue;
            };
            let renames = step
                .parent
                .as_ref()
                .map(|it| commits.renames(it, &step.commit))
                .transpose()?;
            let moved = renames
                .iter()
                .flat_map(|it| &**it)
                .find(|it| it.old.as_ref() == Some(path));
            if !stays(moved.and_then(|it| it.new.as_ref())) && !was_seen(step)? {
                gone.push(path.clone());
            }
        }
        if start != usize::MAX {
            let left = self
                .anchors
                .uncommitted
                .touched()?
                .iter()
                .filter(|it| !stays(it.new.as_ref()));
            gone.extend(left.filter_map(|it| it.old.clone()));
        }
        Ok(gone)
    }
}

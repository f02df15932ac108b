//! The findings that a change adds to those of its base.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::govern::rules::is_about_calls;
use crate::govern::{
    AnchorKind, ChangeKind, FileChange, Finding, Governance, RECORDS_FOLDER, record_path,
};

impl Governance {
    /// The findings that `base`, the view of a commit, does not have.
    pub(crate) fn findings_since(&self, base: &Governance) -> Result<Vec<Finding>> {
        let changes = self.changes(base.head())?;
        // An edit within the bodies of definitions cannot break an anchor or redirect an import.
        let is_local = changes.iter().all(|change| {
            let is_modified = |kind: ChangeKind| kind == ChangeKind::Modified;
            is_modified(change.kind)
                && !change.top_level_changed
                && change.symbols.iter().all(|it| is_modified(it.kind))
        });
        // A change to comments alone has no fingerprint, but may drop a waiver or add a citation.
        let touched = self.touched(base.head())?;
        let standing = |view: &Governance| match is_local {
            true => {
                let touched = touched.iter().filter_map(|it| view.graph().file(it.path()));
                view.code_findings(
                    touched
                        .chain(view.files_under_rules(is_about_calls))
                        .collect(),
                )
            }
            false => view.standing_findings(),
        };
        let mut findings = standing(self);
        if !findings.is_empty() {
            findings = self.not_among(findings, base, standing(base));
        }
        findings.par_extend(
            changes
                .par_iter()
                .flat_map_iter(|change| self.drift_since(change, base)),
        );
        if changes
            .iter()
            .any(|it| matches!(it.kind, ChangeKind::Removed | ChangeKind::Renamed))
        {
            let tracking = self
                .notes()
                .iter()
                .filter(|it| AnchorKind::Scope.drift_severity(it).is_some());
            let anchors = tracking.flat_map(|note| self.tracked_anchors(note));
            findings.extend(anchors.flat_map(|it| self.deletion_findings(&it, Some(base))));
        }
        Finding::sort(&mut findings);
        findings.dedup();
        Ok(findings)
    }

    fn drift_since(&self, change: &FileChange, base: &Governance) -> Vec<Finding> {
        if change.path.starts_with(RECORDS_FOLDER) {
            let note = self
                .notes()
                .iter()
                .find(|note| *record_path(note) == *change.path);
            let anchors = note
                .map(|note| self.tracked_anchors(note))
                .unwrap_or_default();
            return self.drift_findings(&anchors, None, Some(base));
        }
        let mut findings = self.drift_findings(
            &self.links(&change.path).tracked,
            Some(&change.path),
            Some(base),
        );
        findings.extend(self.scope_findings(change, Some(base)));
        // A symbol that has lost its part in this file is reported on what is left of it.
        let has_left = change.kind == ChangeKind::Renamed
            || change.symbols.iter().any(|it| it.symbol.is_none());
        if let Some(old_path) = change.old_path.as_ref().filter(|_| has_left) {
            let links = base.links(old_path);
            let spanning = links
                .tracked
                .iter()
                .filter(|it| it.kind == AnchorKind::Symbol && it.targets.len() > 1);
            let today: Vec<_> = spanning
                .filter_map(|it| self.anchor(self.catalog().find(&it.note, it.key())?))
                .collect();
            findings.extend(self.drift_findings(&today, None, Some(base)));
        }
        findings
    }

    /// Matches findings by code, note, symbol and matched text, never by line. Each old one
    /// accounts for one new one; it may have moved only if its symbol or file has gone.
    pub(super) fn not_among(
        &self,
        mut new: Vec<Finding>,
        base: &Self,
        old: Vec<Finding>,
    ) -> Vec<Finding> {
        let identity = |view: &Self, it: &Finding| {
            // A numbered record keeps its label when its file is renamed.
            let note = it.note_key.as_ref().and_then(|key| view.notes().get(key));
            (
                it.code,
                note.map(|it| it.label()).or_else(|| it.note.clone()),
                it.matched.split_whitespace().collect::<String>(),
            )
        };
        let mut by_identity: FxHashMap<_, Vec<Finding>> = FxHashMap::default();
        for finding in old {
            by_identity
                .entry(identity(base, &finding))
                .or_default()
                .push(finding);
        }
        let is_here =
            |old: &Finding, new: &Finding| old.path == new.path && old.symbol == new.symbol;
        let has_moved = |old: &Finding, _: &Finding| !self.exists(&old.path, old.symbol.as_deref());
        for is_same in [&is_here as &dyn Fn(&Finding, &Finding) -> bool, &has_moved] {
            new.retain(|finding| {
                let Some(olds) = by_identity.get_mut(&identity(self, finding)) else {
                    return true;
                };
                let at = olds.iter().position(|old| is_same(old, finding));
                at.map(|at| olds.swap_remove(at)).is_none()
            });
        }
        new
    }
}
